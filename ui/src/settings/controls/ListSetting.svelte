<!-- @component Edits a setting that is a list of words. -->
<script lang="ts">
  import { type ListKey, stored } from "../state/stored.svelte";
  import { attempt, toast } from "../state/toast.svelte";
  import AddField from "./AddField.svelte";
  import Chip from "./Chip.svelte";
  import Chips from "./Chips.svelte";
  import ListBlock from "./ListBlock.svelte";

  interface Props {
    setting: ListKey;
    title: string;
    hint: string;
    noun: string;
    placeholder: string;
  }

  const { setting, title, hint, noun, placeholder }: Props = $props();
  const items = $derived(stored.settings[setting]);

  async function remove(item: string): Promise<void> {
    await stored.include(setting, item, false);
    toast.say(`Removed \`${item}\``, () => stored.include(setting, item, true));
  }
</script>

<ListBlock {title} {hint}>
  {#if items.length > 0}
    <Chips label={title}>
      {#each items as item, index (index)}<Chip text={item} onremove={() => attempt(() => remove(item))} />{/each}
    </Chips>
  {/if}
  <AddField action="Add {noun}" label="New {noun}" {placeholder} onadd={(item) => stored.include(setting, item, true)} />
</ListBlock>
