<!-- @component How long Allow lasts, and the answers that last for a while. Most are folded away. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Clock from "@lucide/svelte/icons/clock";
  import Route from "@lucide/svelte/icons/route";
  import type { Answer } from "../generated/Answer";
  import type { Prompt } from "../generated/Prompt";
  import Offer from "./Offer.svelte";
  import Rules from "./Rules.svelte";

  const { prompt, send }: { prompt: Prompt; send: (answer: Answer) => void } = $props();
  const hourly = $derived(prompt.offers_hour ? prompt.choices[0] : undefined);
  let open = $state(false);
</script>

<p class="lasts">
  {#if hourly || prompt.offers_session}
    <button type="button" class="more" aria-expanded={open} onclick={() => (open = !open)}>
      For a while<ChevronDown size={13} />
    </button>
  {/if}
  <span>{prompt.cacheable ? "Allow covers this same call until Sayso quits" : "Allow covers this one call"}</span>
</p>

{#if open || prompt.offers_edits || prompt.offers_follow}
  <div class="offers">
    {#if open && hourly}
      <Offer icon={Clock} onclick={() => send({ kind: "always", choice: 0, scope: "hour" })}>
        <b>Allow</b> <Rules words={hourly.words} rules={hourly.rules} /> for an hour
      </Offer>
    {/if}
    {#if open && prompt.offers_session}
      <Offer icon={Clock} onclick={() => send({ kind: "allow_session" })}>
        <b>Allow this session’s unmatched calls</b> until your next prompt
      </Offer>
    {/if}
    {#if prompt.offers_edits}
      <Offer icon={Clock} onclick={() => send({ kind: "allow_edits" })}>
        <b>Allow edits</b> in this project until Sayso quits
      </Offer>
    {/if}
    {#if prompt.offers_follow}
      <Offer icon={Route} onclick={() => send({ kind: "follow" })}>
        <b>Follow {prompt.agent}’s mode</b> from now on. Rules and guards still apply
      </Offer>
    {/if}
  </div>
{/if}

<style>
  .lasts {
    display: flex;
    align-items: center;
    margin-top: 7px;
    color: var(--text-muted);
    font-size: var(--text-xs);
  }
  .lasts span {
    margin-left: auto;
  }
  .more {
    display: flex;
    align-items: center;
    gap: 2px;
    margin: 0 0 0 -4px;
    padding: 2px 4px;
    border: 0;
    border-radius: var(--radius-sm);
    background: none;
    color: inherit;
    font-size: inherit;
  }
  .more:hover {
    background: var(--hover);
    color: var(--text);
  }
  .more[aria-expanded="true"] :global(svg) {
    rotate: 180deg;
  }
  .offers {
    display: grid;
    overflow: hidden;
    margin-top: 8px;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
