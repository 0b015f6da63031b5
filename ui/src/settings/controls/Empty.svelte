<!-- @component Stands in for an empty list, and says what to do next. -->
<script lang="ts">
  import type { Component, Snippet } from "svelte";
  import Prose from "../../shared/Prose.svelte";

  interface Props {
    icon: Component<{ size?: number }>;
    title: string;
    text: string;
    children?: Snippet;
  }

  const { icon: Icon, title, text, children }: Props = $props();
</script>

<div class="empty">
  <span><Icon size={20} /></span>
  <strong>{title}</strong>
  <p class="muted"><Prose {text} /></p>
  {#if children}<div class="line">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: grid;
    justify-items: center;
    gap: 3px;
    padding: 32px 20px;
    text-align: center;
  }
  span {
    display: grid;
    place-items: center;
    width: 42px;
    height: 42px;
    margin-bottom: 8px;
    border-radius: 12px;
    background: var(--accent-soft);
    color: var(--accent-text);
  }
  strong {
    font-weight: 600;
  }
  p {
    max-width: 380px;
    line-height: 1.55;
  }
  .line {
    justify-content: center;
    margin-top: 10px;
  }
</style>
