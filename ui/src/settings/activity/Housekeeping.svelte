<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash-2";
  import Upload from "@lucide/svelte/icons/upload";
  import type { ExportFormat } from "../../generated/ExportFormat";
  import type { Query } from "../../generated/Query";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Select from "../controls/Select.svelte";
  import SpanSelect from "../controls/SpanSelect.svelte";
  import { count } from "../format";
  import { stored } from "../state/stored.svelte";
  import { toast } from "../state/toast.svelte";

  const FORMATS = [["csv", "CSV, for a spreadsheet"], ["json_lines", "JSON, one decision a line"]] as const;

  const { query, filtered, oncleared }: { query: Query; filtered: boolean; oncleared: () => void } = $props();
  const id = $props.id();
  let sheet = $state<"export" | "clear" | { days: number }>();
  let format = $state<ExportFormat>("csv");

  async function save(): Promise<void> {
    const written = await api.exportActivity(query, format);
    if (written !== null) toast.say(`Exported ${count(written, "decision")}`);
  }
</script>

<label class="muted" for={id}>Keep for</label>
<span>
  <SpanSelect
    {id}
    aria-describedby={undefined}
    unit="day"
    usual={[1, 7, 30, 90, 365]}
    value={stored.settings.activity_days}
    onchange={(days) => (days < stored.settings.activity_days ? (sheet = { days }) : stored.set("activity_days", days))}
  />
</span>
<Button size="small" icon={Upload} onclick={() => (sheet = "export")}>Export</Button>
<Button size="small" icon={Trash} onclick={() => (sheet = "clear")}>Clear</Button>

{#if sheet === "export"}
  <Dialog title="Export activity" confirm="Save as…" onconfirm={save} onclose={() => (sheet = undefined)}>
    <p class="muted">{filtered ? "All that matches your search and filters" : "All of it"}, newest first.</p>
    <label class="field"><span>Format</span><Select options={FORMATS} value={format} onchange={(chosen) => (format = chosen)} /></label>
  </Dialog>
{:else if sheet === "clear"}
  <Dialog danger title="Clear all activity?" confirm="Clear activity" onconfirm={() => api.clearActivity().then(oncleared)} onclose={() => (sheet = undefined)}>
    <p class="muted">This erases every recorded decision. Rules' hit counts, suggestions and previews start again from nothing. This cannot be undone.</p>
  </Dialog>
{:else if sheet}
  {const { days } = $derived(sheet)}
  <Dialog
    danger
    title="Keep only {count(days, 'day')}?"
    confirm="Erase older activity"
    onconfirm={() => stored.change(() => api.keepActivity(days)).then(oncleared)}
    onclose={() => (sheet = undefined)}
  >
    <p class="muted">Decisions older than that are erased now. This cannot be undone.</p>
  </Dialog>
{/if}

<style>
  span > :global(select) {
    min-height: 26px;
    padding-block: 0;
    font-size: var(--text-sm);
  }
</style>
