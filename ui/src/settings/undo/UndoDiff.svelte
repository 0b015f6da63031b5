<script lang="ts">
  import FileChange from "../../shared/FileChange.svelte";
  import * as api from "../api";
  import Loaded from "../controls/Loaded.svelte";
  import { Remote } from "../state/remote.svelte";

  const { machine, id, place }: { machine?: string; id: number; place: number } = $props();
  const diff = new Remote(() => api.undoDiff(machine, id, place));
</script>

<Loaded from={diff}>
  {#snippet children(file)}
    {#if file}<FileChange {file} maxHeight={260} titled={false} />{/if}
  {/snippet}
</Loaded>
