<script lang="ts">
  import Prose from "../../shared/Prose.svelte";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import * as api from "../api";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import Disclosure from "../controls/Disclosure.svelte";
  import Section from "../controls/Section.svelte";
  import { Remote } from "../state/remote.svelte";

  const guards = new Remote(api.guards);
</script>

{#if guards.value?.length}
  <Section
    title="Built-in guards"
    note="These checks apply in every mode. To override one that asks, name the exact thing in an Allow rule: `git reset --hard *` works, but `git *` does not. Nothing overrides one that denies."
  >
    {#each guards.value as { id, verdict, title, examples } (id)}
      <Disclosure>
        {#snippet summary()}<span class="grow"><Prose text={title} /></span><VerdictBadge {verdict} />{/snippet}
        <Chips label="Examples">{#each examples as text (text)}<Chip {text} />{/each}</Chips>
      </Disclosure>
    {/each}
  </Section>
{/if}
