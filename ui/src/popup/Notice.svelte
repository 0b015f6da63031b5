<script lang="ts">
  import type { Component, Snippet } from "svelte";

  interface Props {
    tone: "neutral" | "ask" | "deny";
    icon: Component<{ size?: number }>;
    title: string;
    children?: Snippet;
  }

  const { tone, icon: Icon, title, children }: Props = $props();
</script>

<div class={["notice", tone]}>
  <Icon size={16} />
  <div>
    <strong>{title}</strong>
    {#if children}<p>{@render children()}</p>{/if}
  </div>
</div>

<style>
  .notice {
    display: flex;
    gap: 10px;
    padding: 9px 12px;
    border-radius: 10px;
    background: var(--surface-sunken);
    color: var(--text-muted);
    overflow-wrap: anywhere;
  }
  .notice > :global(svg) {
    margin-top: 1px;
  }
  .ask {
    background: var(--ask-soft);
    color: var(--ask);
  }
  .deny {
    background: var(--deny-soft);
    color: var(--deny);
  }
  strong {
    font-weight: 600;
  }
  .neutral strong {
    color: var(--text);
  }
  p {
    color: var(--text);
    font-size: var(--text-sm);
  }
</style>
