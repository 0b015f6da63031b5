<!-- @component Which parts of the call need approval, and why. The others fold away. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Hand from "@lucide/svelte/icons/hand";
  import Puzzle from "@lucide/svelte/icons/puzzle";
  import ShieldCheck from "@lucide/svelte/icons/shield-check";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Prompt } from "../generated/Prompt";
  import type { PromptPart } from "../generated/PromptPart";
  import Chunked from "../shared/Chunked.svelte";
  import Prose from "../shared/Prose.svelte";

  const { prompt }: { prompt: Prompt } = $props();

  const asking = $derived(
    prompt.parts.filter((part) => part.verdict !== "allow").sort((a, b) => Number(b.guarded) - Number(a.guarded)),
  );
  const allowed = $derived(prompt.parts.filter((part) => part.verdict === "allow"));
  const several = $derived(prompt.parts.filter((part) => part.kind === "command").length > 1);
  // To a person, the parts of a line are its commands, and not the files that one of them uses.
  const [one, many] = $derived(
    allowed.every(({ kind }) => kind === "read" || kind === "write") && asking.some(({ kind }) => kind === "command")
      ? ["file that it uses is", "files that it uses are"]
      : ["other part is", "other parts are"],
  );
  let unfolded = $state(false);
</script>

{#snippet row(part: PromptPart)}
  {const Icon = $derived(part.verdict === "allow" ? Check : part.guarded ? TriangleAlert : Hand)}
  <div class="part">
    <span class={["mark", part.verdict, part.guarded && "guarded"]}><Icon size={12} strokeWidth={2.5} /></span>
    <div>
      <p class="summary">
        <span class="visually-hidden">{part.verdict === "allow" ? "Allowed:" : "Needs approval:"}</span>
        <Prose text={part.summary} />
      </p>
      <p class="reason">
        {#if several && part.kind === "command" && !part.summary.includes(part.text)}<code>{part.text}</code>{/if}
        <span><Prose text={part.reason} /></span>
      </p>
    </div>
  </div>
{/snippet}

<section aria-label="Why Sayso asks">
  <Chunked items={asking} height={() => 45} {row} />
  {#if allowed.length > 0}
    <button class="part aside" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
      <span class="mark allow"><Check size={12} strokeWidth={2.5} /></span>
      <span>
        {allowed.length} {allowed.length === 1 ? one : many} already allowed
        <ChevronRight size={13} />
      </span>
    </button>
    {#if unfolded}<Chunked items={allowed} height={() => 45} {row} />{/if}
  {/if}
  {#if prompt.sandbox === "confined"}
    <p class="part aside"><span class="mark allow"><ShieldCheck size={12} /></span>Runs in the sandbox</p>
  {/if}
  {#each prompt.skills as skill, index (index)}
    <p class="part aside"><span class="mark"><Puzzle size={12} /></span>The skill {skill} is active</p>
  {/each}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 2px 2px 0;
  }
  .part {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 10px;
    overflow-wrap: anywhere;
  }
  .mark {
    display: grid;
    place-items: center;
    width: 22px;
    height: 22px;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent-text);
  }
  .allow {
    background: var(--allow-soft);
    color: var(--allow);
  }
  .ask {
    background: var(--ask-soft);
    color: var(--ask);
  }
  .guarded {
    background: var(--deny-soft);
    color: var(--deny);
  }
  .summary {
    position: relative;
    padding-top: 1px;
    font-weight: 500;
  }
  .reason,
  .aside {
    color: var(--text-muted);
    font-size: var(--text-sm);
  }
  .reason {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0 10px;
  }
  /* Only a pointer into the command, which is shown whole above. */
  .reason > code {
    max-width: 100%;
    overflow: hidden;
    color: var(--text);
    font-size: 11.5px;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .aside {
    line-height: 22px;
  }
  button {
    justify-self: start;
    margin: 0;
    padding: 0;
    border: 0;
    border-radius: 11px;
    background: none;
    text-align: left;
  }
  button:hover {
    color: var(--text);
  }
  button span:last-child :global(svg) {
    vertical-align: -2px;
  }
  [aria-expanded="true"] span:last-child :global(svg) {
    rotate: 90deg;
  }
</style>
