<!-- @component One item of a `Chips` list. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import Verbatim from "./Verbatim.svelte";

  const { text, note, onremove }: { text: string; note?: string; onremove?: () => unknown } = $props();
</script>

<li>
  <code class="wrap"><Verbatim {text} /></code>
  {#if note}<span class="muted"><Verbatim text={note} /></span>{/if}
  {#if onremove}
    <button type="button" class="plain" aria-label="Remove {text}" onclick={onremove}><X size={12} strokeWidth={2.5} /></button>
  {/if}
</li>

<style>
  li {
    display: flex;
    align-items: center;
    gap: 6px;
    max-width: 100%;
    min-height: 26px;
    padding: 0 8px;
    border: 1px solid var(--border);
    border-radius: 7px;
    background: var(--surface-sunken);
  }
  button {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 24px;
    margin: 0 -8px 0 -4px;
    color: var(--text-muted);
  }
  button:hover {
    background: var(--hover);
    color: var(--text);
  }
</style>
