<!-- @component A box for what the agent sent. When that does not fit, it scrolls and says so. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    maxHeight?: number;
    heading?: Snippet;
    children: Snippet;
  }

  const { label, maxHeight = 284, heading, children }: Props = $props();
  let more = $state(false);

  function watch(view: HTMLElement): () => void {
    const check = (): void => void (more = view.scrollHeight - view.scrollTop - view.clientHeight > 12);
    const resized = new ResizeObserver(check);
    resized.observe(view);
    view.addEventListener("scroll", check, { passive: true });
    return () => resized.disconnect();
  }
</script>

<div class="panel">
  {#if heading}<div class="heading">{@render heading()}</div>{/if}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <div class="view" role="group" aria-label={label} tabindex="0" style:max-height="{maxHeight}px" {@attach watch}>
    {@render children()}
  </div>
  {#if more}<p class="more"><span><ArrowDown size={12} strokeWidth={2.5} />More below</span></p>{/if}
</div>

<style>
  .panel {
    position: relative;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: 10px;
    background: var(--surface-sunken);
  }
  .heading {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 7px 10px 7px 12px;
    border-bottom: 1px solid var(--border);
    background: var(--surface);
    color: var(--text-muted);
    font-size: var(--text-sm);
  }
  .heading:has(+ .view:empty) {
    border: 0;
  }
  .view {
    overflow: hidden auto;
    border-radius: 0 0 9px 9px;
    outline-offset: -2px;
  }
  .view:first-child {
    border-radius: 9px;
  }
  .more {
    position: absolute;
    inset: auto 10px 0 0;
    padding: 14px 0 7px;
    background: linear-gradient(transparent, var(--surface-sunken));
    text-align: center;
    pointer-events: none;
  }
  .more span {
    display: inline-flex;
    align-items: center;
    gap: 4px;
    padding: 2px 10px 2px 8px;
    border: 1px solid var(--border-strong);
    border-radius: 11px;
    background: var(--surface);
    box-shadow: var(--shadow-sm);
    font-size: var(--text-xs);
    font-weight: 600;
  }
</style>
