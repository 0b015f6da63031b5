<!-- @component What a rule matches. A control changes its own field, and every other field stays as it came. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Rule } from "../../generated/Rule";
  import type { RuleKind } from "../../generated/RuleKind";
  import Prose from "../../shared/Prose.svelte";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import Select from "../controls/Select.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import { ACTIONS, argumentsOf, KINDS } from "./wording";

  const KIND_OPTIONS = Object.entries(KINDS).map(([kind, { name }]) => [kind as RuleKind, name] as const);

  interface Props {
    rule: Rule;
    /** Shows the fields that few rules need. */
    expanded?: boolean;
    hinted?: boolean;
    /** Follows the pattern on its line. */
    children?: Snippet;
  }

  let { rule = $bindable(), expanded = $bindable(true), hinted = true, children }: Props = $props();
  const { example, hint, exactly } = $derived(KINDS[rule.kind]);

  function set(fields: Partial<Rule>): void {
    rule = { ...rule, ...fields };
  }

  function dropArgument(index: number): void {
    set({ args: Object.fromEntries(Object.entries(rule.args ?? {}).toSpliced(index, 1)) });
  }
</script>

<div class="line">
  <Select aria-label="Action" options={ACTIONS} value={rule.action} onchange={(action) => set({ action })} />
  <Select aria-label="Kind" options={KIND_OPTIONS} value={rule.kind} onchange={(kind) => set({ kind })} />
  {#if rule.pattern.includes("\n")}
    <textarea class="grow mono" aria-label="Pattern" rows="4" spellcheck="false" bind:value={() => rule.pattern, (pattern) => set({ pattern })}></textarea>
  {:else}
    <TextInput class="grow" aria-label="Pattern" placeholder="A pattern, such as {example}" bind:value={() => rule.pattern, (pattern) => set({ pattern })} />
  {/if}
  {@render children?.()}
</div>
{#if hinted}
  <p class="line muted">
    <span class="grow"><Prose text={hint} /></span>
    {#if !expanded}<button type="button" class="plain link" onclick={() => (expanded = true)}>More options</button>{/if}
  </p>
{/if}
{#if expanded}
  {#if argumentsOf(rule).length > 0}
    <Chips label="Only with these arguments">
      {#each argumentsOf(rule) as text, index (text)}<Chip {text} onremove={() => dropArgument(index)} />{/each}
    </Chips>
  {/if}
  {#if exactly}
    <label class="check"><input type="checkbox" bind:checked={() => rule.exact ?? false, (exact) => set({ exact })} />{exactly}</label>
  {/if}
  {#if rule.action === "allow" && rule.kind === "command"}
    <label class="check"><input type="checkbox" bind:checked={() => rule.outside ?? false, (outside) => set({ outside })} />Run it outside the sandbox</label>
  {/if}
{/if}
