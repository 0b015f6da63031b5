<script lang="ts">
  import type { Entry } from "../../generated/Entry";
  import type { Rule } from "../../generated/Rule";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Path from "../controls/Path.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { moment } from "../format";
  import Parts from "../rules/Parts.svelte";
  import RulesFromCall from "./RulesFromCall.svelte";
  import { DECIDERS, outcome } from "./wording";

  const { entry, onclose }: { entry: Entry; onclose: () => void } = $props();
  // One sheet opens only once the other has closed, so that the focus finds its way back to the list.
  let fetched: Rule[] | undefined;
  const offer = $derived(entry.request.tool.startsWith("blocked_") ? "Open it with a rule" : "Make a rule from this");
  let offered = $state.raw<Rule[]>();
</script>

{#if offered}
  <RulesFromCall {entry} {offered} {onclose} />
{:else}
  <Dialog
    wide
    title={moment(entry.time)}
    dismiss="Close"
    confirm={entry.decided_by === "undo" ? undefined : offer}
    onconfirm={async () => (fetched = await api.rulesFor(entry))}
    onclose={() => (fetched ? (offered = fetched) : onclose())}
  >
    <pre class="well wrap"><Verbatim text={entry.call} lines /></pre>
    {#if entry.claim}<p class="muted wrap">The agent says: <q><Verbatim text={entry.claim} /></q></p>{/if}
    {#if entry.abridged}<p class="muted">Secrets, file contents or very long text were left out of this record.</p>{/if}
    <dl class="wrap">
      <dt>Verdict</dt>
      <dd><VerdictBadge verdict={entry.verdict} label={outcome(entry)} /></dd>
      <dt>Decided by</dt>
      <dd>{DECIDERS[entry.decided_by]}</dd>
      {#if entry.note}<dt>Note</dt><dd><Verbatim text={entry.note} /></dd>{/if}
      {#if entry.machine}<dt>Machine</dt><dd>{entry.machine}</dd>{/if}
      {#if entry.agent}<dt>Agent</dt><dd><Verbatim text={entry.agent} /></dd>{/if}
      {#if entry.session}<dt>Session</dt><dd><Verbatim text={entry.session} /></dd>{/if}
      {#if entry.subagent}<dt>Subagent</dt><dd><Verbatim text={entry.subagent} /></dd>{/if}
      {#if entry.project}<dt>Project</dt><dd><Path path={entry.project} /></dd>{/if}
      {#if entry.branch}<dt>Branch</dt><dd><Verbatim text={entry.branch} /></dd>{/if}
      <dt>Folder</dt>
      <dd><Path path={entry.request.cwd} /></dd>
    </dl>
    <Parts parts={entry.parts} />
  </Dialog>
{/if}

<style>
  pre {
    white-space: pre-wrap;
  }
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 6px 20px;
  }
  dt {
    color: var(--text-muted);
  }
  dd {
    display: block;
  }
</style>
