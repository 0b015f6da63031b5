<!-- @component Saves on Enter or on leaving the field: commands and the key must not go to half an address. -->
<script lang="ts">
  import * as api from "../api";
  import Problem from "../controls/Problem.svelte";
  import Row from "../controls/Row.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import { explainFlaw } from "../state/failure";
  import { stored } from "../state/stored.svelte";
  import { Task } from "../state/task.svelte";

  const { field, label, hint }: { field: "endpoint" | "model"; label: string; hint: string } = $props();
  const task = new Task();
  const flaw = $derived(explainFlaw(stored.flaw(`classifier.${field}`)));

  // In two steps, so that saving some other setting does not wipe what is being typed.
  const saved = $derived(stored.settings.classifier[field]);
  let typed = $derived(saved);

  const save = (): Promise<void> => task.run(() => stored.change(() => api.setSetting(`classifier.${field}`, typed.trim())));
</script>

<div>
  <Row {label} {hint}>
    {#snippet children(labelled)}
      <span><TextInput {...labelled} aria-invalid={Boolean(task.error)} bind:value={typed} onchange={save} /></span>
    {/snippet}
  </Row>
  {#if task.error || flaw}<div class="problem"><Problem text={task.error ? `Not saved. ${task.error}` : flaw} warning={!task.error} /></div>{/if}
</div>

<style>
  span > :global(input) {
    width: 280px;
  }
  .problem {
    padding: 0 16px 12px;
  }
</style>
