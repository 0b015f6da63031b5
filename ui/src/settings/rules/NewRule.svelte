<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Button from "../../shared/Button.svelte";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import { stored } from "../state/stored.svelte";
  import { Task } from "../state/task.svelte";
  import { toast } from "../state/toast.svelte";
  import { draftOf, ruleOf } from "./draft";
  import Forecast from "./Forecast.svelte";
  import RuleFields from "./RuleFields.svelte";
  import { brief } from "./wording";

  const { onadded }: { onadded: (index: number) => void } = $props();
  const task = new Task();
  let draft = $state(draftOf());
  const rule = $derived(ruleOf(draft));
  const edit: RuleEdit = $derived({ op: "add", rule });

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const added = rule;
    void task.run(async () => {
      await stored.editRules(edit);
      if (rule === added) draft = draftOf({ action: added.action, kind: added.kind, pattern: "" });
      toast.say(`Added ${brief(added)} as rule ${stored.settings.rules.length}`);
      onadded(stored.settings.rules.length - 1);
    });
  }
</script>

<Section title="Add a rule">
  <form class="stack padded" onsubmit={submit} oninput={() => (task.error = undefined)}>
    <RuleFields bind:draft>
      <Button type="submit" variant="primary" icon={Plus} disabled={!rule.pattern}>Add rule</Button>
    </RuleFields>
    {#if task.error}<Problem text={task.error} />{:else if rule.pattern}<Forecast edits={[edit]} />{/if}
  </form>
</Section>
