<!-- @component A call part by part: what each does, its verdict, and why. -->
<script lang="ts">
  import type { Part } from "../../generated/Part";
  import Prose from "../../shared/Prose.svelte";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { number } from "../format";

  const MAX_SHOWN = 200;

  const { parts, onreveal }: { parts: Part[]; onreveal?: (index: number) => void } = $props();
</script>

<ul class="divided" aria-label="Parts of the call">
  {#each parts.slice(0, MAX_SHOWN) as { text, summary, verdict, reason, cause }, index (index)}
    <li>
      <span><VerdictBadge {verdict} /></span>
      <div class="wrap">
        <code><Verbatim {text} /></code>
        <p class="muted">
          <Prose text={summary} />&ensp;·&ensp;<Prose text={reason} />
          {#if onreveal && cause.step === "rule" && cause.source === "settings"}
            &ensp;<button type="button" class="plain link" onclick={() => onreveal(cause.index)}>Show rule {cause.index + 1}</button>
          {/if}
        </p>
      </div>
    </li>
  {/each}
  {#if parts.length > MAX_SHOWN}<li><span></span><span class="muted">and {number(parts.length - MAX_SHOWN)} more</span></li>{/if}
</ul>

<style>
  ul {
    border: 1px solid var(--border);
    border-radius: var(--radius);
  }
  li {
    display: grid;
    grid-template-columns: 66px minmax(0, 1fr);
    gap: 8px;
    padding: 8px 12px;
  }
  span {
    display: flex;
  }
</style>
