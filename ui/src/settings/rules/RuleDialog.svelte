<script lang="ts">
  import { untrack } from "svelte";
  import type { Placed } from "../../generated/Placed";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Dialog from "../controls/Dialog.svelte";
  import { save } from "./edits";
  import Forecast from "./Forecast.svelte";
  import RuleFields from "./RuleFields.svelte";
  import RuleScope from "./RuleScope.svelte";

  const { item, onclose }: { item: Placed; onclose: () => void } = $props();
  let rule = $state.raw(untrack(() => item.rule));
  const edit: RuleEdit = $derived({ op: "change", index: item.index, old: item.rule, new: rule });
  const typed = $derived(rule.pattern.trim() !== "");
</script>

<Dialog wide title="Rule {item.index + 1}" confirm="Save rule" disabled={!typed} onconfirm={() => save(edit)} {onclose}>
  <RuleFields bind:rule />
  <RuleScope {rule} onchange={(fields) => (rule = { ...rule, ...fields })} />
  {#if typed}<Forecast {edit} />{/if}
</Dialog>
