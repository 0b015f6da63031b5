<script lang="ts">
  import { untrack } from "svelte";
  import type { Rule } from "../../generated/Rule";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Dialog from "../controls/Dialog.svelte";
  import { stored } from "../state/stored.svelte";
  import { toast } from "../state/toast.svelte";
  import { draftOf, ruleOf } from "./draft";
  import { change } from "./edits";
  import Forecast from "./Forecast.svelte";
  import RuleFields from "./RuleFields.svelte";
  import { brief } from "./wording";

  interface Props {
    rule: Rule;
    /** Without one, `rule` is only where a new rule starts from. */
    index?: number;
    /** Where a new rule goes if it is an Allow. Any other goes last. */
    allowAt?: number;
    onclose: () => void;
  }

  const { rule, index, allowAt, onclose }: Props = $props();
  let draft = $state(untrack(() => draftOf(rule)));
  const next = $derived(ruleOf(draft));
  const edit: RuleEdit = $derived(
    index === undefined
      ? { op: "add", rule: next, at: next.action === "allow" ? allowAt : undefined }
      : { op: "change", index, old: rule, new: next },
  );

  async function save(): Promise<void> {
    if (index !== undefined) return change({ index, rule }, next);
    await stored.editRules(edit);
    toast.say(`Added ${brief(next)}`);
  }
</script>

<Dialog
  wide
  title={index === undefined ? "New rule" : `Rule ${index + 1}`}
  confirm="Save rule"
  disabled={!next.pattern}
  onconfirm={save}
  {onclose}
>
  <RuleFields bind:draft expanded />
  {#if next.pattern}<Forecast edits={[edit]} />{/if}
</Dialog>
