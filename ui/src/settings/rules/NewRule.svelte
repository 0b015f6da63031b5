<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { Rule } from "../../generated/Rule";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Button from "../../shared/Button.svelte";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import { Task } from "../state/task.svelte";
  import { save } from "./edits";
  import Forecast from "./Forecast.svelte";
  import RuleFields from "./RuleFields.svelte";
  import RuleScope from "./RuleScope.svelte";

  const { onadded }: { onadded: (index: number) => void } = $props();
  const task = new Task();
  let rule = $state.raw<Rule>({ action: "allow", kind: "command", pattern: "" });
  let expanded = $state(false);
  const edit: RuleEdit = $derived({ op: "add", rule });
  const typed = $derived(rule.pattern.trim() !== "");

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const added = rule;
    void task.run(async () => {
      const first = await save(edit);
      if (rule === added) rule = { action: added.action, kind: added.kind, pattern: "" };
      if (first) onadded(first.index);
    });
  }
</script>

<Section title="Add a rule">
  <form class="stack padded" onsubmit={submit} oninput={() => (task.error = undefined)}>
    <RuleFields bind:rule bind:expanded>
      <Button type="submit" variant="primary" icon={Plus} disabled={!typed}>Add rule</Button>
    </RuleFields>
    {#if expanded}<RuleScope {rule} onchange={(fields) => (rule = { ...rule, ...fields })} />{/if}
    {#if task.error}<Problem text={task.error} />{:else if typed}<Forecast {edit} />{/if}
  </form>
</Section>
