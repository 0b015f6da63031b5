<!-- @component The buttons. Whatever unfolds does so below them, so that they never move. -->
<script lang="ts">
  import MessageSquare from "@lucide/svelte/icons/message-square";
  import type { Answer } from "../generated/Answer";
  import type { Prompt } from "../generated/Prompt";
  import type { BackendError } from "../shared/backend";
  import Button from "../shared/Button.svelte";
  import { isAlarming } from "./alarming";
  import Always from "./Always.svelte";
  import Grants from "./Grants.svelte";
  import Problem from "./Problem.svelte";

  interface Props {
    prompt: Prompt;
    problem: BackendError | undefined;
    painted: boolean;
    /** For the agent. Every way to skip sends it. */
    note: string;
    send: (answer: Answer) => void;
    skip: () => void;
  }

  let { prompt, problem, painted, note = $bindable(), send, skip }: Props = $props();
  let noting = $state(false);

  function onkeydown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const inNote = event.target instanceof HTMLInputElement && event.target.name === "note";
    // In the note, every kind of Enter skips: that is what the person is writing it for.
    if (event.key === "Escape" || (event.key === "Enter" && inNote)) skip();
    else if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    else send({ kind: event.shiftKey ? "allow_once" : "allow" });
    // WebKitGTK hands an unclaimed key back to the window. If that has hidden, the next key is lost.
    event.preventDefault();
  }
</script>

<svelte:window {onkeydown} />

<div class="buttons">
  <Button size="large" data-answer onclick={skip}>Skip</Button>
  <Button size="large" variant="ghost" class="note" icon={MessageSquare} onclick={() => (noting = true)}>
    Add a note
  </Button>
  <div class="approve">
    {#if prompt.cacheable}
      <Button size="large" data-answer onclick={() => send({ kind: "allow_once" })}>Allow once</Button>
    {/if}
    <Button
      size="large"
      variant={isAlarming(prompt) ? "danger" : "primary"}
      class="allow"
      data-answer
      onclick={() => send({ kind: "allow" })}>Allow</Button
    >
  </div>
</div>
<Grants {prompt} {send} />

{#if noting}
  <input
    name="note"
    aria-label="Note to the agent"
    placeholder="Tell the agent what to do instead, then press Enter to skip"
    autocomplete="off"
    bind:value={note}
    {@attach (field) => field.focus()}
  />
{/if}
{#if prompt.choices.length > 0}<Always {prompt} {painted} {send} />{/if}
{#if problem}<Problem {problem} />{/if}

<style>
  .buttons,
  .approve {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
  .approve {
    margin-left: auto;
  }
  .buttons > :global(:first-child) {
    min-width: 72px;
  }
  .buttons > :global(button.note) {
    padding: 0 8px;
    font-weight: 400;
  }
  .approve :global(.allow) {
    min-width: 104px;
  }
  input {
    width: 100%;
    height: 34px;
    margin-top: 10px;
  }
</style>
