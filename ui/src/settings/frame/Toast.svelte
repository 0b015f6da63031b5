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
    toast.clear();
  });

  // A failure stays until the person deals with it or moves on.
  $effect(() => {
    if (!toast.message || toast.message.failed) return;
    const timer = setTimeout(() => (toast.message = undefined), PLAIN_MILLISECONDS);
    return () => clearTimeout(timer);
  });
</script>

<aside aria-label="Messages" aria-live="polite">
  {#if toast.message}
    {const { text, failed } = $derived(toast.message)}
    <div class={["toast", { failed }]}>
      {#if failed}<CircleAlert size={16} />{/if}
      <p class="words wrap"><Prose text={spelt(text)} /></p>
      <Button size="small" variant="ghost" icon={X} aria-label="Dismiss" data-once onclick={() => (toast.message = undefined)} />
    </div>
  {/if}
  {#if toast.change}
    {const { text, warnings } = $derived(toast.change)}
    <div class="toast">
      <div class="words wrap">
        <p><Prose text={spelt(text)} /></p>
        {#each warnings as warning, index (index)}<p class="warning"><Prose text={warning} /></p>{/each}
      </div>
      <Button size="small" data-once onclick={() => toast.undo()}>Undo</Button>
      <Button size="small" variant="ghost" icon={X} aria-label="Dismiss" data-once onclick={() => toast.hideChange()} />
    </div>
  {/if}
</aside>

<style>
  aside {
    position: fixed;
    inset: auto 0 14px;
    z-index: 3;
    display: grid;
    justify-items: center;
    gap: 8px;
    width: fit-content;
    max-width: min(520px, 100vw - 32px);
    margin: auto;
  }
  .toast {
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
  .warning {
    margin-top: 2px;
    color: var(--ask);
    font-size: var(--text-sm);
  }
  .words {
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
