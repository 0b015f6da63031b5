<script lang="ts">
  import Prose from "../../shared/Prose.svelte";
  import Notice from "../controls/Notice.svelte";
  import { stored } from "../state/stored.svelte";

  const { problem, asks_everything, home } = $derived(stored.view);
</script>

{#if problem}
  <div>
    <Notice tone="bad" title="The settings file cannot be used">
      <p><Prose text={problem.replace(`${home}/`, "~/")} /></p>
      <p>
        {asks_everything ? "Every call asks" : "The last good settings hold"} until it is corrected. Sayso leaves the
        file as it is, so nothing can be changed here.
      </p>
    </Notice>
  </div>
{/if}

<style>
  div {
    position: sticky;
    top: 0;
    z-index: 2;
    padding: 12px 14px;
    border-bottom: 1px solid var(--border);
    background: var(--bg);
  }
  @media (height < 480px) {
    div {
      position: static;
    }
  }
</style>
