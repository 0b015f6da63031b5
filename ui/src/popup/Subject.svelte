<!-- @component The call itself: a command, addresses, files, or a tool with its arguments. -->
<script lang="ts">
  import type { Prompt } from "../generated/Prompt";
  import type { Segment } from "../generated/Segment";
  import Chunked from "../shared/Chunked.svelte";
  import Highlighted from "../shared/Highlighted.svelte";
  import Address from "./Address.svelte";
  import FileChange from "../shared/FileChange.svelte";
  import Panel from "../shared/Panel.svelte";

  const { prompt }: { prompt: Prompt } = $props();
  const { subject } = $derived(prompt);
</script>

{#snippet command(segments: Segment[])}
  <!-- A mark on all of it would say nothing. -->
  {const marked = $derived(segments.some(({ kind, asks }) => kind === "program" && !asks))}
  <Panel label="Command">
    <div class="command"><Highlighted {segments} {marked} /></div>
  </Panel>
{/snippet}

{#if subject.kind === "command"}
  {@render command(subject.segments)}
{:else if subject.kind === "fetch"}
  {#each subject.addresses as address, index (index)}<Address {address} />{/each}
{:else if subject.kind === "connect"}
  <Address address={subject.address} hostOnly />
  {@render command(subject.command)}
{:else if subject.kind === "files"}
  <Chunked items={subject.files} height={() => 200}>
    {#snippet row(file)}<FileChange {file} maxHeight={subject.files.length > 1 ? 204 : 344} />{/snippet}
  </Chunked>
{:else}
  <Panel label="Arguments">
    {#snippet heading()}<code class="name">{subject.name}</code>{/snippet}
    <div class="arguments">
      <Chunked items={subject.args} height={() => 26}>
        {#snippet row({ name, value })}
          <dl>
            <dt>{name}</dt>
            <dd><Highlighted segments={value} marked={false} /></dd>
          </dl>
        {/snippet}
      </Chunked>
      {#if subject.args.length === 0}<p>No arguments</p>{/if}
    </div>
  </Panel>
{/if}

<style>
  .command {
    --code-size: var(--text-md);
    display: flex;
    gap: 9px;
    padding: 12px 14px;
  }
  .command::before {
    content: "$";
    color: var(--text-muted);
    font: var(--text-md) / 20px var(--font-mono);
  }
  .name {
    color: var(--text);
    font-weight: 600;
    overflow-wrap: anywhere;
  }
  .arguments {
    padding: 7px 12px;
  }
  dl {
    display: grid;
    grid-template-columns: 22% minmax(0, 1fr);
    gap: 12px;
    margin: 0;
    padding: 3px 0;
  }
  dt,
  p {
    color: var(--text-muted);
    font-size: var(--text-sm);
    line-height: 20px;
    overflow-wrap: anywhere;
  }
  dd {
    margin: 0;
  }
</style>
