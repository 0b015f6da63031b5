<!-- @component What confined commands have left running. It shows nothing while there is none. -->
<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import CallItem from "../controls/CallItem.svelte";
  import Section from "../controls/Section.svelte";
  import { ago, folderName } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { attempt } from "../state/toast.svelte";

  /** Nothing tells the window when a process ends. */
  const CHECK_MILLISECONDS = 2000;

  const running = new Remote(api.backgroundCommands);

  $effect(() => {
    const timer = setInterval(() => running.reload(), CHECK_MILLISECONDS);
    return () => clearInterval(timer);
  });

  async function stop(id: number): Promise<void> {
    await attempt(() => api.stopBackgroundCommand(id));
    running.reload();
  }
</script>

{#if running.value?.length}
  <Section title="Running in the background">
    <ul class="divided">
      {#each running.value as { id, command, project, since } (id)}
        <CallItem call={command} facts={[project ? folderName(project) : undefined, `started ${ago(since)}`]}>
          <Button size="small" aria-label="Stop {command}" data-once onclick={() => stop(id)}>Stop</Button>
        </CallItem>
      {/each}
    </ul>
  </Section>
{/if}
