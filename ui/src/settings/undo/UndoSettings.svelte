<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Row, { type Labelled } from "../controls/Row.svelte";
  import Section from "../controls/Section.svelte";
  import Select from "../controls/Select.svelte";
  import SpanSelect from "../controls/SpanSelect.svelte";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { megabytes } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";

  const undo = $derived(stored.settings.undo);
  const size = new Remote(api.undoStoreSize, "settings-changed", "focus");
  const taken = $derived(size.value === undefined ? (size.error ?? "") : `It takes ${megabytes(size.value / 1e6)} now, for all projects.`);
  let clearing = $state(false);
</script>

{#snippet sizes(labelled: Labelled, key: "max_mb" | "max_file_mb", usual: number[])}
  {const all = $derived([...new Set([...usual, undo[key]])].toSorted((a, b) => a - b))}
  <Select
    {...labelled}
    value={undo[key]}
    options={all.map((size) => [size, megabytes(size)] as const)}
    onchange={(size) => stored.set(`undo.${key}`, size)}
  />
{/snippet}

<Section title="Undo" note="Brings back files that a call changed or deleted. It does not cover files outside the project, databases on a server, or `.git` itself.">
  <SwitchRow
    label="Keep files for Undo"
    hint="Before a call runs, Sayso saves the files that git could not restore. Undo a call in Activity, or with `sayso undo`."
    checked={undo.enabled}
    onchange={(on) => stored.set("undo.enabled", on)}
  />
  <Row label="Keep them for">
    {#snippet children(labelled)}
      <SpanSelect {...labelled} unit="day" usual={[1, 7, 30, 90]} value={undo.days} onchange={(days) => stored.set("undo.days", days)} />
    {/snippet}
  </Row>
  <Row label="Largest file" hint="Larger files are not saved, so Sayso asks before a call that it knows would destroy one.">
    {#snippet children(labelled)}{@render sizes(labelled, "max_file_mb", [10, 100, 500])}{/snippet}
  </Row>
  <Row label="Size limit" hint="When it is reached, the oldest calls can no longer be undone.">
    {#snippet children(labelled)}{@render sizes(labelled, "max_mb", [500, 2000, 10_000, 50_000])}{/snippet}
  </Row>
  <Row label="Undo’s store" hint={taken}>
    <Button size="small" aria-label="Clear Undo’s store" onclick={() => (clearing = true)}>Clear</Button>
  </Row>
</Section>

{#if clearing}
  <Dialog
    danger
    title="Clear all that Undo has kept?"
    confirm="Clear"
    onconfirm={() => api.clearUndoStore().then(() => size.reload())}
    onclose={() => (clearing = false)}
  >
    <p class="muted">No call so far can be undone after this, in any project. Your projects’ files stay as they are.</p>
  </Dialog>
{/if}
