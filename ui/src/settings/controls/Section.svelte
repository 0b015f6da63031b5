<!-- @component A titled card. Its children are set one under another, with a line between. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Prose from "../../shared/Prose.svelte";

  interface Props {
    title?: string;
    note?: string;
    /** Leaves out the card. */
    bare?: boolean;
    actions?: Snippet;
    children: Snippet;
  }

  const { title, note, bare = false, actions, children }: Props = $props();
</script>

<section aria-label={title}>
  {#if title}
    <header>
      <div class="grow">
        <h2>{title}</h2>
        {#if note}<p class="muted"><Prose text={note} /></p>{/if}
      </div>
      {@render actions?.()}
    </header>
  {/if}
  <div class={bare ? "stack" : "card divided"}>{@render children()}</div>
</section>

<style>
  header {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 8px;
    margin: 0 0 8px 2px;
  }
  h2 {
    font-size: var(--text-md);
    font-weight: 600;
  }
  .card {
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--surface);
    box-shadow: var(--shadow-sm);
  }
</style>
