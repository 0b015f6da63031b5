<!-- @component A named list inside a card. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Prose from "../../shared/Prose.svelte";

  const { title, hint, children }: { title: string; hint: string; children: Snippet } = $props();
</script>

<div class="stack padded" role="group" aria-label={title}>
  <div>
    <h3>{title}</h3>
    <p class="muted"><Prose text={hint} /></p>
  </div>
  {@render children()}
</div>

<style>
  .padded {
    padding-bottom: 14px;
  }
  h3 {
    margin-bottom: 1px;
    font-size: inherit;
    font-weight: 500;
  }
</style>
