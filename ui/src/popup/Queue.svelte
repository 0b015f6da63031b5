<!-- @component The other waiting requests. A click shows that one, and answers nothing. -->
<script lang="ts">
  import type { Queued } from "../generated/Queued";
  import { pick, queue } from "./commands";

  const { shown, waiting }: { shown: number; waiting: number } = $props();
  let others = $state.raw<Queued[]>([]);

  $effect(() => {
    void waiting;
    void queue().then((all) => (others = all.filter(({ id }) => id !== shown)));
  });
</script>

<ul aria-label="Other waiting requests">
  {#each others as { id, who, origin, call } (id)}
    <li>
      <button type="button" onclick={() => pick(id)}>
        <span><b>{who}</b> {origin}</span>
        <code>{call}</code>
      </button>
    </li>
  {/each}
</ul>

<style>
  ul {
    max-height: 164px;
    margin: 0 var(--gutter) 14px;
    padding: 0;
    overflow: hidden auto;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    list-style: none;
  }
  li + li {
    border-top: 1px solid var(--border);
  }
  button {
    display: grid;
    width: 100%;
    margin: 0;
    padding: 6px 11px;
    border: 0;
    background: none;
    color: var(--text);
    text-align: left;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
  span,
  code {
    overflow: hidden;
    font-size: var(--text-sm);
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  span {
    color: var(--text-muted);
  }
  b {
    margin-right: 4px;
    color: var(--text);
    font-weight: 500;
  }
</style>
