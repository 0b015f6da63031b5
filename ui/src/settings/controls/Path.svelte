<script lang="ts">
  import { fromHome } from "../format";
  import { stored } from "../state/stored.svelte";
  import Verbatim from "./Verbatim.svelte";

  const { path }: { path: string } = $props();
</script>

<Verbatim text={fromHome(path, stored.view.home)} />
