<!-- @component What to know before reading the call: that it leaves a sandbox, that words are hidden, and how a model rated it. -->
<script lang="ts">
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import ShieldOff from "@lucide/svelte/icons/shield-off";
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import type { Prompt } from "../generated/Prompt";
  import Notice from "./Notice.svelte";

  const LEAVING = {
    leaves_sayso: "Asks to run outside the sandbox",
    leaves_agents: "Asks to run outside the agent’s own sandbox",
  };
  const TONES = { safe: "neutral", risky: "ask", dangerous: "deny" } as const;

  const { prompt }: { prompt: Prompt } = $props();
  const { sandbox, classification, classifier_problem } = $derived(prompt);
</script>

{#if sandbox === "needs_outside"}
  <Notice tone="ask" icon={ShieldOff} title="Will run outside the sandbox">
    Anything else in the line stays in the sandbox.
  </Notice>
{:else if sandbox && sandbox !== "confined"}
  <Notice tone="deny" icon={ShieldOff} title={LEAVING[sandbox]}>
    Outside the sandbox it can reach your files, your credentials and the network.
  </Notice>
{/if}
{#if prompt.hides_words}
  <Notice tone="ask" icon={EyeOff} title="Some words are hidden">
    The keyring is locked or not answering, so Sayso cannot tell which words are this project’s secrets.
  </Notice>
{/if}
{#if classification}
  {const { label, reason } = $derived(classification)}
  <Notice tone={TONES[label]} icon={Sparkles} title="The classifier says {label.toUpperCase()}">{reason}</Notice>
{:else if classifier_problem}
  <Notice tone="neutral" icon={Sparkles} title="The classifier gave no label">{classifier_problem}</Notice>
{/if}
