<script lang="ts">
  import type { TeamView } from "../../generated/TeamView";
  import Highlighted from "../../shared/Highlighted.svelte";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import * as api from "../api";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { folderName } from "../format";
  import ProjectSelect from "../projects/ProjectSelect.svelte";
  import { Remote } from "../state/remote.svelte";
  import Parts from "./Parts.svelte";

  const OUTCOMES = { allow: "Would run", ask: "Would ask", deny: "Would be refused" };

  const { teams, onreveal }: { teams: TeamView[]; onreveal: (index: number) => void } = $props();
  let command = $state("");
  let project = $state("");
  const explained = new Remote(
    () => (command.trim() ? api.explain(command, project || null, teams.map((team) => team.project)) : undefined),
    "settings-changed",
    "focus",
  );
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
      {const { decision, segments } = $derived(explained.value.explanation)}
      <div class="line result">
        <div class="grow"><Highlighted {segments} /></div>
        <span role="status"><VerdictBadge verdict={decision.verdict} label={OUTCOMES[decision.verdict]} /></span>
      </div>
      {#if decision.parts.length > 0}<Parts parts={decision.parts} {onreveal} />{/if}
      {#if explained.value.elsewhere.length > 0}
        <ul class="stack" aria-label="Projects whose own rules decide otherwise">
          {#each explained.value.elsewhere as other (other.project)}
            <li class="line result">
              <p class="grow muted">
                But in <button type="button" class="plain link" onclick={() => (project = other.project)}><Verbatim text={folderName(other.project)} /></button>,
                which has rules of its own
              </p>
              <span><VerdictBadge verdict={other.verdict} label={OUTCOMES[other.verdict]} /></span>
            </li>
          {/each}
        </ul>
      {/if}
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
