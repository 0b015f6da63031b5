<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    tone?: "neutral" | "accent" | "allow" | "ask" | "deny";
    children: Snippet;
  }

  const { tone = "neutral", children }: Props = $props();
</script>

<span class={tone}>{@render children()}</span>

<style>
  span {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 4px;
    height: 20px;
    padding: 0 8px;
    border-radius: 10px;
    background: var(--hover);
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-weight: 600;
    white-space: nowrap;
  }
  .accent {
    background: var(--accent-soft);
    color: var(--accent-text);
  }
  .allow {
    background: var(--allow-soft);
    color: var(--allow);
  }
  .ask {
    background: var(--ask-soft);
    color: var(--ask);
  }
  .deny {
    background: var(--deny-soft);
    color: var(--deny);
  }
</style>
