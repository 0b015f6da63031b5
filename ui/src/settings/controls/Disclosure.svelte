<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { Snippet } from "svelte";

  let { summary, open = $bindable(false), children }: { summary: Snippet; open?: boolean; children: Snippet } = $props();
</script>

<details bind:open>
  <summary><ChevronRight size={14} />{@render summary()}</summary>
  {#if open}<div class="stack">{@render children()}</div>{/if}
</details>

<style>
  summary {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 10px 16px 10px 12px;
    border-radius: var(--radius);
    outline-offset: -2px;
  }
  summary::-webkit-details-marker {
    display: none;
  }
  summary > :global(svg:first-child) {
    color: var(--text-muted);
    transition: rotate 120ms;
  }
  [open] > summary > :global(svg:first-child) {
    rotate: 90deg;
  }
  div {
    padding: 0 16px 14px 34px;
  }
</style>
