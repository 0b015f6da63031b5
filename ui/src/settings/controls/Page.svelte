<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    lead: string;
    actions?: Snippet;
    children: Snippet;
  }

  const { title, lead, actions, children }: Props = $props();
</script>

<div class="page">
  <header>
    <h1>{title}</h1>
    {#if actions}<div class="line">{@render actions()}</div>{/if}
    <p>{lead}</p>
  </header>
  {@render children()}
</div>

<style>
  .page {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 24px;
    max-width: 860px;
    margin: 0 auto;
    padding: 26px 32px 72px;
  }
  header {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 2px 12px;
  }
  h1 {
    font-size: 22px;
    font-weight: 700;
    letter-spacing: -0.02em;
  }
  p {
    width: 100%;
    color: var(--text-muted);
  }
  @media (width < 720px) {
    .page {
      padding: 16px 14px 72px;
    }
  }
</style>
