<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import CallItem from "../controls/CallItem.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Section from "../controls/Section.svelte";
  import { ago, number } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";

  const AT_FIRST = 5;

  const planned = new Remote(api.planned, "activity-changed");
  let all = $state(false);
</script>

{#if stored.settings.mode === "plan" || planned.value?.length}
  <Section title="What agents wanted to do" note="Plan mode refused these. Switch to Build, then ask the agent to go ahead.">
    {#snippet actions()}
      {#if planned.value?.length}<Button size="small" onclick={() => attempt(api.clearPlanned)}>Clear list</Button>{/if}
    {/snippet}
    <Loaded from={planned}>
      {#snippet children(calls)}
        <ul class="divided">
          {#each all ? calls : calls.slice(0, AT_FIRST) as { call, summary, agent, project, time }, index (index)}
            <CallItem {call} facts={[summary, agent, project?.name, ago(time)]} />
          {:else}
            <li class="padded muted">Nothing yet. Give an agent a task, and each change that it tries is listed here.</li>
          {/each}
          {#if !all && calls.length > AT_FIRST}
            <li class="padded"><button type="button" class="plain link" onclick={() => (all = true)}>Show all {number(calls.length)}</button></li>
          {/if}
        </ul>
      {/snippet}
    </Loaded>
  </Section>
{/if}
