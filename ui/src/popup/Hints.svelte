<!-- @component The last line: the keys that work right now, and how long the request will wait. -->
<script lang="ts">
  import type { Prompt } from "../generated/Prompt";

  const MAC = navigator.platform.startsWith("Mac");
  const COMMAND = MAC ? "⌘" : "Ctrl";
  const KEY_NAMES: Record<string, string> = { cmdorctrl: COMMAND, ...(MAC && { alt: "⌥", shift: "⇧", ctrl: "⌃" }) };

  const { prompt, shortcut }: { prompt: Prompt; shortcut: string | null } = $props();
  let focused = $state(document.hasFocus());
  let now = $state(Date.now());

  const seconds = $derived(Math.max(0, Math.round((prompt.expires_at - now) / 1000)));

  $effect(() => {
    const timer = setInterval(() => (now = Date.now()), 1000);
    return () => clearInterval(timer);
  });
</script>

<svelte:window onfocus={() => (focused = true)} onblur={() => (focused = false)} />

{#snippet hint(keys: string, words: string)}
  <span>
    {#each keys.split("+") as key, index (index)}<kbd>{KEY_NAMES[key.toLowerCase()] ?? key}</kbd>{/each}
    {words}
  </span>
{/snippet}

<p>
  {#if focused}
    {@render hint("Esc", "Skip")}
    {#if prompt.cacheable}{@render hint("CmdOrCtrl+Shift+↵", "Once")}{/if}
    {@render hint("CmdOrCtrl+↵", "Allow")}
  {:else if shortcut}
    {@render hint(shortcut, "to answer by keyboard")}
  {/if}
  <span class={["time", seconds <= 60 && "soon"]}>
    Skips in {seconds > 60 ? `${Math.ceil(seconds / 60)} min` : `${seconds} s`}
  </span>
</p>

<style>
  p {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 14px;
    margin-top: 11px;
    color: var(--text-muted);
    font-size: var(--text-xs);
    line-height: 18px;
  }
  kbd {
    margin-right: 2px;
    padding: 1px 4px;
    border: 1px solid var(--border);
    border-radius: 4px;
    background: var(--surface);
    font-size: 10px;
  }
  .time {
    margin-left: auto;
    font-variant-numeric: tabular-nums;
  }
  .soon {
    color: var(--ask);
    font-weight: 600;
  }
</style>
