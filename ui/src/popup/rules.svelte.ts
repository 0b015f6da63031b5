/** Counts the changes to the rules, so that what was worked out from them is worked out again. */
export const ruleChanges: { count: number } = $state({ count: 0 });
