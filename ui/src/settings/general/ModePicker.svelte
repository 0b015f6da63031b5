<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import Eye from "@lucide/svelte/icons/eye";
  import Hammer from "@lucide/svelte/icons/hammer";
  import Zap from "@lucide/svelte/icons/zap";
  import type { Mode } from "../../generated/Mode";
  import Section from "../controls/Section.svelte";
  import { stored } from "../state/stored.svelte";

  const MODES = [
    { mode: "auto", name: "Auto", Icon: Zap, text: "Runs whatever no rule or guard stops." },
    { mode: "build", name: "Build", Icon: Hammer, text: "Asks before it changes or runs things." },
    { mode: "plan", name: "Plan", Icon: Eye, text: "Only reads, and lists what it would do." },
  ] as const;

  // Runs ahead of the saved mode, and falls back to it if the save fails.
  let chosen = $derived(stored.settings.mode);

  async function choose(mode: Mode): Promise<void> {
    await stored.set("mode", mode);
    chosen = stored.settings.mode;
  }
</script>

<Section title="Mode" bare>
  <div role="radiogroup" aria-label="Mode">
    {#each MODES as { mode, name, Icon, text } (mode)}
      <label class={{ chosen: mode === chosen }}>
        <input type="radio" name="mode" value={mode} bind:group={chosen} onchange={() => choose(mode)} />
        <span class="head"><Icon size={16} /><strong>{name}</strong>{#if mode === chosen}<CircleCheck size={16} />{/if}</span>
        <span class="muted">{text}</span>
      </label>
    {/each}
  </div>
</Section>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(120px, 1fr));
    gap: 10px;
  }
  label {
    position: relative;
    display: grid;
    align-content: start;
    gap: 5px;
    padding: 13px 14px;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--surface);
    box-shadow: var(--shadow-sm);
  }
  label:hover {
    border-color: var(--border-strong);
  }
  label.chosen {
    border-color: var(--accent);
    box-shadow: 0 0 0 1px var(--accent);
  }
  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    border-radius: inherit;
    outline-offset: 4px;
    appearance: none;
  }
  .head {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .chosen .head {
    color: var(--accent-text);
  }
  strong {
    flex: 1;
    font-size: 14px;
    font-weight: 600;
  }
</style>
