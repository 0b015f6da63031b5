<!-- @component A list of any length that paints at once: a chunk is drawn when it nears the view. -->
<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import { SvelteSet } from "svelte/reactivity";

  interface Props {
    items: Item[];
    /** A guess at an item's height in pixels, which holds its place until it is drawn. */
    height: (item: Item) => number;
    row: Snippet<[Item]>;
  }

  const CHUNK_HEIGHT = 500;

  const { items, height, row }: Props = $props();
  const drawn = new SvelteSet([0]);

  const chunks = $derived.by(() => {
    const found = [{ items: [] as Item[], height: 0 }];
    for (const item of items) {
      let chunk = found.at(-1);
      if (!chunk || chunk.height >= CHUNK_HEIGHT) found.push((chunk = { items: [], height: 0 }));
      chunk.items.push(item);
      chunk.height += height(item);
    }
    return found;
  });

  // Until the list has first been painted, one block stands for all the chunks after the first.
  let painted = $state(false);
  const rest = $derived(chunks.slice(1).reduce((sum, chunk) => sum + chunk.height, 0));

  $effect(() => {
    if (rest > 0) requestAnimationFrame(() => setTimeout(() => (painted = true), 50));
  });

  function drawWhenSeen(index: number): (place: Element) => () => void {
    return (place) => {
      const observer = new IntersectionObserver((entries) => {
        if (entries.some((entry) => entry.isIntersecting)) drawn.add(index).add(index + 1);
      });
      observer.observe(place);
      return () => observer.disconnect();
    };
  }
</script>

{#each painted ? chunks : chunks.slice(0, 1) as chunk, index (index)}
  {#if drawn.has(index)}
    {#each chunk.items as item, place (place)}{@render row(item)}{/each}
  {:else}
    <div style:height="{chunk.height}px" {@attach drawWhenSeen(index)}></div>
  {/if}
{/each}
{#if !painted && rest > 0}<div style:height="{rest}px"></div>{/if}
