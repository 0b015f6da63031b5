<script lang="ts">
  import Lightbulb from "@lucide/svelte/icons/lightbulb";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import type { Suggestion } from "../../generated/Suggestion";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Section from "../controls/Section.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { count } from "../format";
  import { Remote } from "../state/remote.svelte";
  import { save } from "./edits";
  import Forecast from "./Forecast.svelte";
  import RuleLines from "./RuleLines.svelte";

  const MAX_SHOWN = 3;

  const suggestions = new Remote(api.suggestions, "settings-changed", "activity-changed");
  let open = $state.raw<Suggestion>();

  const patterns = ({ rules }: Suggestion): string => rules.map(({ pattern }) => pattern).join(", ");
</script>

{#if suggestions.value?.length}
  <Section title="Suggestions">
    {#each suggestions.value.slice(0, MAX_SHOWN) as suggestion, index (index)}
      <div class="line">
        <Lightbulb size={15} />
        <p class="grow wrap">
          You allowed <code><Verbatim text={patterns(suggestion)} /></code>
          {count(suggestion.times, "time")}. Always allow it?
        </p>
        <Button size="small" aria-label="Always allow {patterns(suggestion)}" onclick={() => (open = suggestion)}>Always allow…</Button>
      </div>
    {/each}
  </Section>
{/if}

{#if open}
  {const edit: RuleEdit = $derived({ op: "remember", rules: open.rules, request: open.request })}
  <Dialog
    wide
    title="Always allow this?"
    confirm="Save rule"
    onconfirm={() => save(edit)}
    onclose={() => (open = undefined)}
  >
    <RuleLines rules={open.rules} />
    <Forecast {edit} />
  </Dialog>
{/if}

<style>
  div {
    padding: 8px 12px 8px 16px;
  }
  div > :global(svg) {
    color: var(--accent-text);
  }
  code {
    padding: 1px 4px;
    border-radius: 4px;
    background: var(--hover);
  }
</style>
