<script lang="ts">
  import Search from "@lucide/svelte/icons/search";
  import TextInput from "./TextInput.svelte";

  let { value = $bindable(), label }: { value: string; label: string } = $props();
</script>

<div class="grow">
  <Search size={14} />
  <TextInput type="search" aria-label={label} placeholder={label} bind:value />
</div>

<style>
  div {
    position: relative;
    display: flex;
    align-items: center;
  }
  div > :global(svg) {
    position: absolute;
    left: 10px;
    color: var(--text-muted);
    pointer-events: none;
  }
  div > :global(input) {
    width: 100%;
    padding-left: 30px;
  }
</style>
