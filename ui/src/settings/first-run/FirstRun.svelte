<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import Logo from "../../shared/Logo.svelte";
  import Section from "../controls/Section.svelte";
  import LoginSwitch from "../general/LoginSwitch.svelte";
  import Presets from "../general/Presets.svelte";
  import SandboxSwitch from "../sandbox/SandboxSwitch.svelte";
  import { stored } from "../state/stored.svelte";
  import FoundAgents from "./FoundAgents.svelte";
  import Trial from "./Trial.svelte";

  const STEPS = [
    { title: "Welcome to Sayso", lead: "One set of rules and one popup for all your coding agents. Start by connecting the ones you use." },
    { title: "What may run unasked?", lead: "Reading the project already does. Each of these saves many popups, and lets more through." },
    { title: "Keep it safe, and ready", lead: "Both are optional, and you can change them later in General." },
    { title: "See it ask", lead: "This is what happens when an agent needs your say-so." },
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
      {#if step === 0}<FoundAgents />{:else if step === 1}<Presets />{:else if step === 2}<SandboxSwitch /><LoginSwitch />{:else}<Trial />{/if}
    </Section>
  </main>
  <footer>
    <div>{#if !last}<Button variant="ghost" onclick={finish}>Skip setup</Button>{/if}</div>
    <div class="dots" role="img" aria-label="Step {step + 1} of {STEPS.length}">
      {#each STEPS.keys() as index (index)}<i class={{ current: index === step }}></i>{/each}
    </div>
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
    padding: 6vh max(16px, 50% - 300px) 24px;
    overflow-y: auto;
  }
  header {
    display: grid;
    justify-items: center;
    gap: 6px;
    margin-bottom: 26px;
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
  .dots {
    display: flex;
    gap: 6px;
  }
  i {
    width: 7px;
    height: 7px;
    border-radius: 4px;
    background: var(--border-strong);
    transition: width 160ms;
  }
  .current {
    width: 22px;
    background: var(--accent);
  }
</style>
