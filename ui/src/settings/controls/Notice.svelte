<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import Info from "@lucide/svelte/icons/info";
  import OctagonAlert from "@lucide/svelte/icons/octagon-alert";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Snippet } from "svelte";

  const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, bad: OctagonAlert };

  const { tone, title, children }: { tone: keyof typeof ICONS; title: string; children?: Snippet } = $props();
  const Icon = $derived(ICONS[tone]);
</script>

<div class={["notice", tone]} role={tone === "bad" ? "alert" : "status"}>
  <Icon size={16} />
  <div class="wrap">
    <strong>{title}</strong>
    {#if children}<div class="body">{@render children()}</div>{/if}
  </div>
</div>

<style>
  .notice {
    display: flex;
    gap: 10px;
    padding: 10px 14px;
    border-radius: 10px;
    background: var(--accent-soft);
    color: var(--accent-text);
  }
  .notice > :global(svg) {
    margin-top: 1px;
  }
  .good {
    background: var(--allow-soft);
    color: var(--allow);
  }
  .warning {
    background: var(--ask-soft);
    color: var(--ask);
  }
  .bad {
    background: var(--deny-soft);
    color: var(--deny);
  }
  strong {
    font-weight: 600;
  }
  .body {
    color: var(--text);
    font-size: var(--text-sm);
    -webkit-user-select: text;
    user-select: text;
  }
</style>
