<!-- @component What a choice allows, as the middle of a sentence. -->
<script lang="ts">
  import type { PromptRule } from "../generated/PromptRule";

  const VERBS = { command: "", tool: "", domain: "", read: "reading", write: "any change to" };

  const { words, rules }: { words: string | null | undefined; rules: PromptRule[] } = $props();
  const joint = (index: number): string => (index === 0 ? "" : index < rules.length - 1 ? ", " : " and ");
</script>

{#if words}
  <b>{words}</b>
{:else}
  {#each rules as { kind, pattern, words: instead }, index (index)}
    {joint(index)}{#if instead}{instead}{:else}{VERBS[kind]} <code>{pattern}</code>{/if}
  {/each}
{/if}
{#if rules.some(({ outside }) => outside)}outside the sandbox{/if}

<style>
  code {
    padding: 1px 5px;
    border-radius: var(--radius-sm);
    background: var(--accent-soft);
    color: var(--accent-text);
    font-weight: 500;
    -webkit-user-select: none;
    user-select: none;
  }
</style>
