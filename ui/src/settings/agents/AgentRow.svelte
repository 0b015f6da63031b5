<script lang="ts">
  import type { AgentStatus } from "../../generated/AgentStatus";
  import Badge from "../../shared/Badge.svelte";
  import Button from "../../shared/Button.svelte";
  import Tile from "../controls/Tile.svelte";
  import { ago } from "../format";
  import ConnectDialog from "./ConnectDialog.svelte";
  import ImportDialog from "./ImportDialog.svelte";

  const HEALTH = {
    absent: { tone: "neutral", word: "Not installed" },
    disconnected: { tone: "ask", word: "Not connected" },
    broken: { tone: "deny", word: "Needs attention" },
    live: { tone: "allow", word: "Connected" },
  } as const;
  const INITIALS = { claude: "Cl", codex: "Cx", gemini: "Ge", copilot: "Co", opencode: "oc", pi: "pi", qwen: "Qw", kilo: "Ki", droid: "Dr" };

  const { status, project, onchange }: { status: AgentStatus; project: string | null; onchange: () => void } = $props();
  const { agent, name, health, connected, last_call } = $derived(status);
  let sheet = $state<"connect" | "disconnect" | "import">();

  const detail = $derived.by(() => {
    if (health === "absent") return "Not found on this computer.";
    if (!connected) return "Its calls do not pass through Sayso.";
    if (health === "broken" && last_call === null) return "No call seen yet.";
    return last_call === null ? "No call seen yet. Restart it to load the hook." : `Last call ${ago(last_call * 1000)}`;
  });

  function close(): void {
    sheet = undefined;
    onchange();
  }
</script>

<div class="line padded" role="group" aria-label={name}>
  <Tile lit={health !== "absent"}>{INITIALS[agent]}</Tile>
  <div class="grow">
    <div class="line"><h2 class="name">{name}</h2><Badge tone={HEALTH[health].tone}>{HEALTH[health].word}</Badge></div>
    <p class="muted">{detail}</p>
  </div>
  {#if health !== "absent"}
    <Button size="small" aria-label="Import rules from {name}" onclick={() => (sheet = "import")}>Import rules</Button>
  {/if}
  {#if connected || status.own_prompt?.removed}
    {#if health === "live"}
      <Button size="small" aria-label="Options for {name}" onclick={() => (sheet = "connect")}>Options</Button>
    {/if}
    <Button size="small" aria-label="Disconnect {name}" onclick={() => (sheet = "disconnect")}>Disconnect</Button>
  {/if}
  {#if health !== "live"}
    {const word = $derived(connected ? "Reconnect" : "Connect")}
    <Button size="small" variant={health === "absent" ? "default" : "primary"} aria-label="{word} {name}" onclick={() => (sheet = "connect")}>{word}</Button>
  {/if}
</div>

{#if sheet === "import"}
  <ImportDialog {agent} {name} {project} onclose={close} />
{:else if sheet}
  <ConnectDialog {status} connecting={sheet === "connect"} onclose={close} />
{/if}
