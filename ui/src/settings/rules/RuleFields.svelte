<script lang="ts">
  import type { Snippet } from "svelte";
  import type { RuleKind } from "../../generated/RuleKind";
  import Prose from "../../shared/Prose.svelte";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import Select from "../controls/Select.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import ProjectSelect from "../projects/ProjectSelect.svelte";
  import { canBeExact, type Draft } from "./draft";
  import { ACTIONS, argumentsOf, KINDS } from "./wording";

  const KIND_OPTIONS = Object.entries(KINDS).map(([kind, { name }]) => [kind as RuleKind, name] as const);

  interface Props {
    draft: Draft;
    /** Shows the fields that few rules need from the start. */
    expanded?: boolean;
    /** Follows the pattern on its line. */
    children?: Snippet;
  }

  let { draft = $bindable(), expanded = $bindable(false), children }: Props = $props();

  function dropArgument(index: number): void {
    draft.args = Object.fromEntries(Object.entries(draft.args).toSpliced(index, 1));
  }
</script>

<div class="line">
  <Select aria-label="Action" options={ACTIONS} value={draft.action} onchange={(action) => (draft.action = action)} />
  <Select aria-label="Kind" options={KIND_OPTIONS} value={draft.kind} onchange={(kind) => (draft.kind = kind)} />
  {#if draft.pattern.includes("\n")}
    <textarea class="grow mono" aria-label="Pattern" rows="4" spellcheck="false" bind:value={draft.pattern}></textarea>
  {:else}
    <TextInput class="grow" aria-label="Pattern" placeholder="A pattern, such as {KINDS[draft.kind].example}" bind:value={draft.pattern} />
  {/if}
  {@render children?.()}
</div>
<p class="line muted">
  <span class="grow"><Prose text={KINDS[draft.kind].hint} /></span>
  {#if !expanded}<button type="button" class="plain link" onclick={() => (expanded = true)}>More options</button>{/if}
</p>
{#if expanded}
  <div class="line">
    <label class="field grow">
      <span>Holds in</span>
      <ProjectSelect none="All projects" bind:value={draft.project} />
    </label>
    <label class="field grow">
      <span>Reason, told to the agent</span>
      <input placeholder="Optional" bind:value={draft.reason} />
    </label>
  </div>
  {#if canBeExact(draft.kind)}
    <label class="check"><input type="checkbox" bind:checked={draft.exact} />Match exactly this, and nothing longer</label>
  {/if}
  {#if draft.kind === "tool" && argumentsOf(draft).length > 0}
    <Chips label="Only with these arguments">
      {#each argumentsOf(draft) as text, index (text)}<Chip {text} onremove={() => dropArgument(index)} />{/each}
    </Chips>
  {/if}
{/if}
