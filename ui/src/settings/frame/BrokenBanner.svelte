<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Notice from "../controls/Notice.svelte";
  import { count } from "../format";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";

  const { problem, missing, asks_everything, home, settings } = $derived(stored.view);
  const meanwhile = $derived(asks_everything ? "Every call asks" : "The last good settings apply");
  let startingAfresh = $state(false);
</script>

{#if problem}
  <div class="banner">
    <Notice tone="bad" title={missing ? "The settings file has been deleted" : "The settings file cannot be used"}>
      {#if missing}
        <p>{problem.replace(`${home}/`, "~/")}. {meanwhile}, and nothing can be changed here until there is a file again.</p>
        <div class="line">
          {#if !asks_everything}
            <Button size="small" variant="primary" data-once onclick={() => attempt(() => stored.change(() => api.restoreSettings("last_good")))}>
              Restore my settings
            </Button>
          {/if}
          <Button size="small" onclick={() => (startingAfresh = true)}>Start afresh…</Button>
        </div>
      {:else}
        <p><Prose text={problem.replace(`${home}/`, "~/")} /></p>
        <p>{meanwhile} until it is corrected. Sayso leaves the file as it is, so nothing can be changed here.</p>
      {/if}
    </Notice>
  </div>
{/if}

{#if startingAfresh}
  <Dialog
    danger
    title="Start afresh?"
    confirm="Use the defaults"
    onconfirm={() => stored.change(() => api.restoreSettings("defaults"))}
    onclose={() => (startingAfresh = false)}
  >
    <p class="muted">Your last good settings are erased, with their {count(settings.rules.length, "rule")}. This cannot be undone.</p>
  </Dialog>
{/if}

<style>
  .line {
    margin: 8px 0 2px;
  }
  .banner {
    position: sticky;
    top: 0;
    z-index: 2;
    padding: 12px 14px;
    border-bottom: 1px solid var(--border);
    background: var(--bg);
  }
  @media (height < 480px) {
    .banner {
      position: static;
    }
  }
</style>
