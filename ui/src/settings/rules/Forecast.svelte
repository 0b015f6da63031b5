<!-- @component Checks a change to the rules as it is typed, and shows which past calls it would decide otherwise. -->
<script lang="ts">
  import type { Preview } from "../../generated/Preview";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Notice from "../controls/Notice.svelte";
  import Problem from "../controls/Problem.svelte";
  import { sentence } from "../format";
  import { explain } from "../state/failure";
  import { Remote, whenever } from "../state/remote.svelte";
  import ChangedCalls from "./ChangedCalls.svelte";
  import { noteTitle } from "./wording";

  const { edit }: { edit: RuleEdit } = $props();

  const notes = new Remote(() => api.checkEdit(edit), "settings-changed", "focus");
  const kinds = $derived([...new Set(notes.value?.map(({ kind }) => kind))]);
  let preview = $state.raw<Preview>();
  let failure = $state<string>();
  let changes = $state(0);

  whenever("settings-changed", () => (changes += 1));
  whenever("focus", () => (changes += 1));

  $effect(() => {
    void changes;
    return api.previewRules(
      edit,
      (found) => ([preview, failure] = [found, undefined]),
      (error) => ([preview, failure] = [undefined, explain(error)]),
    );
  });
</script>

{#if notes.error ?? failure}
  <Problem text={notes.error ?? failure} />
{:else}
  {#each kinds as kind (kind)}
    <Notice tone={kind === "unchanged" || kind === "yields" ? "info" : "warning"} title={noteTitle(kind, edit)}>
      {#each notes.value?.filter((note) => note.kind === kind) ?? [] as { text }, index (index)}<p><Prose text={sentence(text)} /></p>{/each}
    </Notice>
  {/each}
  {#if preview}<ChangedCalls {preview} />{/if}
{/if}
