<!-- @component One request: laid out, measured, shown, armed, and answered at most once. -->
<script lang="ts">
  import { onMount } from "svelte";
  import type { Answer } from "../generated/Answer";
  import type { PopupSetup } from "../generated/PopupSetup";
  import type { Prompt } from "../generated/Prompt";
  import type { BackendError } from "../shared/backend";
  import Answers from "./Answers.svelte";
  import Claim from "./Claim.svelte";
  import * as commands from "./commands";
  import { Guard } from "./guard.svelte";
  import Header from "./Header.svelte";
  import Hints from "./Hints.svelte";
  import Loss from "./Loss.svelte";
  import Notices from "./Notices.svelte";
  import Parts from "./Parts.svelte";
  import Script from "./Script.svelte";
  import Subject from "./Subject.svelte";

  interface Props {
    prompt: Prompt;
    setup: PopupSetup;
    waiting: number;
    shortcut: string | null;
  }

  const { prompt, setup, waiting, shortcut }: Props = $props();
  const guard = new Guard();

  let frame: HTMLElement;
  let header: HTMLElement;
  let details: HTMLElement;
  let answers: HTMLElement;
  let paintedAt = $state<number>();
  let problem = $state.raw<BackendError>();
  let typedNote = $state("");
  let sending = false;

  const note = $derived(typedNote.trim() || undefined);
  const skip = (): Promise<void> => send({ kind: "skip", note });

  $effect(() => void commands.note(prompt.id, note));

  async function fit(): Promise<void> {
    const height = [header, details, answers].reduce((sum, part) => sum + part.getBoundingClientRect().height, 0);
    const width = frame.offsetWidth;
    const tallest = await commands.fit(prompt.id, Math.ceil(height) / width);
    if (tallest) document.body.style.setProperty("--room", `${tallest * width}px`);
  }

  async function appear(): Promise<void> {
    await fit();
    if (document.hidden) {
      await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
    }
    // The timer fires once the frame has been drawn.
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    paintedAt = Date.now();
    await commands.painted(prompt.id);
    guard.start(setup.arming_ms);
  }

  onMount(() => {
    void appear();
    const resized = new ResizeObserver(() => void fit());
    for (const part of [header, details, answers]) resized.observe(part);
    return () => resized.disconnect();
  });

  async function send(answer: Answer): Promise<void> {
    if (sending) return;
    sending = true;
    try {
      await commands.answer(prompt.id, answer);
    } catch (error) {
      problem = error as BackendError;
      sending = false;
    }
  }
</script>

<svelte:window
  onpointerdowncapture={() => guard.pointerDown()}
  onclickcapture={(event) => guard.click(event)}
  onkeydowncapture={(event) => guard.keyDown(event)}
  onfocus={() => guard.focus()}
  onblur={() => guard.blur()}
/>

<main
  bind:this={frame}
  class={setup.frame}
  aria-labelledby="title"
  data-request={prompt.id}
  data-armed={guard.armed}
  data-painted-at={paintedAt}
>
  <header bind:this={header}>
    <Header {prompt} {waiting} native={setup.frame === "native"} onclose={skip} />
  </header>
  <div class="scroller" bind:this={details}>
    <div class="details">
      <Notices {prompt} />
      <Subject {prompt} />
      {#if prompt.origin.claim}<Claim claim={prompt.origin.claim} />{/if}
      {#each prompt.scripts as script, index (index)}<Script {script} />{/each}
      <Parts {prompt} />
      {#if prompt.loss}<Loss loss={prompt.loss} />{/if}
    </div>
  </div>
  <footer>
    <div class="answers" bind:this={answers}>
      <Answers {prompt} {problem} painted={paintedAt !== undefined} bind:note={typedNote} {send} {skip} />
      <Hints {prompt} {shortcut} />
    </div>
  </footer>
</main>

<style>
  main {
    position: relative;
    display: flex;
    flex-direction: column;
    height: 100%;
    overflow: hidden;
    background: var(--surface);
  }
  main:not(.native)::after {
    content: "";
    position: absolute;
    inset: 0;
    border: 1px solid var(--border-strong);
    border-radius: inherit;
    pointer-events: none;
  }
  .rounded {
    border-radius: 14px;
  }
  /* So that the next request is noticed even when it looks like the last. */
  header,
  .details {
    animation: slide-in 180ms ease-out;
  }
  @keyframes slide-in {
    from {
      translate: 14px 0;
    }
  }
  /* It never gives way to the footer: the buttons would move as something unfolds below them. */
  .scroller {
    flex: none;
    max-height: max(110px, var(--room, 900px) - 340px);
    overflow: hidden auto;
  }
  .details {
    display: flex;
    flex-direction: column;
    gap: 12px;
    padding: 0 var(--gutter) 16px;
  }
  footer {
    flex: 1 1 auto;
    overflow-y: auto;
    background: var(--bg);
  }
  .answers {
    padding: 14px var(--gutter) 11px;
    border-top: 1px solid var(--border);
  }
</style>
