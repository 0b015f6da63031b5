<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Button from "../../shared/Button.svelte";
  import Logo from "../../shared/Logo.svelte";
  import Section from "../controls/Section.svelte";
  import LoginSwitch from "../general/LoginSwitch.svelte";
  import Presets from "../general/Presets.svelte";
  import SandboxGains from "../sandbox/SandboxGains.svelte";
  import SandboxSwitch from "../sandbox/SandboxSwitch.svelte";
  import { stored } from "../state/stored.svelte";
  import FoundAgents from "./FoundAgents.svelte";
  import Trial from "./Trial.svelte";

  const STEPS = [
    { name: "Agents", title: "Welcome to Sayso", lead: "One set of rules and one popup for all your coding agents. Start by connecting the ones you use." },
    { name: "Presets", title: "What may run unasked?", lead: "Agents can already read the project. Each switch below allows one more kind of work, and saves you many popups." },
    { name: "Sandbox", title: "Turn on the sandbox", lead: "We recommend it. It cuts popups from about 18 in 100 commands to about 2, and limits what a script can do." },
    { name: "Try it", title: "See it ask", lead: "This is what happens when an agent needs your say-so." },
  ] as const;

  let step = $state(0);
  let heading = $state<HTMLElement>();
  const last = $derived(step === STEPS.length - 1);

  function go(to: number): void {
    step = to;
    heading?.focus();
  }

  const finish = (): Promise<void> => stored.set("first_run_done", true);
</script>

<div class="setup">
  <main>
    <header>
      <Logo size={84} />
      <h1 bind:this={heading} tabindex="-1">{STEPS[step]?.title}</h1>
      <p>{STEPS[step]?.lead}</p>
    </header>
    <Section>
      {#if step === 0}<FoundAgents />{:else if step === 1}<Presets />{:else if step === 2}<SandboxSwitch /><SandboxGains />{:else}<Trial />{/if}
    </Section>
    {#if last}<Section><LoginSwitch /></Section>{/if}
  </main>
  <footer>
    <div>{#if !last}<Button variant="ghost" onclick={finish}>Skip setup</Button>{/if}</div>
    <ol aria-label="Steps">
      {#each STEPS as { name }, index (name)}
        <li class={{ done: index < step }} aria-current={index === step ? "step" : undefined}>
          <i>{#if index < step}<Check size={11} strokeWidth={3.5} />{:else}{index + 1}{/if}</i><span>{name}</span>
        </li>
      {/each}
    </ol>
    <div class="line">
      {#if step > 0}<Button size="large" onclick={() => go(step - 1)}>Back</Button>{/if}
      <Button size="large" variant="primary" onclick={() => (last ? finish() : go(step + 1))}>{last ? "Finish" : "Continue"}</Button>
    </div>
  </footer>
</div>

<style>
  .setup {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  main {
    position: relative;
    flex: 1;
    padding: max(24px, 50vh - 280px) max(16px, 50% - 300px) 24px;
    background: radial-gradient(620px 300px at 50% 0, var(--accent-soft), transparent) no-repeat local;
    overflow-y: auto;
  }
  header {
    display: grid;
    justify-items: center;
    gap: 6px;
    margin-bottom: 20px;
    text-align: center;
  }
  h1 {
    outline: none;
    font-size: 28px;
    font-weight: 700;
    letter-spacing: -0.025em;
  }
  p {
    max-width: 440px;
    min-height: 2lh;
    color: var(--text-muted);
    font-size: 14px;
  }
  footer {
    display: grid;
    grid-template-columns: 1fr auto 1fr;
    align-items: center;
    padding: 14px 20px;
    border-top: 1px solid var(--border);
    background: var(--bg-sidebar);
  }
  .line {
    justify-content: end;
  }
  ol {
    display: flex;
    gap: 20px;
  }
  li {
    display: flex;
    align-items: center;
    gap: 6px;
    color: var(--text-muted);
    font-size: var(--text-sm);
    font-weight: 500;
  }
  i {
    display: grid;
    place-items: center;
    width: 20px;
    height: 20px;
    border-radius: 50%;
    box-shadow: inset 0 0 0 1px var(--border-strong);
    font-size: var(--text-xs);
    font-style: normal;
    font-weight: 600;
  }
  .done > i {
    box-shadow: inset 0 0 0 1px var(--accent-text);
    color: var(--accent-text);
  }
  [aria-current] {
    color: var(--text);
  }
  [aria-current] > i {
    background: var(--accent);
    box-shadow: none;
    color: var(--on-accent);
  }
  @media (width < 720px) {
    main {
      padding-top: 8px;
    }
    ol {
      gap: 6px;
    }
    li > span {
      display: none;
    }
  }
</style>
