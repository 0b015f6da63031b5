<script lang="ts">
  import type { Snippet } from "svelte";

  const { label, children }: { label: string; children: Snippet } = $props();
</script>

<ul aria-label={label}>{@render children()}</ul>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
</style>
