<!-- @component "Always allow": one click saves the rule that it shows, which can be edited first. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Clock from "@lucide/svelte/icons/clock";
  import Forever from "@lucide/svelte/icons/infinity";
  import { untrack } from "svelte";
  import type { Always } from "../generated/Always";
  import type { Answer } from "../generated/Answer";
  import type { Preview } from "../generated/Preview";
  import type { Prompt } from "../generated/Prompt";
  import type { PromptChoice } from "../generated/PromptChoice";
  import type { Scope } from "../generated/Scope";
  import type { BackendError } from "../shared/backend";
  import { preview as findPreview } from "./commands";
  import Effect from "./Effect.svelte";
  import Offer from "./Offer.svelte";
  import Problem from "./Problem.svelte";
  import { ruleChanges } from "./rules.svelte";
  import Rules from "./Rules.svelte";
  import Segmented from "./Segmented.svelte";

  interface Props {
    prompt: Prompt;
    /** The preview waits for this, so as not to delay the first paint. */
    painted: boolean;
    send: (answer: Answer) => void;
  }

  const label = ({ exact, words }: PromptChoice): string =>
    exact ? (words ? "Exactly this call" : "Only what it names") : "Pattern";

  const { prompt, painted, send }: Props = $props();
  const { id, choices, project, offers_hour } = untrack(() => prompt);
  const scopes: [Scope, string][] = [["everywhere", "All projects"]];
  if (project) scopes.unshift(["project", "This project"]);
  if (offers_hour) scopes.push(["hour", "One hour"]);

  let editing = $state(false);
  let choice = $state(0);
  let scope = $state<Scope>(project ? "project" : "everywhere");
  const drafts = $state(choices.map(({ rules }) => rules.map((rule) => ({ ...rule }))));
  let preview = $state.raw<Preview>();
  let problem = $state.raw<BackendError>();

  const exact = $derived(choices[choice]?.exact ?? false);
  const rules = $derived(drafts[choice] ?? []);
  const always: Always = $derived.by(() => {
    const edited = rules.some(({ pattern }, index) => pattern !== choices[choice]?.rules[index]?.pattern);
    return { choice, scope, patterns: edited ? rules.map(({ pattern }) => pattern) : undefined };
  });

  $effect(() => {
    if (!painted) return;
    void ruleChanges.count;
    let current = true;
    let ended = false;
    const show = (found?: Preview, error?: BackendError): void => {
      if (current) [preview, problem] = [found, error];
    };
    findPreview(id, always, (soFar) => ended || show(soFar))
      .then(show, (error: BackendError) => show(undefined, error))
      .then(() => (ended = true));
    return () => (current = false);
  });
</script>

<div class="always">
  <div class="bar">
    <Offer icon={scope === "hour" ? Clock : Forever} disabled={problem?.code === "pattern"} onclick={() => send({ kind: "always", ...always })}>
      <b>{scope === "hour" ? "Allow" : "Always allow"}</b>
      <Rules words={choices[choice]?.words} {rules} />
      {#if scope === "hour"}for an hour{:else}in {scope === "project" ? project?.name : "all projects"}{/if}
    </Offer>
    <button type="button" class="edit" aria-expanded={editing} onclick={() => (editing = !editing)}>
      Edit<ChevronDown size={14} />
    </button>
  </div>
  {#if editing}
    <div class="editor">
      {#each exact || choices[choice]?.words ? [] : rules.filter(({ words }) => !words) as rule, index (index)}
        <input
          name="pattern"
          aria-label="Pattern {rules.length > 1 ? index + 1 : ''}"
          aria-invalid={problem?.code === "pattern"}
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          bind:value={rule.pattern}
        />
      {/each}
      <div class="options">
        {#if choices.length > 1}
          <Segmented
            label="What to allow"
            options={choices.map((each, index) => [index, label(each)])}
            bind:value={choice}
          />
        {/if}
        {#if scopes.length > 1}<Segmented label="Where" options={scopes} bind:value={scope} />{/if}
      </div>
    </div>
  {/if}
  {#if problem && editing}<Problem {problem} />{/if}
  {#if preview}<Effect {preview} detailed={editing} />{/if}
</div>

<style>
  .always {
    margin-top: 10px;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .bar {
    display: flex;
  }
  .edit {
    display: flex;
    flex: none;
    align-items: center;
    gap: 3px;
    margin: 0;
    padding: 0 8px 0 11px;
    border: 0;
    border-left: 1px solid var(--border);
    border-radius: 0 7px 7px 0;
    background: none;
    color: var(--text-muted);
    font-size: var(--text-sm);
    outline-offset: -2px;
  }
  .edit:hover {
    background: var(--hover);
    color: var(--text);
  }
  .edit[aria-expanded="true"] {
    border-bottom-right-radius: 0;
  }
  .edit[aria-expanded="true"] :global(svg) {
    rotate: 180deg;
  }
  .editor {
    display: grid;
    gap: 8px;
    padding: 11px;
    border-top: 1px solid var(--border);
  }
  input {
    font-family: var(--font-mono);
    font-size: var(--text-sm);
  }
  .options {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 8px;
  }
</style>
