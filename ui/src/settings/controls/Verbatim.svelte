<!-- @component Text that someone else may have written, with each hidden character spelt out. -->
<script lang="ts">
  import { pieces } from "../hidden";

  /** With `lines`, the text also breaks after each newline. */
  const { text, lines = false }: { text: string; lines?: boolean } = $props();
</script>

{#each pieces(text) as piece, index (index)}{#if index % 2 === 1}<mark>{piece}</mark>{#if lines && piece === "↵"}<br />{/if}{:else}{piece}{/if}{/each}

<style>
  mark {
    margin: 0 1px;
    padding: 0 3px;
    border-radius: 3px;
    background: var(--ask-soft);
    color: var(--ask);
    font-size: var(--text-xs);
  }
</style>
