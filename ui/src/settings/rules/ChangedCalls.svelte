<script lang="ts">
  import ArrowRight from "@lucide/svelte/icons/arrow-right";
  import History from "@lucide/svelte/icons/history";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Preview } from "../../generated/Preview";
  import Badge from "../../shared/Badge.svelte";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import Clipped from "../controls/Clipped.svelte";
  import Progress from "../controls/Progress.svelte";
  import { count, number } from "../format";
  import { ACTION_NAMES } from "./wording";

  const AT_FIRST = 4;

  const { preview }: { preview: Preview } = $props();
  const { checked, total, changed, skipped_now_allowed: skipped, calls, done } = $derived(preview);
  let all = $state(false);

  const headline = $derived.by(() => {
    if (total === 0) return "There are no past calls to try it on yet.";
    if (changed === 0) return done ? `It would change none of your ${count(total, "past call")}.` : "No change found so far.";
    return `It would change ${number(changed)} of your ${count(total, "past call")}.`;
  });
</script>

<div class="well stack" role="group" aria-label="What this would do">
  <div class="line">
    <p class="grow" role="status"><History size={14} />{headline}</p>
    {#if !done}<Progress text="Checked {number(checked)}" />{/if}
  </div>
  {#if skipped > 0}
    <p class="skipped" role="alert"><TriangleAlert size={14} />{count(skipped, "call")} that you skipped would run without asking.</p>
  {/if}
  {#if calls.length > 0}
    <ul class="stack">
      {#each all ? calls : calls.slice(0, AT_FIRST) as { call, project, before, after, times, skipped }, index (index)}
        <li class="line">
          <code class={["grow", all ? "wrap" : "clip"]} title={call}>{#if all}{call}{:else}<Clipped text={call} />{/if}</code>
          {#if skipped > 0}<Badge tone="deny">You skipped this</Badge>{/if}
          <span class="muted">{[project?.name, times > 1 && `${number(times)} times`].filter(Boolean).join(" · ")}</span>
          <span class="change muted">
            {ACTION_NAMES[before]}<ArrowRight size={12} /><span class="visually-hidden">becomes</span><VerdictBadge verdict={after} />
          </span>
        </li>
      {/each}
    </ul>
    {#if !all && calls.length > AT_FIRST}
      <button type="button" class="plain link" onclick={() => (all = true)}>Show {number(calls.length - AT_FIRST)} more</button>
    {/if}
  {/if}
</div>

<style>
  .stack {
    gap: 6px;
  }
  p,
  .change {
    display: flex;
    align-items: center;
    gap: 6px;
    font-size: var(--text-sm);
  }
  p > :global(svg) {
    color: var(--text-muted);
  }
  .skipped,
  .skipped > :global(svg) {
    color: var(--deny);
    font-weight: 600;
  }
  li {
    position: relative;
    padding-left: 20px;
  }
  .change {
    margin-left: 8px;
  }
  button {
    justify-self: start;
    margin-left: 20px;
    font-size: var(--text-sm);
  }
</style>
