<!-- @component What `sayso doctor` says of one agent. What is wrong is always in sight. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Component } from "svelte";
  import type { AgentStatus } from "../../generated/AgentStatus";
  import Prose from "../../shared/Prose.svelte";
  import Disclosure from "../controls/Disclosure.svelte";
  import { count, sentence } from "../format";

  const { status, problemsOnly = false }: { status: AgentStatus; problemsOnly?: boolean } = $props();
  const failed = $derived(status.checks.filter((check) => !check.ok));
  const passed = $derived(status.checks.filter((check) => check.ok));
</script>

{#snippet finding(Icon: Component<{ size?: number }>, kind: string, words: (string | null)[])}
  <li class={kind}>
    <Icon size={14} />
    <span class="wrap">
      <span class="visually-hidden">{kind}:</span>
      <Prose text={words.flatMap((text) => (text ? [sentence(text)] : [])).join(" ")} />
    </span>
  </li>
{/snippet}

{#if failed.length > 0}
  <ul class="stack padded">
    {#each failed as { text, fix }, index (index)}{@render finding(TriangleAlert, "problem", [text, fix])}{/each}
  </ul>
{/if}
{#if !problemsOnly}
  <Disclosure>
    {#snippet summary()}
      <span class="muted">
        {#if passed.length > 0}{count(passed.length, "check")} passed ·{/if}
        {count(status.limits.length, "thing")} Sayso cannot see or do in {status.name}
      </span>
    {/snippet}
    <ul class="stack">
      {#each passed as { text }, index (index)}{@render finding(Check, "passed", [text])}{/each}
      {#each status.limits as text, index (index)}{@render finding(EyeOff, "limit", [text])}{/each}
    </ul>
  </Disclosure>
{/if}

<style>
  ul {
    gap: 6px;
  }
  li {
    display: flex;
    gap: 8px;
    font-size: var(--text-sm);
  }
  li > :global(svg) {
    margin-top: 2px;
    color: var(--text-muted);
  }
  .problem > :global(svg) {
    color: var(--deny);
  }
  .passed > :global(svg) {
    color: var(--allow);
  }
</style>
