<!-- @component What a rule would have done to past calls. It speaks up unasked about skipped ones. -->
<script lang="ts">
  import History from "@lucide/svelte/icons/history";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Preview } from "../generated/Preview";

  const LISTED = 4;

  const { preview, detailed }: { preview: Preview; detailed: boolean } = $props();
  const { changed, skipped_now_allowed: skipped, done } = $derived(preview);
  const listed = $derived(preview.calls.filter((call) => detailed || call.skipped > 0).slice(0, LISTED));
  const unlisted = $derived((detailed ? changed : skipped) - listed.length);

  const calls = (count: number): string => (count === 1 ? "1 past call" : `${count.toLocaleString()} past calls`);
</script>

{#if detailed || skipped > 0}
  <div class={["effect", skipped > 0 && "warns"]} role="status" aria-busy={!done}>
    {#if skipped > 0}<TriangleAlert size={14} />{:else}<History size={14} />{/if}
    <div>
      <p class="verdict">
        {#if skipped > 0}
          This would allow {calls(skipped)} that you skipped
        {:else if changed > 0}
          This would have allowed {calls(changed)}
        {:else if done}
          This changes none of your past calls
        {:else}
          Checking your past calls
        {/if}
        {#if !done}<span>({Math.floor((100 * preview.checked) / preview.total)}% checked)</span>{/if}
      </p>
      {#each listed as { call, times, skipped }, index (index)}
        <p class="call">
          <code title={call}>{call}</code>
          <span>{skipped > 0 ? `skipped ${skipped}×` : `asked ${times}×`}</span>
        </p>
      {/each}
      {#if unlisted > 0}<span>and {unlisted.toLocaleString()} more</span>{/if}
    </div>
  </div>
{/if}

<style>
  .effect {
    display: grid;
    grid-template-columns: 15px minmax(0, 1fr);
    gap: 9px;
    padding: 8px 11px;
    border-top: 1px solid var(--border);
    border-radius: 0 0 7px 7px;
    color: var(--text-muted);
    font-size: var(--text-sm);
    line-height: 20px;
  }
  .effect > :global(svg) {
    margin-top: 3px;
  }
  .warns {
    background: var(--ask-soft);
    color: var(--ask);
  }
  .warns .verdict {
    font-weight: 600;
  }
  .call {
    display: flex;
    justify-content: space-between;
    gap: 12px;
    white-space: nowrap;
  }
  code {
    overflow: hidden;
    color: var(--text);
    text-overflow: ellipsis;
  }
</style>
