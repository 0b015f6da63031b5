<!-- @component Shows what a `Remote` holds, or else its failure, or that it is on its way. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import type { Remote } from "../state/remote.svelte";
  import Problem from "./Problem.svelte";
  import Progress from "./Progress.svelte";

  const { from, doing = "Loading…", children }: { from: Remote<T>; doing?: string; children: Snippet<[T]> } = $props();
</script>

{#if from.value !== undefined}
  {@render children(from.value)}
{:else}
  <div class="padded">
    {#if from.error}<Problem text={from.error} />{:else}<Progress text={doing} />{/if}
  </div>
{/if}
