import type { DecidedBy } from "../../generated/DecidedBy";
import type { Entry } from "../../generated/Entry";

export const DECIDERS: Record<DecidedBy, string> = {
  allow: "You",
  allow_once: "You, once",
  always_allow: "You, always",
  skip: "You skipped",
  timed_out: "No answer",
  withdrawn: "Withdrawn",
  session: "Session approval",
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

export const outcome = (entry: Entry): string => (entry.verdict === "allow" ? "Allowed" : "Refused");
