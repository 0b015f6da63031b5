<!-- @component The other machines whose agents ask in this popup. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import Server from "@lucide/svelte/icons/server";
  import Badge from "../../shared/Badge.svelte";
  import Button from "../../shared/Button.svelte";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Problem from "../controls/Problem.svelte";
  import Section from "../controls/Section.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import Tile from "../controls/Tile.svelte";
  import { sentence } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { Task } from "../state/task.svelte";
  import { attempt } from "../state/toast.svelte";

  const STATES = {
    idle: { tone: "neutral", word: "Not linked" },
    connecting: { tone: "neutral", word: "Connecting" },
    linked: { tone: "allow", word: "Linked" },
    down: { tone: "deny", word: "Not linked" },
  } as const;

  const machines = new Remote(api.remotes, "gate-changed", "focus");
  const adding = new Task();
  let name = $state("");
  let command = $state("");

  function add(event: SubmitEvent): void {
    event.preventDefault();
    void adding.run(async () => {
      await api.addRemote(name, command);
      [name, command] = ["", ""];
    });
  }
</script>

<Section title="Other machines" note="Agents on a server or in a container ask in this popup too. Install `sayso` there, and run `sayso connect` for each agent.">
  {#each machines.value ?? [] as { name, command, state, problem, account, warning } (name)}
    <div class="line padded" role="group" aria-label={name}>
      <Tile lit={state === "linked"}><Server size={16} /></Tile>
      <div class="grow wrap">
        <div class="line"><h3 class="name">{name}</h3><Badge tone={STATES[state].tone}>{STATES[state].word}</Badge></div>
        {#if problem}
          <Problem text={problem.message} />
          <p class="muted"><Prose text={sentence(problem.help)} /></p>
        {:else}
          <p class="muted mono">{command}</p>
        {/if}
        {#if account}<p class="muted">As {account.user} ({account.home})</p>{/if}
        {#if warning}
          <Problem warning text={warning.message} />
          <p class="muted"><Prose text={sentence(warning.help)} /></p>
        {/if}
      </div>
      {#if state === "down" || state === "idle"}
        <Button size="small" aria-label="Try again with {name}" onclick={() => attempt(api.retryRemotes)}>Try again</Button>
      {/if}
      <Button size="small" aria-label="Remove {name}" data-once onclick={() => attempt(() => api.removeRemote(name))}>Remove</Button>
    </div>
  {/each}
  <div class="stack padded">
    <form class="line" onsubmit={add}>
      <TextInput class="grow" aria-label="Machine's name" placeholder="SSH host, such as build" bind:value={name} />
      <TextInput class="grow" aria-label="Command in place of ssh" placeholder="Optional: docker exec -i -u node web" bind:value={command} />
      <Button type="submit" icon={Plus} aria-label="Add machine" disabled={!name.trim()}>Add</Button>
    </form>
    <Problem text={adding.error ?? machines.error} />
  </div>
</Section>
