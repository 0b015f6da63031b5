<script lang="ts">
  import Highlighted from "../../shared/Highlighted.svelte";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import * as api from "../api";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import ProjectSelect from "../projects/ProjectSelect.svelte";
  import { Remote } from "../state/remote.svelte";
  import Parts from "./Parts.svelte";

  const OUTCOMES = { allow: "Would run", ask: "Would ask", deny: "Would be refused" };

  const { onreveal }: { onreveal: (index: number) => void } = $props();
  let command = $state("");
  let project = $state("");
  const explained = new Remote(() => (command.trim() ? api.explain(command, project || null) : undefined), "settings-changed");
</script>

<Section title="Try a command">
  <div class="stack padded">
    <div class="line">
      <textarea
        class="grow mono"
        aria-label="Command to try"
        placeholder="Type one to see what would happen. Nothing is run."
        rows={Math.min(6, command.split("\n").length)}
        spellcheck="false"
        autocapitalize="off"
        bind:value={command}
      ></textarea>
      <ProjectSelect label="Project to try it in" none="In any project" bind:value={project} />
    </div>
    <Problem text={explained.error} />
    {#if explained.value}
      {const { decision, segments } = $derived(explained.value)}
      <div class="line result">
        <div class="grow"><Highlighted {segments} /></div>
        <span role="status"><VerdictBadge verdict={decision.verdict} label={OUTCOMES[decision.verdict]} /></span>
      </div>
      {#if decision.parts.length > 0}<Parts parts={decision.parts} {onreveal} />{/if}
    {/if}
  </div>
</Section>

<style>
  .line {
    align-items: start;
  }
  .line > :global(select) {
    width: 150px;
  }
  textarea {
    padding-block: 5px;
    line-height: 18px;
    resize: none;
  }
  .result {
    padding: 2px 0 0 11px;
  }
  span {
    display: flex;
  }
</style>
