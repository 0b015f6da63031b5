<!-- @component Checks a change to the rules as it is typed, and shows which past calls it would decide otherwise. -->
<script lang="ts">
  import type { Preview } from "../../generated/Preview";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Notice from "../controls/Notice.svelte";
  import Problem from "../controls/Problem.svelte";
  import { spelt } from "../hidden";
  import { explain } from "../state/failure";
  import { Remote } from "../state/remote.svelte";
  import ChangedCalls from "./ChangedCalls.svelte";
  import { brief } from "./wording";

  const MAX_NAMED = 5;

  const { edits }: { edits: RuleEdit[] } = $props();

  const overlap = new Remote(() => edits[0] && api.checkRule(edits[0]), "settings-changed");
  let preview = $state.raw<Preview>();
  let failure = $state<string>();

  $effect(() =>
    api.previewRules(
      edits,
      (found) => ([preview, failure] = [found, undefined]),
      (error) => ([preview, failure] = [undefined, explain(error)]),
    ),
  );
</script>

{#if overlap.error ?? failure}
  <Problem text={overlap.error ?? failure} />
{:else}
  {#if overlap.value?.overridden_by}
    <Notice tone="warning" title="This would have no effect">
      <Prose text="{spelt(brief(overlap.value.overridden_by))} comes later and matches all that it does." />
    </Notice>
  {/if}
  {#if overlap.value?.overrides.length}
    {const { overrides } = $derived(overlap.value)}
    <Notice tone="warning" title="This would override {overrides.length === 1 ? 'an earlier rule' : `${overrides.length} earlier rules`}">
      <Prose text="{spelt(overrides.slice(0, MAX_NAMED).map(brief).join(', '))}{overrides.length > MAX_NAMED ? ' and more' : ''} would never decide again." />
    </Notice>
  {/if}
  {#if preview}<ChangedCalls {preview} />{/if}
{/if}
