<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Loaded from "../controls/Loaded.svelte";
  import Page from "../controls/Page.svelte";
  import Row from "../controls/Row.svelte";
  import Section from "../controls/Section.svelte";
  import ProjectSelect from "../projects/ProjectSelect.svelte";
  import { Remote } from "../state/remote.svelte";
  import AgentFindings from "./AgentFindings.svelte";
  import AgentRow from "./AgentRow.svelte";
  import ImportDialog from "./ImportDialog.svelte";
  import Machines from "./Machines.svelte";

  let project = $state("");
  let importing = $state(false);
  const agents = new Remote(() => api.agents(project || null), "focus", "activity-changed");
</script>

<Page title="Agents" lead="A connected agent asks Sayso before each call. Pick a project to check its own settings too.">
  {#snippet actions()}<ProjectSelect label="Project to check" none="No project" bind:value={project} />{/snippet}

  <Loaded from={agents} doing="Looking for agents…">
    {#snippet children(all)}
      <div class="stack">
        {#each all as status (status.agent)}
          <Section>
            <AgentRow {status} project={project || null} onchange={() => agents.reload()} />
            {#if status.health !== "absent"}<AgentFindings {status} />{/if}
          </Section>
        {/each}
      </div>
    {/snippet}
  </Loaded>

  <Machines />

  <Section title="Other tools" note="`sayso mcp` gives any MCP client tools that follow your rules. Cursor can use Claude Code's connection, but that is untested.">
    <Row label="Toporic" hint="Bring over the permissions in its `config.json`.">
      {#snippet children(labelled)}
        <Button {...labelled} size="small" icon={Download} aria-label="Import from Toporic" onclick={() => (importing = true)}>Import</Button>
      {/snippet}
    </Row>
  </Section>
</Page>

{#if importing}<ImportDialog name="Toporic" project={null} onclose={() => (importing = false)} />{/if}
