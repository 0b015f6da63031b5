<script lang="ts">
  import Activity from "@lucide/svelte/icons/activity";
  import SearchX from "@lucide/svelte/icons/search-x";
  import { untrack } from "svelte";
  import type { Entry } from "../../generated/Entry";
  import type { Query } from "../../generated/Query";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Empty from "../controls/Empty.svelte";
  import Notice from "../controls/Notice.svelte";
  import Page from "../controls/Page.svelte";
  import Path from "../controls/Path.svelte";
  import Problem from "../controls/Problem.svelte";
  import Progress from "../controls/Progress.svelte";
  import Section from "../controls/Section.svelte";
  import { navigation } from "../state/navigation.svelte";
  import { Remote, whenever } from "../state/remote.svelte";
  import Chart from "./Chart.svelte";
  import EntryDialog from "./EntryDialog.svelte";
  import EntryList from "./EntryList.svelte";
  import { Feed } from "./feed.svelte";
  import Filters from "./Filters.svelte";
  import Housekeeping from "./Housekeeping.svelte";

  const feed = new Feed();
  const summary = new Remote(api.activitySummary, "activity-changed", "focus");
  let query = $state.raw<Query>({});
  let open = $state.raw<Entry>();
  const filtered = $derived(Object.values(query).some(Boolean));

  $effect(() => {
    const wanted = query;
    untrack(() => feed.start(wanted));
    return () => feed.stop();
  });
  whenever("activity-changed", () => feed.newer());
  whenever("focus", () => feed.newer());

  function cleared(): void {
    summary.reload();
    query = {};
  }
</script>

<Page title="Activity" lead="Every decision, as it happens. Kept on this computer, without secrets or file contents.">
  {#snippet actions()}<Housekeeping {query} {filtered} oncleared={cleared} />{/snippet}

  {#if summary.value?.problem}<Notice tone="bad" title="Activity is not being recorded">{summary.value.problem}</Notice>{/if}
  {#if summary.value?.lost}<Notice tone="warning" title="Some calls are missing">{summary.value.lost}.</Notice>{/if}
  {#each summary.value?.set_aside ?? [] as path (path)}
    <Notice tone="warning" title="Earlier activity was damaged, so a new record was started">The old one is kept at <Path {path} />.</Notice>
  {/each}
  <Chart days={summary.value?.days ?? []} />

  <div class="stack">
    <Filters agents={summary.value?.agents ?? []} bind:query />
    <Section>
      {#if feed.entries?.length}
        <EntryList entries={feed.entries} onopen={(entry) => (open = entry)} />
      {:else if feed.entries && feed.next === undefined}
        {#if filtered}
          <Empty icon={SearchX} title="Nothing matches" text="Try fewer words, or fewer filters.">
            <Button size="small" onclick={() => (query = {})}>Show everything</Button>
          </Empty>
        {:else}
          <Empty icon={Activity} title="Nothing yet" text="Connect an agent and give it a task. Each call that it makes appears here.">
            <Button size="small" onclick={() => (navigation.page = "agents")}>Go to Agents</Button>
          </Empty>
        {/if}
      {/if}
      {#if feed.error || !feed.entries || feed.next !== undefined}
        <div class="line padded">
          {#if feed.next !== undefined}<Button size="small" onclick={() => feed.older()}>Show older</Button>{/if}
          {#if feed.busy}<Progress text="Searching…" />{/if}
          <Problem text={feed.error} />
        </div>
      {/if}
    </Section>
  </div>
</Page>

{#if open}<EntryDialog entry={open} onclose={() => (open = undefined)} />{/if}
