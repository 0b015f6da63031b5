<script lang="ts">
  import { untrack } from "svelte";
  import type { AgentStatus } from "../../generated/AgentStatus";
  import type { Wiring } from "../../generated/Wiring";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Notice from "../controls/Notice.svelte";
  import { sentence } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import FileDiff from "./FileDiff.svelte";

  const { status, connecting, onclose }: { status: AgentStatus; connecting: boolean; onclose: () => void } = $props();

  let removePrompt = $state(untrack(() => status.own_prompt?.removed ?? false));
  const agent = $derived(status.agent);
  const followed = $derived(stored.settings.follow_agent_modes.includes(agent));
  let follow = $state(untrack(() => followed));
  const wiring: Wiring = $derived(connecting ? { connect: removePrompt ? "remove" : "keep" } : "disconnect");
  const plan = new Remote(() => api.planWiring(agent, wiring));
  const word = $derived(connecting ? "Connect" : "Disconnect");

  async function apply(): Promise<void> {
    if (plan.value?.changes.length) await api.applyWiring(agent, wiring);
    const follows = connecting && follow;
    if (follows !== followed) await stored.include("follow_agent_modes", agent, follows);
  }
</script>

<Dialog
  wide
  title="{word} {status.name}"
  confirm={word}
  danger={!connecting}
  disabled={plan.busy || !plan.value || (plan.value.changes.length === 0 && follow === followed)}
  onconfirm={apply}
  {onclose}
>
  <p class="muted">
    {connecting
      ? "This is all that changes. Your other settings and hooks stay, and Disconnect takes it back."
      : "Its calls will no longer pass through Sayso, so your rules will not apply to it."}
  </p>
  {#if connecting}
    <label class="check"><input type="checkbox" bind:checked={follow} />Follow {status.name}'s mode</label>
    <p class="muted">
      If no rule or guard covers a call, {status.name} runs it or asks you, as it normally would. Deny
      rules, Ask rules, guards, Activity and Undo still work.
    </p>
  {/if}
  {#if connecting && status.own_prompt}
    <label class="check"><input type="checkbox" bind:checked={removePrompt} />Turn off {status.name}'s own prompt, so that only Sayso asks</label>
    <Notice tone={removePrompt ? "warning" : "info"} title="Before you turn it off"><Prose text={sentence(status.own_prompt.warning)} /></Notice>
  {/if}
  <Loaded from={plan}>
    {#snippet children({ changes, notes })}
      {#each changes as change (change.path)}<FileDiff {change} />{:else}<p role="status">None of its files needs to change.</p>{/each}
      {#each notes as note, index (index)}<p class="muted"><Prose text={sentence(note)} /></p>{/each}
    {/snippet}
  </Loaded>
</Dialog>
