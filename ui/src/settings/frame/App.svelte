<script lang="ts">
  import * as api from "../api";
  import FirstRun from "../first-run/FirstRun.svelte";
  import { dropRepeat } from "../once";
  import { navigation } from "../state/navigation.svelte";
  import { whenever } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt, toast } from "../state/toast.svelte";
  import BrokenBanner from "./BrokenBanner.svelte";
  import { PAGES } from "./pages";
  import Sidebar from "./Sidebar.svelte";
  import Toast from "./Toast.svelte";

  const { view: View, name } = $derived(PAGES[navigation.page]);

  whenever("settings-changed", () => void attempt(() => stored.refresh()));

  const isField = (target: EventTarget | null): boolean =>
    target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;

  // Anywhere but on text, the web view's own menu offers only Back and Reload.
  function menu(event: MouseEvent): void {
    if (!isField(event.target) && getSelection()?.isCollapsed) event.preventDefault();
  }

  function shortcut(event: KeyboardEvent): void {
    if (!(event.metaKey || event.ctrlKey) || event.altKey || event.shiftKey) return;
    if (event.key === "q") void attempt(api.quit);
    else if (event.key === "z" && !isField(event.target)) void toast.undo();
    else if (event.key === "f") document.querySelector<HTMLElement>("input[type=search]")?.focus();
  }
</script>

<svelte:window onkeydown={shortcut} oncontextmenu={menu} onclickcapture={dropRepeat} onkeydowncapture={dropRepeat} />

{#if stored.settings.first_run_done || stored.view.problem}
  <div class="window">
    <Sidebar />
    {#key navigation.page}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll a page that has no control) -->
      <main aria-label={name} tabindex="0">
        <BrokenBanner />
        <View />
      </main>
    {/key}
  </div>
{:else}
  <FirstRun />
{/if}
<Toast />

<style>
  .window {
    display: flex;
    height: 100%;
  }
  main {
    position: relative;
    flex: 1;
    min-width: 0;
    outline-offset: -2px;
    overflow-y: auto;
  }
</style>
