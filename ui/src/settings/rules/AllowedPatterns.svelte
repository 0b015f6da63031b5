<!-- @component The Allow rules of one kind, as a plain list. -->
<script lang="ts">
  import type { RuleEdit } from "../../generated/RuleEdit";
  import type { RuleKind } from "../../generated/RuleKind";
  import * as api from "../api";
  import AddField from "../controls/AddField.svelte";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import ListBlock from "../controls/ListBlock.svelte";
  import { number } from "../format";
  import { navigation } from "../state/navigation.svelte";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import { type Placed, placed, remove } from "./edits";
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
  const shadows = new Remote(api.ruleShadows, "settings-changed");
  let typed = $state("");

  // This view hides the Deny and Ask rules, so a pattern goes first, where it cannot override one.
  const adding = (pattern: string): RuleEdit => ({ op: "add", rule: { action: "allow", kind, pattern }, at: 0 });

  function note({ index, rule }: Placed): string {
    const later = stored.settings.rules[shadows.value?.[index] ?? -1];
    return later && later.action !== "allow" ? `overridden: ${ACTION_NAMES[later.action]}` : limits(rule);
  }
</script>

<ListBlock {title} {hint}>
  {#if allowed.length > 0}
    <Chips label={title}>
      {#each allowed.slice(0, MAX_SHOWN) as item (item.index)}
        <Chip text={item.rule.pattern} note={note(item)} onremove={() => attempt(() => remove(item))} />
      {/each}
    </Chips>
  {/if}
  {#if allowed.length > MAX_SHOWN}
    <button type="button" class="plain link" onclick={() => (navigation.page = "rules")}>
      {number(allowed.length - MAX_SHOWN)} more in Rules
    </button>
  {/if}
  <AddField action="Add {noun}" label="New {noun}" {placeholder} bind:value={typed} onadd={(pattern) => stored.editRules(adding(pattern))}>
    {#if typed.trim()}<Forecast edits={[adding(typed.trim())]} />{/if}
  </AddField>
</ListBlock>
