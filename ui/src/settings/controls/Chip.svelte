<!-- @component One item of a `Chips` list. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import X from "@lucide/svelte/icons/x";
  import Verbatim from "./Verbatim.svelte";

  interface Props {
    text: string;
    note?: string;
    /** It does not do what it seems to. The list says why. */
    flawed?: boolean;
    onremove?: () => unknown;
  }

  const { text, note, flawed, onremove }: Props = $props();
</script>

<li class={{ flawed }}>
  {#if flawed}<TriangleAlert size={12} strokeWidth={2.5} />{/if}
  <code class="wrap"><Verbatim {text} /></code>
  {#if note}<span class="muted"><Verbatim text={note} /></span>{/if}
  {#if onremove}
    <button type="button" class="plain" aria-label="Remove {text}" data-once onclick={onremove}><X size={12} strokeWidth={2.5} /></button>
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
  .flawed {
    border-color: transparent;
    background: var(--ask-soft);
    color: var(--ask);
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
