// Changes to the rules. Each is saved at once, and can be undone. The backend says where a rule goes.

import type { Placed } from "../../generated/Placed";
import type { Rule } from "../../generated/Rule";
import type { RuleEdit } from "../../generated/RuleEdit";
import * as api from "../api";
import { stored } from "../state/stored.svelte";
import { summary } from "./wording";

export function placed(rules: Rule[], wanted: (rule: Rule) => boolean): Placed[] {
  return rules.flatMap((rule, index) => (wanted(rule) ? [{ index, rule }] : []));
}

/** Gives the first rule that the edit added, changed or moved. */
export async function save(edit: RuleEdit): Promise<Placed | null> {
  const { first, notes, undo } = await stored.change(() => api.editRules(edit));
  stored.announce(summary(edit, first), undo, notes.map(({ text }) => text));
  return first;
}
