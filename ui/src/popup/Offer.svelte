<!-- @component A wide button for an answer that outlasts this call, and spells out what it covers. -->
<script lang="ts">
  import type { Component, Snippet } from "svelte";

  interface Props {
    icon: Component<{ size?: number }>;
    disabled?: boolean;
    onclick: () => void;
    children: Snippet;
  }

  const { icon: Icon, disabled = false, onclick, children }: Props = $props();
</script>

<button type="button" data-answer {disabled} {onclick}><Icon size={15} /><span>{@render children()}</span></button>

<style>
  button {
    display: flex;
    flex: 1;
    gap: 9px;
    min-width: 0;
    margin: 0;
    padding: 7px 11px;
    border: 0;
    border-radius: 7px;
    background: none;
    color: var(--text-muted);
    line-height: 20px;
    text-align: left;
    overflow-wrap: anywhere;
    outline-offset: -2px;
  }
  button:hover:enabled {
    background: var(--hover);
  }
  button:disabled {
    opacity: 0.55;
  }
  button > :global(svg) {
    margin-top: 2.5px;
    color: var(--accent-text);
  }
  span :global(b) {
    color: var(--text);
    font-weight: 500;
  }
</style>
