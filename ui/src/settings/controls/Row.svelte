<!-- @component A setting: its name and what it means, then the control, which gets the props that label it. -->
<script lang="ts" module>
  export interface Labelled {
    id: string;
    "aria-describedby": string | undefined;
  }
</script>

<script lang="ts">
  import type { Snippet } from "svelte";
  import Prose from "../../shared/Prose.svelte";

  const { label, hint, children }: { label: string; hint?: string; children: Snippet<[Labelled]> } = $props();
  const id = $props.id();
</script>

<div class="row line padded">
  <div class="grow">
    <label for={id}>{label}</label>
    {#if hint}<p id="{id}-hint" class="muted"><Prose text={hint} /></p>{/if}
  </div>
  <div class="line">{@render children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}</div>
</div>

<style>
  .row {
    column-gap: 28px;
    min-height: 50px;
  }
  label {
    font-weight: 500;
  }
  p {
    margin-top: 1px;
    line-height: 1.5;
  }
</style>
