<!-- @component One of a call's files. It unfolds to show what the call did to it. -->
<script lang="ts">
  import type { UndoFile } from "../../generated/UndoFile";
  import Badge from "../../shared/Badge.svelte";
  import Disclosure from "../controls/Disclosure.svelte";
  import { sentence } from "../format";
  import UndoDiff from "./UndoDiff.svelte";

  const STATES = {
    restores: undefined,
    already_back: ["Already back", "allow"],
    changed_later: ["Changed later", "ask"],
    stuck: ["Cannot come back", "deny"],
  } as const;

  interface Props {
    machine?: string;
    id: number;
    place: number;
    file: UndoFile;
    force: boolean;
    opened: boolean;
  }

  const { machine, id, place, file, force, opened }: Props = $props();
  const badge = $derived(force && file.state === "changed_later" ? undefined : STATES[file.state]);
</script>

<li>
  <Disclosure open={opened}>
    {#snippet summary()}
      <span class="grow wrap">
        <code>{file.path}</code>
        {#if file.state === "stuck" && file.note}<span class="note muted">{sentence(file.note)}</span>{/if}
      </span>
      {#if badge}<Badge tone={badge[1]}>{badge[0]}</Badge>{/if}
      <span class="muted">{file.was_deleted ? "Deleted" : "Changed"}</span>
    {/snippet}
    {#if file.path.endsWith("/")}<p class="muted">A folder with no files in it.</p>{:else}<UndoDiff {machine} {id} {place} />{/if}
  </Disclosure>
</li>

<style>
  .note {
    display: block;
  }
</style>
