<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import Prose from "../../shared/Prose.svelte";

  const { text }: { text: string | null | undefined } = $props();
</script>

{#if text}<p role="alert"><CircleAlert size={14} /><span class="wrap"><Prose {text} /></span></p>{/if}

<style>
  p {
    display: flex;
    gap: 6px;
    color: var(--deny);
    font-size: var(--text-sm);
  }
  p > :global(svg) {
    margin-top: 2px;
  }
</style>
