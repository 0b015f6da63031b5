<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import X from "@lucide/svelte/icons/x";
  import Button from "../../shared/Button.svelte";
  import Prose from "../../shared/Prose.svelte";
  import { spelt } from "../hidden";
  import { navigation } from "../state/navigation.svelte";
  import { toast } from "../state/toast.svelte";

  const PLAIN_MILLISECONDS = 5000;

  $effect(() => {
    void navigation.page;
    toast.dismiss();
  });

  // A failure, or a chance to undo, stays until the person deals with it or moves on.
  $effect(() => {
    if (!toast.shown || toast.shown.failed || toast.shown.undo) return;
    const timer = setTimeout(() => toast.dismiss(), PLAIN_MILLISECONDS);
    return () => clearTimeout(timer);
  });
</script>

<aside aria-label="Messages" aria-live="polite">
  {#if toast.shown}
    {const { text, failed, undo } = $derived(toast.shown)}
    <div class={{ failed }}>
      {#if failed}<CircleAlert size={16} />{/if}
      <p class="wrap"><Prose text={spelt(text)} /></p>
      {#if undo}<Button size="small" onclick={() => toast.undo()}>Undo</Button>{/if}
      <Button size="small" variant="ghost" icon={X} aria-label="Dismiss" onclick={() => toast.dismiss()} />
    </div>
  {/if}
</aside>

<style>
  aside {
    position: fixed;
    inset: auto 0 14px;
    z-index: 3;
    width: fit-content;
    max-width: min(520px, 100vw - 32px);
    margin: auto;
  }
  div {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 8px 8px 8px 14px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-lg);
    background: var(--surface);
    box-shadow: var(--shadow);
    animation: rise 160ms ease-out;
  }
  p {
    max-height: 8lh;
    margin-right: 6px;
    overflow: hidden;
  }
  .failed > :global(svg) {
    color: var(--deny);
  }
  @keyframes rise {
    from {
      translate: 0 8px;
    }
  }
</style>
