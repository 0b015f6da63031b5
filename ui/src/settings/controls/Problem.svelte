<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Prose from "../../shared/Prose.svelte";

  /** A `warning` is about something that is stored and stays, and not about what was just done. */
  const { text, warning = false }: { text: string | null | undefined; warning?: boolean } = $props();
  const Icon = $derived(warning ? TriangleAlert : CircleAlert);
</script>

{#if text}<p class={{ warning }} role={warning ? "status" : "alert"}><Icon size={14} /><span class="wrap"><Prose {text} /></span></p>{/if}

<style>
  p {
    display: flex;
    gap: 6px;
    color: var(--deny);
    font-size: var(--text-sm);
  }
  .warning {
    color: var(--ask);
  }
  p > :global(svg) {
    margin-top: 2px;
  }
</style>
