<script lang="ts">
  import FileDown from "@lucide/svelte/icons/file-down";
  import Folder from "@lucide/svelte/icons/folder";
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import type { EnvName } from "../../generated/EnvName";
  import type { ProjectView } from "../../generated/ProjectView";
  import Badge from "../../shared/Badge.svelte";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Path from "../controls/Path.svelte";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import Tile from "../controls/Tile.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { count, folderName } from "../format";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import DotenvDialog from "./DotenvDialog.svelte";
  import VariableDialog from "./VariableDialog.svelte";
  import VariableRow from "./VariableRow.svelte";

  type Sheet = { kind: "variable"; variable?: EnvName } | { kind: "delete"; name: string } | { kind: "import" | "npmrc" };

  const { project, onchange }: { project: ProjectView; onchange: () => void } = $props();
  const name = $derived(folderName(project.path));
  let sheet = $state.raw<Sheet>();

  function close(): void {
    sheet = undefined;
    onchange();
  }
</script>

<Section>
  <div class="line padded">
    <Tile lit={project.variables.length > 0}><Folder size={17} /></Tile>
    <div class="grow wrap">
      <h2 class="name"><Verbatim text={name} /></h2>
      <p class="muted"><Path path={project.path} /> · {project.variables.length > 0 ? count(project.variables.length, "variable") : "no variables"}</p>
      <Problem text={project.problem} />
    </div>
    {#if project.missing}<Badge tone="ask">Folder is gone</Badge>{/if}
    <div class="line">
      <Button size="small" icon={FileDown} aria-label="Import .env into {name}" onclick={() => (sheet = { kind: "import" })}>Import .env</Button>
      <Button size="small" icon={Plus} aria-label="Add variable to {name}" onclick={() => (sheet = { kind: "variable" })}>Add variable</Button>
      {#if project.added_as}
        {const added = $derived(project.added_as)}
        <Button
          size="small"
          variant="ghost"
          icon={X}
          aria-label="Remove {name} from the added projects"
          title="Remove from the added projects. Its variables stay."
          data-once
          onclick={() => attempt(() => stored.include("projects", added, false))}
        />
      {/if}
    </div>
  </div>
  {#if project.variables.length > 0}
    <ul class="divided" aria-label="Variables of {name}">
      {#each project.variables as variable (variable.name)}
        <VariableRow
          project={project.path}
          {variable}
          onedit={() => (sheet = { kind: "variable", variable })}
          ondelete={() => (sheet = { kind: "delete", name: variable.name })}
        />
      {/each}
    </ul>
  {/if}
  {#if stored.settings.sandbox.enabled && project.registries.length > 0}
    <div class="line offer">
      <p class="grow wrap muted">Installs in the sandbox do not have your npm token for {project.registries.join(", ")}.</p>
      <Button size="small" aria-label="Bind npm token in {name}" onclick={() => (sheet = { kind: "npmrc" })}>Bind npm token</Button>
    </div>
  {/if}
</Section>

{#if sheet?.kind === "variable"}
  <VariableDialog {project} variable={sheet.variable} onclose={close} />
{:else if sheet?.kind === "import" || sheet?.kind === "npmrc"}
  <DotenvDialog {project} npmrc={sheet.kind === "npmrc"} onclose={close} />
{:else if sheet?.kind === "delete"}
  {const doomed = $derived(sheet.name)}
  <Dialog danger title="Delete {doomed}?" confirm="Delete variable" onconfirm={() => api.deleteVariable(project.path, doomed)} onclose={close}>
    <p class="muted">Its value is erased from the keyring. This cannot be undone.</p>
  </Dialog>
{/if}

<style>
  .offer {
    padding: 8px 16px;
  }
</style>
