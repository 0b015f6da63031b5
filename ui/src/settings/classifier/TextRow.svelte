<!-- @component Saves on Enter or on leaving the field: commands and the key must not go to half an address. -->
<script lang="ts">
  import Row from "../controls/Row.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import { stored } from "../state/stored.svelte";

  const { field, label, hint }: { field: "endpoint" | "model"; label: string; hint: string } = $props();

  // In two steps, so that saving some other setting does not wipe what is being typed.
  const saved = $derived(stored.settings.classifier[field]);
  let typed = $derived(saved);
</script>

<Row {label} {hint}>
  {#snippet children(labelled)}
    <span><TextInput {...labelled} bind:value={typed} onchange={() => stored.set(`classifier.${field}`, typed.trim())} /></span>
  {/snippet}
</Row>

<style>
  span > :global(input) {
    width: 280px;
  }
</style>
