<script lang="ts">
  import ListChecks from "@lucide/svelte/icons/list-checks";
  import { tick } from "svelte";
  import type { Placed } from "../../generated/Placed";
  import type { Rule } from "../../generated/Rule";
  import type { RuleKind } from "../../generated/RuleKind";
  import * as api from "../api";
  import Empty from "../controls/Empty.svelte";
  import Page from "../controls/Page.svelte";
  import SearchField from "../controls/SearchField.svelte";
  import Section from "../controls/Section.svelte";
  import { painted } from "../paint";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { placed } from "./edits";
  import Guards from "./Guards.svelte";
  import NewRule from "./NewRule.svelte";
  import RuleDialog from "./RuleDialog.svelte";
  import RuleList from "./RuleList.svelte";
  import RuleRow from "./RuleRow.svelte";
  import Suggestions from "./Suggestions.svelte";
  import TeamRules from "./TeamRules.svelte";
  import Transfer from "./Transfer.svelte";
  import Workbench from "./Workbench.svelte";

  const BLOCKS: { title: string; kinds: RuleKind[] }[] = [
    { title: "Command rules", kinds: ["command"] },
    { title: "Tool rules", kinds: ["tool"] },
    { title: "Path rules", kinds: ["read", "write"] },
    { title: "Domain rules", kinds: ["domain"] },
  ];

  const hits = new Remote(api.ruleHits, "settings-changed", "activity-changed");
  const shadows = new Remote(api.ruleShadows, "settings-changed");
  const secrets = new Remote(api.ruleSecrets, "settings-changed");
  const teams = new Remote(api.teamRules, "focus", "settings-changed");
  const lists: (RuleList | null)[] = $state([]);
  let search = $state("");
  let editing = $state.raw<Placed>();

  const words = $derived(search.toLowerCase().split(/\s+/).filter(Boolean));
  const blocks = $derived(
    BLOCKS.map(({ title, kinds }) => ({
      title,
      items: placed(stored.settings.rules, (rule) => kinds.includes(rule.kind) && isFound(rule)),
    })),
  );

  function isFound({ action, kind, pattern, project = "", reason = "" }: Rule): boolean {
    return words.every((word) => `${action} ${kind} ${pattern} ${project} ${reason}`.toLowerCase().includes(word));
  }

  async function mark(index: number): Promise<HTMLElement | null | undefined> {
    await tick();
    return (await Promise.all(lists.map((list) => list?.reveal(index)))).find(Boolean);
  }

  async function reveal(index: number): Promise<void> {
    search = "";
    (await mark(index))?.focus();
  }

  function added(index: number): void {
    search = "";
    void mark(index);
  }

  // An edited rule gets a new row, so the button that the sheet would hand the focus back to is gone.
  async function edited(): Promise<void> {
    const index = editing?.index;
    editing = undefined;
    await tick();
    if (index !== undefined && document.activeElement === document.body) (await mark(index))?.focus();
  }
</script>

{#snippet searchField()}<div class="search"><SearchField label="Search rules" bind:value={search} /></div>{/snippet}

<Page title="Rules" lead="The last rule that matches wins. If a line has several commands, the strictest result decides.">
  {#snippet actions()}<Transfer />{/snippet}

  <Workbench teams={teams.value ?? []} onreveal={reveal} />
  <NewRule onadded={added} />

  {#each blocks as { title, items }, place (title)}
    {#if place === 0 || items.length > 0}
      <Section {title} actions={place === 0 && stored.settings.rules.length > 0 ? searchField : undefined}>
        {#if items.length > 0}
          <RuleList bind:this={lists[place]} label={title} {items} movable={words.length === 0}>
            {#snippet row(item)}
              <RuleRow
                {item}
                hits={hits.value?.[item.index]}
                shadow={shadows.value?.[item.index]}
                secret={secrets.value?.[item.index]}
                onedit={(chosen) => (editing = chosen)}
                onreveal={reveal}
              />
            {/snippet}
          </RuleList>
        {:else if words.length > 0}
          <p class="padded muted" role="status">No command rule matches this search.</p>
        {:else}
          <Empty icon={ListChecks} title="No command rules yet" text="Add one above, or choose Always allow in a popup and it will appear here." />
        {/if}
      </Section>
    {/if}
  {/each}

  {#await painted() then}
    <Suggestions />
    <TeamRules {teams} />
    <Guards />
  {/await}
</Page>

{#if editing}<RuleDialog item={editing} onclose={edited} />{/if}

<style>
  .search {
    width: 220px;
  }
</style>
