<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import type { BackendError } from "../shared/backend";
  import Prose from "../shared/Prose.svelte";

  const { problem }: { problem: BackendError } = $props();
</script>

<div role="alert">
  <CircleAlert size={14} />
  <p><Prose text={problem.help ? `${problem.message}: ${problem.help}` : problem.message} /></p>
</div>

<style>
  div {
    display: flex;
    gap: 9px;
    padding: 8px 12px;
    color: var(--deny);
    font-size: var(--text-sm);
    overflow-wrap: anywhere;
  }
  div > :global(svg) {
    margin-top: 1.5px;
  }
  p::first-letter {
    text-transform: uppercase;
  }
</style>
