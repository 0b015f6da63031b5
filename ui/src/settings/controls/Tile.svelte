<!-- @component The icon at the start of a list item. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  const { lit = true, children }: { lit?: boolean; children: Snippet } = $props();
</script>

<span class={{ lit }} aria-hidden="true">{@render children()}</span>

<style>
  span {
    display: grid;
    flex: none;
    place-items: center;
    width: 34px;
    height: 34px;
    margin-right: 4px;
    border-radius: 9px;
    background: var(--hover);
    color: var(--text-muted);
    font-weight: 700;
  }
  .lit {
    background: var(--accent-soft);
    color: var(--accent-text);
  }
</style>
