<!-- @component What one call did to the project's files, and the button that brings them back. -->
<script lang="ts">
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Notice from "../controls/Notice.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { count, number } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { toast } from "../state/toast.svelte";
  import UndoFileRow from "./UndoFileRow.svelte";

  const MOST_FILES = 200;
  const MOST_MADE = 12;

  const { machine, id, call, onclose }: { machine?: string; id: number; call: string; onclose: () => void } = $props();
  const plan = new Remote(() => api.undoPlan(machine, id));
  let force = $state(false);
  const files = $derived(plan.value?.files ?? []);
  const later = $derived(files.filter(({ state }) => state === "changed_later").length);
  const restores = $derived(files.filter(({ state }) => state === "restores").length + (force ? later : 0));
  // What will not come back must not be lost in a long list.
  const rows = $derived([...files.entries()].toSorted(([, a], [, b]) => Number(!a.note) - Number(!b.note)));

  async function undo(): Promise<void> {
    const wanted = restores;
    const { restored, left } = await api.undoCall(machine, id, force);
    const done = `Brought back ${count(restored, "file")}`;
    if (restored >= wanted) return toast.say(done);
    const first = left.find(({ state }) => state === "stuck") ?? left[0];
    toast.fail(`${done} of ${number(wanted)}. ${first?.path}: ${first?.note}`);
  }
</script>

<Dialog
  wide
  steady
  title={machine ? `Undo this call on ${machine}` : "Undo this call"}
  confirm={restores > 0 ? `Bring back ${count(restores, "file")}` : "Bring back files"}
  dismiss="Close"
  disabled={restores === 0}
  onconfirm={undo}
  {onclose}
>
  <pre class="well wrap"><Verbatim text={call} lines /></pre>
  <Loaded from={plan} doing="Looking at the files…">
    {#snippet children({ made, made_count, notes })}
      {#each notes as note (note)}<Notice tone="info" title={note} />{/each}
      <p class="muted" hidden={files.length === 0}>This is what the call did. Undo puts these files back as they were before it.</p>
      <ul class="divided" aria-label="Files" hidden={files.length === 0}>
        {#each rows.slice(0, MOST_FILES) as [place, file] (place)}
          <UndoFileRow {machine} {id} {place} {file} {force} opened={files.length === 1} />
        {/each}
        {#if files.length > MOST_FILES}<li class="more muted">And {count(files.length - MOST_FILES, "more file")}</li>{/if}
      </ul>
      {#if later > 0}
        <label class="line">
          <input type="checkbox" bind:checked={force} />
          Also bring back the {later === 1 ? "file that was" : `${number(later)} files that were`} changed again later
        </label>
      {/if}
      {#if made_count > 0}
        <p class="muted wrap">
          It also made {count(made_count, "file")}, which Undo leaves:
          <code>{made.slice(0, MOST_MADE).join(", ")}{made_count > MOST_MADE ? ", …" : ""}</code>
        </p>
      {/if}
      <p class="muted">Undo deletes nothing and leaves git alone. It first keeps what it replaces, so it can be undone too.</p>
    {/snippet}
  </Loaded>
</Dialog>

<style>
  pre {
    max-height: 120px;
    overflow-y: auto;
    white-space: pre-wrap;
  }

  ul {
    border: 1px solid var(--border);
    border-radius: var(--radius);
  }

  .more {
    padding: 8px 12px;
  }
</style>
