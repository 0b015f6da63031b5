<script lang="ts">
  import type { ConfigChange } from "../../generated/ConfigChange";
  import Badge from "../../shared/Badge.svelte";
  import Path from "../controls/Path.svelte";
  import Verbatim from "../controls/Verbatim.svelte";

  const ACTIONS = { create: "New file", update: "Changed", delete: "Deleted" };

  const { change }: { change: ConfigChange } = $props();
  const lines = $derived(change.diff.trimEnd().replace(/^--- .*\n\+\+\+ .*\n/, "").split("\n"));
</script>

<figure>
  <figcaption class="line"><code class="grow wrap"><Path path={change.path} /></code><Badge>{ACTIONS[change.action]}</Badge></figcaption>
  <div>
    {#each lines as line, index (index)}
      {#if !line.startsWith("@@")}
        <code class={["wrap", { added: line.startsWith("+"), removed: line.startsWith("-") }]}><Verbatim text={line} /></code>
      {:else if index > 0}
        <hr />
      {/if}
    {/each}
  </div>
</figure>

<style>
  figure {
    margin: 0;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    overflow: hidden;
  }
  figcaption {
    padding: 6px 8px 6px 12px;
    border-bottom: 1px solid var(--border);
    background: var(--surface-sunken);
  }
  div > code {
    display: block;
    padding: 1px 12px 1px 36px;
    text-indent: -24px;
    white-space: pre-wrap;
  }
  hr {
    border: 0;
    border-top: 1px dashed var(--border-strong);
  }
  .added {
    background: var(--allow-soft);
    color: var(--allow);
  }
  .removed {
    background: var(--deny-soft);
    color: var(--deny);
  }
</style>
