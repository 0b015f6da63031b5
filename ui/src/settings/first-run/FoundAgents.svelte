<script lang="ts">
  import Bot from "@lucide/svelte/icons/bot";
  import AgentFindings from "../agents/AgentFindings.svelte";
  import AgentRow from "../agents/AgentRow.svelte";
  import * as api from "../api";
  import Empty from "../controls/Empty.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import { Remote } from "../state/remote.svelte";

  const agents = new Remote(() => api.agents(null), "focus");
</script>

<Loaded from={agents} doing="Looking for agents…">
  {#snippet children(all)}
    {#each all.filter(({ health }) => health !== "absent") as status (status.agent)}
      <div>
        <AgentRow {status} project={null} onchange={() => agents.reload()} />
        <AgentFindings {status} problemsOnly />
      </div>
    {:else}
      <Empty icon={Bot} title="No agent found" text="Sayso works with {all.map(({ name }) => name).join(', ')}. Install one, then connect it on the Agents page." />
    {/each}
  {/snippet}
</Loaded>
