<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import FileText from "@lucide/svelte/icons/file-text";
  import Folder from "@lucide/svelte/icons/folder";
  import GitBranch from "@lucide/svelte/icons/git-branch";
  import Globe from "@lucide/svelte/icons/globe";
  import Network from "@lucide/svelte/icons/network";
  import Server from "@lucide/svelte/icons/server";
  import Terminal from "@lucide/svelte/icons/terminal";
  import Wrench from "@lucide/svelte/icons/wrench";
  import X from "@lucide/svelte/icons/x";
  import type { Prompt } from "../generated/Prompt";
  import Badge from "../shared/Badge.svelte";
  import Button from "../shared/Button.svelte";
  import { isAlarming } from "./alarming";
  import Queue from "./Queue.svelte";

  interface Props {
    prompt: Prompt;
    waiting: number;
    /** The system draws a close button over the top left corner. */
    native: boolean;
    onclose: () => void;
  }

  const ICONS = { command: Terminal, fetch: Globe, connect: Network, files: FileText, tool: Wrench };

  const { prompt, waiting, native, onclose }: Props = $props();
  const Icon = $derived(ICONS[prompt.subject.kind]);
  const { branch, session, subagent } = $derived(prompt.origin);
  const who = $derived([session && `session ${session}`, subagent && `subagent ${subagent}`].filter(Boolean).join(" · "));
  let listing = $state(false);
</script>

<div class={["bar", { native }]} data-tauri-drag-region>
  {#if !native}
    <span class={["tile", isAlarming(prompt) && "alarming"]}><Icon size={19} strokeWidth={2.25} /></span>
  {/if}
  <div class="words" role="alert">
    {#if prompt.machine}
      <div class="machine"><Badge tone="accent"><Server size={12} />On {prompt.machine}</Badge></div>
    {/if}
    <h1 id="title"><b>{prompt.agent}</b> {prompt.title}</h1>
    <p>
      <Folder size={12} />
      {#if prompt.project}<b>{prompt.project.name}</b>{/if}
      <span>{prompt.folder}</span>
    </p>
    {#if branch || who}
      <p>
        {#if branch}<GitBranch size={12} /> <span class="branch">{branch}</span>{/if}
        <span>{who}</span>
      </p>
    {/if}
  </div>
  <span class="count" role="status">
    {#if waiting > 1}
      <button type="button" aria-expanded={listing} onclick={() => (listing = !listing)}>
        <Badge tone="accent">{waiting - 1} more waiting<ChevronDown size={12} /></Badge>
      </button>
    {/if}
  </span>
  {#if !native}
    <Button variant="ghost" size="small" icon={X} aria-label="Close and skip" tabindex={-1} data-answer onclick={onclose} />
  {/if}
</div>
{#if listing && waiting > 1}<Queue shown={prompt.id} {waiting} />{/if}

<style>
  .bar {
    display: flex;
    align-items: flex-start;
    gap: 6px;
    padding: 16px 12px 14px var(--gutter);
  }
  .native {
    padding-left: 86px;
  }
  /* So that a press anywhere on the bar drags the window. */
  .bar > :not(:global(button)) {
    pointer-events: none;
  }
  .tile {
    display: grid;
    flex: none;
    place-items: center;
    width: 38px;
    height: 38px;
    margin-right: 6px;
    border-radius: 10px;
    background: linear-gradient(160deg, #7a72ff, #4134d4);
    box-shadow: inset 0 1px 0 rgb(255 255 255 / 22%), var(--shadow-sm);
    color: #fff;
  }
  .alarming {
    background: linear-gradient(160deg, #f2665a, #bb261c);
  }
  .words {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .machine {
    display: flex;
    margin-bottom: 4px;
  }
  h1 {
    font-size: var(--text-lg);
    font-weight: 400;
    letter-spacing: -0.01em;
    line-height: 20px;
  }
  b {
    font-weight: 600;
  }
  p {
    margin-top: 1px;
    color: var(--text-muted);
    font-size: var(--text-sm);
  }
  p :global(svg) {
    margin-right: 1px;
    vertical-align: -1.5px;
  }
  p b {
    margin-right: 3px;
    color: var(--text);
    font-weight: 500;
  }
  .count {
    display: flex;
    margin-top: 3px;
  }
  .count button {
    display: flex;
    margin: 0;
    padding: 0;
    border: 0;
    border-radius: 10px;
    background: none;
    pointer-events: auto;
  }
  .count [aria-expanded="true"] :global(svg) {
    rotate: 180deg;
  }
  .branch {
    margin-right: 3px;
    color: var(--text);
  }
</style>
