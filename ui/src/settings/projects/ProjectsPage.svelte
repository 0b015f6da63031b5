<script lang="ts">
  import Folder from "@lucide/svelte/icons/folder";
  import Plus from "@lucide/svelte/icons/plus";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Empty from "../controls/Empty.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Page from "../controls/Page.svelte";
  import PathField from "../controls/PathField.svelte";
  import Section from "../controls/Section.svelte";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import ProjectCard from "./ProjectCard.svelte";

  const projects = new Remote(api.projects, "settings-changed", "focus");
  let folder = $state<string>();
</script>

<Page title="Projects" lead="Give a project env vars, and its approved commands run with them. The values stay in your keyring.">
  {#snippet actions()}<Button size="small" icon={Plus} onclick={() => (folder = "")}>Add project</Button>{/snippet}

  <Loaded from={projects}>
    {#snippet children(all)}
      <div class="stack">
        {#each all as project (project.path)}
          <ProjectCard {project} onchange={() => projects.reload()} />
        {:else}
          <Section>
            <Empty icon={Folder} title="No projects yet" text="A project appears here once an agent has worked in it. To set its env vars before that, add its folder." />
          </Section>
        {/each}
      </div>
    {/snippet}
  </Loaded>
</Page>

{#if folder !== undefined}
  <Dialog
    title="Add a project"
    confirm="Add"
    disabled={!folder.trim()}
    onconfirm={() => stored.change(() => api.addProject(folder ?? ""))}
    onclose={() => (folder = undefined)}
  >
    <p class="muted">A git repository is a project by itself. Any other folder becomes one, with all that is in it.</p>
    <PathField label="Project folder" wanted="folder" placeholder="~/code/shop" bind:value={folder} />
  </Dialog>
{/if}
