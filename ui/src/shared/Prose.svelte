<!-- @component A sentence from the backend, with what it quotes in `backticks` set as code. -->
<script lang="ts">
  const { text }: { text: string } = $props();

  // With an odd number of backticks one belongs to the quoted text, so all of them stay on show.
  const pieces = $derived.by(() => {
    const split = text.split("`");
    return split.length % 2 === 1 ? split : [text];
  });
</script>

{#each pieces as piece, index (index)}{#if index % 2 === 1}<code>{piece}</code>{:else}{piece}{/if}{/each}

<style>
  code {
    padding: 1px 4px;
    border-radius: 4px;
    background: var(--hover);
    font-size: 0.92em;
    overflow-wrap: anywhere;
  }
</style>
