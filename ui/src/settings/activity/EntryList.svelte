<script lang="ts">
  import type { Entry } from "../../generated/Entry";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import Clipped from "../controls/Clipped.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { clock, day, folderName } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import UndoDialog from "../undo/UndoDialog.svelte";
  import UndoLine from "../undo/UndoLine.svelte";
  import { undoableCalls } from "./undoable";
  import { DECIDERS, outcome, shortCall } from "./wording";

  const { entries, onopen }: { entries: Entry[]; onopen: (entry: Entry) => void } = $props();
  const days = $derived(entries.map(({ time }) => day(time)));
  const changing = new Remote(() => undoableCalls(entries), "activity-changed", "focus");
  let undoing = $state.raw<{ machine?: string; id: number; call: string }>();

  function closed(): void {
    undoing = undefined;
    changing.reload();
  }
</script>

<ul aria-label="Decisions">
  {#each entries as entry, index (entry.id)}
    <li>
      {#if days[index] !== days[index - 1]}<h2>{days[index] === day(Date.now()) ? "Today" : days[index]}</h2>{/if}
      <button type="button" class="plain" onclick={() => onopen(entry)}>
        <span class="time muted">{clock(entry.time)}</span>
        <span class="verdict"><VerdictBadge verdict={entry.verdict} label={outcome(entry)} /></span>
        <span class="call mono clip"><Clipped text={shortCall(entry, stored.view.home)} /></span>
        <span class="by muted clip">{DECIDERS[entry.decided_by]}</span>
        <span class="source muted clip">
          {#if entry.machine}<b>{entry.machine}</b>{/if}
          <Verbatim text={[entry.agent, entry.project && folderName(entry.project)].filter(Boolean).join(" · ")} />
        </span>
      </button>
      {const call = $derived(changing.value?.get(entry.machine)?.get(entry.kept ?? 0))}
      {#if call}<UndoLine {call} onopen={() => (undoing = { machine: entry.machine, id: call.id, call: entry.call })} />{/if}
    </li>
  {/each}
</ul>

{#if undoing}<UndoDialog {...undoing} onclose={closed} />{/if}

<style>
  ul {
    border-radius: 11px;
    overflow: hidden;
  }
  li + li {
    border-top: 1px solid var(--border);
  }
  h2 {
    padding: 6px 16px;
    border-bottom: 1px solid var(--border);
    background: var(--surface-sunken);
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-weight: 600;
  }
  button {
    display: grid;
    grid-template: "time verdict call by source" / 36px 80px minmax(0, 1fr) 100px 150px;
    align-items: center;
    gap: 2px 10px;
    width: 100%;
    padding: 8px 16px;
    border-radius: 0;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--surface-sunken);
  }
  .time {
    grid-area: time;
    font-variant-numeric: tabular-nums;
  }
  .verdict {
    display: flex;
    grid-area: verdict;
  }
  .call {
    grid-area: call;
  }
  .by {
    grid-area: by;
  }
  .source {
    grid-area: source;
    text-align: end;
  }
  b {
    color: var(--accent-text);
    font-weight: 600;
  }
  @media (width < 900px) {
    button {
      grid-template: "verdict call call" "time by source" / 80px auto minmax(0, 1fr);
    }
  }
</style>
