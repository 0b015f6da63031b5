<!-- @component Edits a setting that is a list of words. -->
<script lang="ts">
  import { explainFlaw } from "../state/failure";
  import { type ListKey, stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import AddField from "./AddField.svelte";
  import Chip from "./Chip.svelte";
  import Chips from "./Chips.svelte";
  import ListBlock from "./ListBlock.svelte";
  import Problem from "./Problem.svelte";

  interface Props {
    setting: ListKey;
    title: string;
    hint: string;
    noun: string;
    placeholder: string;
  }

  const { setting, title, hint, noun, placeholder }: Props = $props();
  const items = $derived(stored.settings[setting]);
  const flaws = $derived(items.map((_, index) => explainFlaw(stored.flaw(setting, index))));

  async function add(item: string): Promise<void> {
    const undo = await stored.include(setting, item, true);
    stored.announce(`Added \`${items.at(-1)}\``, undo, undo ? [] : ["It is in the list already"]);
  }

  async function remove(item: string): Promise<void> {
    stored.announce(`Removed \`${item}\``, await stored.include(setting, item, false));
  }
</script>

<ListBlock {title} {hint}>
  {#if items.length > 0}
    <Chips label={title}>
      {#each items as item, index (index)}
        <Chip text={item} flawed={Boolean(flaws[index])} onremove={() => attempt(() => remove(item))} />
      {/each}
    </Chips>
  {/if}
  {#each flaws as flaw, index (index)}<Problem warning text={flaw} />{/each}
  <AddField action="Add {noun}" label="New {noun}" {placeholder} onadd={add} />
</ListBlock>
