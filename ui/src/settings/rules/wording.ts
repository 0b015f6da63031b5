import type { NoteKind } from "../../generated/NoteKind";
import type { Placed } from "../../generated/Placed";
import type { Rule } from "../../generated/Rule";
import type { RuleEdit } from "../../generated/RuleEdit";
import type { RuleKind } from "../../generated/RuleKind";
import type { Verdict } from "../../generated/Verdict";
import { count, folderName } from "../format";

export const ACTION_NAMES: Record<Verdict, string> = { allow: "Allow", ask: "Ask", deny: "Deny" };
export const ACTIONS = Object.entries(ACTION_NAMES) as [Verdict, string][];

interface Kind {
  name: string;
  example: string;
  hint: string;
  /** What `exact` means for it, if anything. */
  exactly?: string;
}

const NOTHING_LONGER = "Match exactly this, and nothing longer";

export const KINDS: Record<RuleKind, Kind> = {
  command: {
    name: "Command",
    example: "cargo test *",
    hint: "`npm test` matches each command that starts with those words. `*` stands for any text.",
    exactly: NOTHING_LONGER,
  },
  tool: {
    name: "Tool",
    example: "mcp__github__*",
    hint: "A tool's name, such as `write_file`. MCP tools are `mcp__server__tool`. `*` stands for any text.",
    exactly: "Match exactly these arguments, and no others",
  },
  domain: { name: "Domain", example: "docs.rs", hint: "A host name. `*.example.com` is any subdomain." },
  read: {
    name: "Read",
    example: "secrets/**",
    hint: "Files to read: a glob, relative to the project unless it starts with `/` or `~`.",
    exactly: NOTHING_LONGER,
  },
  write: {
    name: "Write",
    example: "migrations/**",
    hint: "Files to change: a glob, relative to the project unless it starts with `/` or `~`.",
    exactly: NOTHING_LONGER,
  },
};

const NOTE_TITLES: Record<NoteKind, string> = {
  overrides: "This would override an earlier rule",
  no_effect: "This would have no effect",
  yields: "Stricter rules still win",
  uncompared: "There may be more overlaps",
  removes: "This would remove Deny or Ask rules",
  flawed: "This would never match",
  secret: "This would save a secret",
  unchanged: "This would change nothing",
  still_stopped: "This is not enough for the call",
};

/** The title of the notes of one kind. Those of an import are about some of its rules, and not all of it. */
export function noteTitle(kind: NoteKind, edit: RuleEdit): string {
  const isOfSome = edit.op === "import" && edit.rules.length > 1 && (kind === "no_effect" || kind === "flawed");
  return isOfSome ? NOTE_TITLES[kind].replace("This", "Some of these") : NOTE_TITLES[kind];
}

export const brief = (rule: Rule): string => `${ACTION_NAMES[rule.action]} \`${rule.pattern}\``;

export function argumentsOf(rule: Rule): string[] {
  return Object.entries(rule.args ?? {}).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
}

/** What a rule says beyond its pattern. */
export function limits(rule: Rule): string {
  const machine = rule.project?.match(/^([^/~][^:]*):\//)?.[1];
  const project = rule.project && `in ${folderName(rule.project)}${machine ? ` on ${machine}` : ""}`;
  return [rule.exact && "exactly", rule.outside && "outside the sandbox", ...argumentsOf(rule), project].filter(Boolean).join(" · ");
}

/** What a saved edit did. `first` is the first rule that it placed, as that was stored. */
export function summary(edit: RuleEdit, first: Placed | null): string {
  if (edit.op === "delete") return `Deleted ${brief(edit.rule)}`;
  if (edit.op === "import") return `Imported ${count(edit.rules.length, "rule")}`;
  if (!first || ("rules" in edit && edit.rules.length > 1)) return `Added ${count("rules" in edit ? edit.rules.length : 1, "rule")}`;
  const [rule, number] = [brief(first.rule), first.index + 1];
  if (edit.op === "change") return `Rule ${number} is now ${rule}`;
  return edit.op === "move" ? `${rule} is now rule ${number}` : `Added ${rule} as rule ${number}`;
}
