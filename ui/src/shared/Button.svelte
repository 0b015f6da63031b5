<script lang="ts">
  import type { Component } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";

  interface Props extends HTMLButtonAttributes {
    variant?: "primary" | "default" | "ghost" | "danger";
    size?: "small" | "medium" | "large";
    /** With no children, give the button an `aria-label`. */
    icon?: Component<{ size?: number }>;
  }

  const { variant = "default", size = "medium", icon: Icon, children, class: extra, ...rest }: Props = $props();
</script>

<button type="button" class={[variant, size, !children && "square", extra]} {...rest}>
  {#if Icon}<Icon size={size === "small" ? 14 : 15} />{/if}
  {@render children?.()}
</button>

<style>
  button {
    --height: 30px;
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    height: var(--height);
    margin: 0;
    padding: 0 12px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface);
    box-shadow: var(--shadow-sm);
    font-weight: 500;
    white-space: nowrap;
  }
  button:hover:enabled {
    background-image: linear-gradient(var(--hover), var(--hover));
  }
  button:active:enabled {
    filter: brightness(0.94);
  }
  button:disabled {
    opacity: 0.5;
  }
  .small {
    --height: 26px;
    padding: 0 9px;
    font-size: var(--text-sm);
  }
  .large {
    --height: 34px;
    padding: 0 14px;
  }
  .square {
    width: var(--height);
    padding: 0;
  }
  .primary {
    border-color: transparent;
    background: var(--accent);
    color: var(--on-accent);
    font-weight: 600;
  }
  .primary:hover:enabled {
    background: var(--accent-hover);
  }
  .ghost {
    border-color: transparent;
    background: none;
    box-shadow: none;
    color: var(--text-muted);
  }
  .ghost:hover:enabled {
    color: var(--text);
  }
  .danger {
    color: var(--deny);
  }
</style>
