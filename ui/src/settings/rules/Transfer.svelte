<!-- @component Imports and exports the rule list. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import Upload from "@lucide/svelte/icons/upload";
  import type { Rule } from "../../generated/Rule";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import { count, folderName } from "../format";
  import { stored } from "../state/stored.svelte";
  import { attempt, toast } from "../state/toast.svelte";
  import Forecast from "./Forecast.svelte";
  import RuleLines from "./RuleLines.svelte";

  let incoming = $state.raw<Rule[]>();
  let replace = $state(false);

  async function choose(): Promise<void> {
    const file = await api.choosePath("file", "Import rules");
    replace = false;
    if (file) incoming = await api.readRules(file);
  }

  async function accept(rules: Rule[]): Promise<void> {
    const before = stored.settings.rules;
    await stored.editRules({ op: "import", rules, replace });
    const after = JSON.stringify(stored.settings.rules);
    toast.say(`Imported ${count(rules.length, "rule")}`, async () => {
      if (JSON.stringify(stored.settings.rules) !== after) return toast.say("The rules have changed since, so the import stays");
      await stored.editRules({ op: "import", rules: before, replace: true });
    });
  }

  async function save(): Promise<void> {
    const file = await api.exportRules();
    if (file) toast.say(`Saved the rules as \`${folderName(file)}\``);
  }
</script>

<Button size="small" icon={Download} onclick={() => attempt(choose)}>Import</Button>
<Button size="small" icon={Upload} disabled={stored.settings.rules.length === 0} onclick={() => attempt(save)}>Export</Button>

{#if incoming}
  {const rules = $derived(incoming)}
  <Dialog wide title="Import {count(rules.length, 'rule')}" confirm="Import rules" onconfirm={() => accept(rules)} onclose={() => (incoming = undefined)}>
    <p class="muted">They go after your own rules, so they win where both match.</p>
    <label class="check"><input type="checkbox" bind:checked={replace} />Replace my {count(stored.settings.rules.length, "rule")} instead</label>
    <Forecast edits={[{ op: "import", rules, replace }]} />
    {#if rules.length > 0}<RuleLines {rules} />{/if}
  </Dialog>
{/if}
