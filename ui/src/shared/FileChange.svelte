<script lang="ts">
  import Link from "@lucide/svelte/icons/link";
  import type { FileChange } from "../generated/FileChange";
  import Badge from "./Badge.svelte";
  import Chunked from "./Chunked.svelte";
  import { wrappedHeight } from "./lines";
  import Panel from "./Panel.svelte";

  const ACTIONS = {
    read: ["Read", "neutral"],
    list: ["List", "neutral"],
    search: ["Search", "neutral"],
    create: ["New file", "allow"],
    change: ["Edit", "accent"],
    delete: ["Delete", "deny"],
  } as const;
  const SIGNS = { added: "+", removed: "−", context: "" };

  const { file, maxHeight, titled = true }: { file: FileChange; maxHeight: number; titled?: boolean } = $props();
  const [word, tone] = $derived(ACTIONS[file.action]);
  const digits = $derived(String(file.diff.reduce((most, line) => Math.max(most, line.new ?? line.old ?? 0), 0)).length);
</script>

{#snippet heading()}
  <div class="path">
    <code>{file.path}</code>
    {#if file.target}<p class="target"><Link size={12} /> Really leads to <code>{file.target}</code></p>{/if}
  </div>
  {#if file.added}<span class="plus">+{file.added.toLocaleString()}</span>{/if}
  {#if file.removed}<span class="minus">−{file.removed.toLocaleString()}</span>{/if}
  <Badge {tone}>{word}</Badge>
{/snippet}

<Panel label="Changes to {file.path}" {maxHeight} heading={titled ? heading : undefined}>
  {#if file.note}<p class="note">{file.note}</p>{/if}
  <div style:--digits="{digits}ch">
    <Chunked items={file.diff} height={(line) => wrappedHeight(line.text.length)}>
      {#snippet row(line)}
        {#if line.kind === "gap"}
          <div class="gap" role="separator" aria-label="Unchanged lines"></div>
        {:else}
          <div class={["line", line.kind]}>
            <span class="number">{line.new ?? line.old}</span>
            <span class="sign">{SIGNS[line.kind]}</span>
            <code>{line.text}</code>
          </div>
        {/if}
      {/snippet}
    </Chunked>
  </div>
</Panel>

<style>
  .path {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .path > code {
    color: var(--text);
    font-weight: 600;
  }
  .target {
    margin-top: 2px;
    color: var(--ask);
  }
  .target :global(svg) {
    vertical-align: -1.5px;
  }
  .plus,
  .minus {
    font-variant-numeric: tabular-nums;
    font-weight: 600;
  }
  .plus,
  .added .sign {
    color: var(--allow);
  }
  .minus,
  .removed .sign {
    color: var(--deny);
  }
  .note {
    padding: 8px 12px;
    color: var(--text-muted);
    font-size: var(--text-sm);
  }
  .line {
    display: grid;
    grid-template-columns: var(--digits) 1ch minmax(0, 1fr);
    gap: 8px;
    padding: 0 12px;
    font: var(--text-sm) / 20px var(--font-mono);
  }
  .line code {
    min-height: 20px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 4;
  }
  .number {
    color: var(--text-muted);
    text-align: right;
  }
  .added {
    background: var(--allow-soft);
  }
  .removed {
    background: var(--deny-soft);
  }
  .gap {
    height: 1px;
    margin: 9px 12px 10px;
    border-top: 1px dashed var(--border-strong);
  }
</style>
