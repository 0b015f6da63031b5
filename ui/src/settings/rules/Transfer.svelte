<!-- @component Imports and exports the rule list. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import Upload from "@lucide/svelte/icons/upload";
  import type { Rule } from "../../generated/Rule";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import { count, folderName } from "../format";
  import { stored } from "../state/stored.svelte";
  import { attempt, toast } from "../state/toast.svelte";
  import { save } from "./edits";
  import Forecast from "./Forecast.svelte";
  import RuleLines from "./RuleLines.svelte";

  let incoming = $state.raw<Rule[]>();
  let replace = $state(false);

  async function choose(): Promise<void> {
    const file = await api.choosePath("file", "Import rules");
    replace = false;
    if (file) incoming = await api.readRules(file);
  }

  async function exportAll(): Promise<void> {
    const file = await api.exportRules();
    if (!file) return;
    const hidden = (await api.ruleSecrets()).includes(true) ? ", with their secrets hidden" : "";
    toast.say(`Saved the rules as \`${folderName(file)}\`${hidden}`);
  }
</script>

<Button size="small" icon={Download} onclick={() => attempt(choose)}>Import</Button>
<Button size="small" icon={Upload} disabled={stored.settings.rules.length === 0} onclick={() => attempt(exportAll)}>Export</Button>

{#if incoming}
  {const rules = $derived(incoming)}
  {const edit: RuleEdit = $derived({ op: "import", rules, replace })}
  <Dialog wide title="Import {count(rules.length, 'rule')}" confirm="Import rules" onconfirm={() => save(edit)} onclose={() => (incoming = undefined)}>
    {#if stored.settings.rules.length > 0}
      <p class="muted">{replace ? "They take the place of your own rules." : "Whatever you deny or ask about now stays that way."}</p>
      <label class="check"><input type="checkbox" bind:checked={replace} />Replace my {count(stored.settings.rules.length, "rule")} instead</label>
    {/if}
    <Forecast {edit} />
    {#if rules.length > 0}<RuleLines {rules} />{:else}<p class="muted">This file has no rules.</p>{/if}
  </Dialog>
{/if}
