import type { DecidedBy } from "../../generated/DecidedBy";
import type { Entry } from "../../generated/Entry";
import { fromHome } from "../format";

export const DECIDERS: Record<DecidedBy, string> = {
  allow: "You",
  allow_once: "You, once",
  always_allow: "You, always",
  skip: "You skipped",
  timed_out: "No answer",
  withdrawn: "Withdrawn",
  undo: "You undid",
  session: "Session approval",
  grant: "Grant for a time",
  agent: "Left to the agent",
  rule: "Rule",
  guard: "Guard",
  read: "Only reads",
  preset: "Preset",
  mode: "Mode",
  plan: "Plan mode",
  sandbox: "Sandbox",
  classifier: "Classifier",
  skill: "Skill policy",
  unlisted: "Program list",
  unattended: "Nobody to ask",
  invalid: "Unreadable",
};

export const outcome = (entry: Entry): string =>
  entry.verdict !== "allow" ? "Refused" : entry.decided_by === "agent" ? "Passed on" : "Allowed";

/** The call, with a file tool's path from its project or from `~`. A command stays as it was written. */
export function shortCall({ call, project, request: { tool, path, command } }: Entry, home: string): string {
  if (!path || command !== undefined || !call.startsWith(`${tool} ${path}`)) return call;
  const short = project && path.startsWith(`${project}/`) ? path.slice(project.length + 1) : fromHome(path, home);
  return `${tool} ${short}${call.slice(`${tool} ${path}`.length)}`;
}
