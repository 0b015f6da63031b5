// Changes to one rule. Each is saved at once, and can be undone.

import type { Rule } from "../../generated/Rule";
import { stored } from "../state/stored.svelte";
import { toast } from "../state/toast.svelte";
import { brief } from "./wording";

/** A rule and its place in the whole list. */
export interface Placed {
  index: number;
  rule: Rule;
}

export function placed(rules: Rule[], wanted: (rule: Rule) => boolean): Placed[] {
  return rules.flatMap((rule, index) => (wanted(rule) ? [{ index, rule }] : []));
}

export async function remove({ index, rule }: Placed): Promise<void> {
  await stored.editRules({ op: "delete", index, rule });
  toast.say(`Deleted ${brief(rule)}`, () => stored.editRules({ op: "add", rule, at: index }));
}

export async function change({ index, rule }: Placed, next: Rule): Promise<void> {
  await stored.editRules({ op: "change", index, old: rule, new: next });
  toast.say(`Rule ${index + 1} is now ${brief(next)}`, () =>
    stored.editRules({ op: "change", index, old: next, new: rule }),
  );
}

export async function move({ index, rule }: Placed, to: number): Promise<void> {
  await stored.editRules({ op: "move", index, rule, to });
  toast.say(`${brief(rule)} is now rule ${to + 1}`, () => stored.editRules({ op: "move", index: to, rule, to: index }));
}
