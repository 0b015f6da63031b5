<script lang="ts">
  import type { TeamView } from "../../generated/TeamView";
  import Badge from "../../shared/Badge.svelte";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Path from "../controls/Path.svelte";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { count, folderName } from "../format";
  import { explainFlaw } from "../state/failure";
  import type { Remote } from "../state/remote.svelte";
  import RuleLines from "./RuleLines.svelte";

  const MAX_FLAWS = 3;

  const { teams }: { teams: Remote<TeamView[]> } = $props();
  // A copy, so that what is accepted is what was on show, even if the file changes meanwhile.
  let open = $state.raw<TeamView>();

  const allows = (team: TeamView): number => team.rules.filter((rule) => rule.action === "allow").length;

  async function settle({ project, hash, reviewed }: TeamView): Promise<void> {
    await (reviewed ? api.withdrawTeamReview(project) : api.reviewTeamRules(project, hash)).finally(() => teams.reload());
  }
</script>

{#if teams.value?.length}
  <Section
    title="Team rules"
    note="From a project's `.sayso/rules.json`. Its Deny and Ask rules apply at once. Its Allow rules apply after you review them, and never override your own Deny or Ask."
  >
    {#each teams.value as team (team.project)}
      <div class="line padded">
        <div class="grow wrap">
          <strong><Verbatim text={folderName(team.project)} /></strong>
          <p class="muted"><Path path={team.project} />{#if !team.problem}&ensp;·&ensp;{count(team.rules.length, "rule")}{/if}</p>
          <Problem text={team.problem && `Nothing is allowed unasked here until this is corrected: ${team.problem}`} />
          {#each team.flaws.slice(0, MAX_FLAWS) as flaw (flaw.index)}<Problem warning text={explainFlaw(flaw)} />{/each}
        </div>
        {#if !team.problem}
          {const waits = $derived(!team.reviewed && allows(team) > 0)}
          <Badge tone={waits ? "ask" : "allow"}>{waits ? `${count(allows(team), "Allow rule")} to review` : "In force"}</Badge>
          <Button size="small" aria-label="Review the rules of {folderName(team.project)}" onclick={() => (open = team)}>Review</Button>
        {/if}
      </div>
    {/each}
  </Section>
{/if}

{#if open}
  {const team = $derived(open)}
  <Dialog
    wide
    title="Team rules"
    confirm={team.reviewed ? "Withdraw my review" : allows(team) > 0 ? "Trust these rules" : undefined}
    danger={team.reviewed}
    onconfirm={() => settle(team)}
    onclose={() => (open = undefined)}
  >
    <p class="muted wrap">In <Path path={team.project} />. If the file changes, its Allow rules stop applying until you review it again.</p>
    <RuleLines rules={team.rules} />
  </Dialog>
{/if}

<style>
  strong {
    font-weight: 500;
  }
</style>
