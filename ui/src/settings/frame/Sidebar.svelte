<script lang="ts">
  import Power from "@lucide/svelte/icons/power";
  import Logo from "../../shared/Logo.svelte";
  import * as api from "../api";
  import { navigation } from "../state/navigation.svelte";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import { GROUPS, PAGES } from "./pages";

  const waiting = new Remote(api.waiting, "gate-changed");

  const stance = $derived.by(() => {
    const { mode, confirm_commands } = stored.settings;
    if (waiting.value) return `${waiting.value} waiting for you`;
    if (stored.view.asks_everything) return "Asking about everything";
    if (mode === "build") return confirm_commands ? "Confirming commands" : "Commands run unasked";
    return mode === "plan" ? "Plan: only reads" : "Auto: runs unasked";
  });
</script>

<nav aria-label="Pages">
  <header>
    <Logo size={38} />
    <div class="word">
      <strong>Sayso</strong>
      <p class="muted" role="status">{stance}</p>
    </div>
  </header>
  {#each GROUPS as { title, pages } (title)}
    {#if title}<p class="group word">{title}</p>{/if}
    <ul aria-label={title}>
      {#each pages as id (id)}
        {const { name, icon: Icon } = $derived(PAGES[id])}
        <li>
          <button
            type="button"
            class="plain"
            title={name}
            aria-current={navigation.page === id ? "page" : undefined}
            onclick={() => (navigation.page = id)}
          >
            <Icon size={16} /><span class="word">{name}</span>
          </button>
        </li>
      {/each}
    </ul>
  {/each}
  <button type="button" class="plain quit" title="Quit, and refuse what is waiting" onclick={() => attempt(api.quit)}>
    <Power size={16} /><span class="word">Quit Sayso</span>
  </button>
</nav>

<style>
  nav {
    position: relative;
    display: flex;
    flex: none;
    flex-direction: column;
    width: 214px;
    padding: 10px;
    border-right: 1px solid var(--border);
    background: var(--bg-sidebar);
    overflow: hidden auto;
  }
  header {
    display: flex;
    align-items: center;
    gap: 7px;
    margin: 10px 0 16px 1px;
    line-height: 1.25;
  }
  strong {
    font-size: var(--text-lg);
    font-weight: 700;
    letter-spacing: -0.01em;
  }
  .group {
    margin: 18px 10px 5px;
    color: var(--text-muted);
    font-size: var(--text-xs);
    font-weight: 600;
  }
  ul {
    display: grid;
    gap: 1px;
  }
  ul:last-of-type {
    margin-bottom: auto;
    padding-bottom: 12px;
  }
  button {
    display: flex;
    flex: none;
    align-items: center;
    gap: 10px;
    width: 100%;
    height: 32px;
    padding: 0 10px;
    border-radius: var(--radius);
    font-weight: 500;
  }
  button > :global(svg),
  .quit {
    color: var(--text-muted);
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current] {
    background: var(--accent);
    color: var(--on-accent);
    font-weight: 600;
  }
  [aria-current] > :global(svg) {
    color: inherit;
  }
  @media (width < 720px) {
    nav {
      width: 53px;
      padding: 8px;
    }
    header {
      margin: 0 0 6px -1px;
    }
    ul + .group + ul {
      margin-top: 8px;
    }
    .word {
      position: absolute;
      width: 1px;
      height: 1px;
      overflow: hidden;
      clip-path: inset(50%);
    }
  }
</style>
