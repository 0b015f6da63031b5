import type { Rule } from "../../generated/Rule";
import type { RuleKind } from "../../generated/RuleKind";
import type { Verdict } from "../../generated/Verdict";
import { folderName } from "../format";

export const ACTION_NAMES: Record<Verdict, string> = { allow: "Allow", ask: "Ask", deny: "Deny" };
export const ACTIONS = Object.entries(ACTION_NAMES) as [Verdict, string][];

export const KINDS: Record<RuleKind, { name: string; example: string; hint: string }> = {
  command: {
    name: "Command",
    example: "cargo test *",
    hint: "`npm test` matches each command that starts with those words. `*` stands for any text.",
  },
  tool: {
    name: "Tool",
    example: "mcp__github__*",
    hint: "A tool's name, such as `write_file`. MCP tools are `mcp__server__tool`. `*` stands for any text.",
  },
  domain: { name: "Domain", example: "docs.rs", hint: "A host name. `*.example.com` is any subdomain." },
  read: {
    name: "Read",
    example: "secrets/**",
    hint: "Files to read: a glob, relative to the project unless it starts with `/` or `~`.",
  },
  write: {
    name: "Write",
    example: "migrations/**",
    hint: "Files to change: a glob, relative to the project unless it starts with `/` or `~`.",
  },
};

export const brief = (rule: Rule): string => `${ACTION_NAMES[rule.action]} \`${rule.pattern}\``;

export function argumentsOf(rule: Rule): string[] {
  return Object.entries(rule.args ?? {}).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
}

/** What narrows a rule beyond its pattern. */
export function limits(rule: Rule): string {
  const project = rule.project && `in ${folderName(rule.project)}`;
  return [rule.exact && "exactly", ...argumentsOf(rule), project].filter(Boolean).join(" · ");
}
