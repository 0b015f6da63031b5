import type { Rule } from "../../generated/Rule";

/** A rule while it is being written: every field has a value that a control can hold. */
export type Draft = Required<Rule>;

export function draftOf(rule?: Rule): Draft {
  return { action: "allow", kind: "command", pattern: "", exact: false, args: {}, project: "", reason: "", ...rule };
}

export function ruleOf({ action, kind, pattern, exact, args, project, reason }: Draft): Rule {
  return {
    action,
    kind,
    pattern: pattern.trim(),
    exact: exact && canBeExact(kind),
    args: kind === "tool" ? args : {},
    project: project || undefined,
    reason: reason.trim() || undefined,
  };
}

export const canBeExact = (kind: Rule["kind"]): boolean => kind !== "tool" && kind !== "domain";
