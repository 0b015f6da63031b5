<!-- @component The Allow rules of one kind, as a plain list. -->
<script lang="ts">
  import type { Placed } from "../../generated/Placed";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import type { RuleKind } from "../../generated/RuleKind";
  import * as api from "../api";
  import AddField from "../controls/AddField.svelte";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import ListBlock from "../controls/ListBlock.svelte";
  import Problem from "../controls/Problem.svelte";
  import { number } from "../format";
  import { explainFlaw } from "../state/failure";
  import { navigation } from "../state/navigation.svelte";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import { placed, save } from "./edits";
  import Forecast from "./Forecast.svelte";
  import { ACTION_NAMES, limits } from "./wording";

  const MAX_SHOWN = 40;

  interface Props {
    kind: RuleKind;
    title: string;
    hint: string;
    noun: string;
    placeholder: string;
  }

  const { kind, title, hint, noun, placeholder }: Props = $props();
  const allowed = $derived(placed(stored.settings.rules, (rule) => rule.action === "allow" && rule.kind === kind));
  const shown = $derived(allowed.slice(0, MAX_SHOWN).map((item) => ({ item, flaw: explainFlaw(stored.flaw("rules", item.index)) })));
  const shadows = new Remote(api.ruleShadows, "settings-changed");
  let typed = $state("");

  // This view hides the Deny and Ask rules, so a pattern goes first, where it cannot override one.
  const adding = (pattern: string): RuleEdit => ({ op: "add_first", rule: { action: "allow", kind, pattern } });

  function note({ index, rule }: Placed): string {
    const later = stored.settings.rules[shadows.value?.[index] ?? -1];
    return later && later.action !== "allow" ? `overridden: ${ACTION_NAMES[later.action]}` : limits(rule);
  }
</script>

<ListBlock {title} {hint}>
  {#if allowed.length > 0}
    <Chips label={title}>
      {#each shown as { item, flaw } (item.index)}
        <Chip text={item.rule.pattern} note={note(item)} flawed={Boolean(flaw)} onremove={() => attempt(() => save({ op: "delete", ...item }))} />
      {/each}
    </Chips>
  {/if}
  {#each shown as { item, flaw } (item.index)}<Problem warning text={flaw} />{/each}
  {#if allowed.length > MAX_SHOWN}
    <button type="button" class="plain link" onclick={() => (navigation.page = "rules")}>
      {number(allowed.length - MAX_SHOWN)} more in Rules
    </button>
  {/if}
  <AddField action="Add {noun}" label="New {noun}" {placeholder} bind:value={typed} onadd={(pattern) => save(adding(pattern))}>
    {#if typed.trim()}<Forecast edit={adding(typed.trim())} />{/if}
  </AddField>
</ListBlock>
