<script lang="ts">
  import type { ProjectView } from "../../generated/ProjectView";
  import * as api from "../api";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import Dialog from "../controls/Dialog.svelte";
  import PathField from "../controls/PathField.svelte";
  import Problem from "../controls/Problem.svelte";
  import { count } from "../format";
  import { Remote, Settled } from "../state/remote.svelte";

  const { project, onclose }: { project: ProjectView; onclose: () => void } = $props();

  let typed = $state(".env");
  const file = new Settled(() => typed.trim());
  const names = new Remote(() => (file.value ? api.dotenvNames(project.path, file.value) : undefined));
  const held = $derived(new Set(project.variables.map(({ name }) => name)));
</script>

<Dialog
  title="Import a .env file"
  confirm="Import {count(names.value?.length ?? 0, 'variable')}"
  disabled={!names.value?.length || names.busy || file.value !== typed.trim()}
  onconfirm={() => api.importDotenv(project.path, file.value)}
  {onclose}
>
  <p class="muted">The values are copied to the keyring and marked secret. The file is left as it is: delete it afterwards, and no agent can read them there.</p>
  <PathField label="The .env file" wanted="file" bind:value={typed} />
  <Problem text={names.error} />
  {#if names.value?.length}
    <Chips label="Variables in the file">
      {#each names.value as name (name)}<Chip text={name} note={held.has(name) ? "replaces" : undefined} />{/each}
    </Chips>
  {:else if names.value}
    <p class="muted" role="status">This file has no variables.</p>
  {/if}
</Dialog>
