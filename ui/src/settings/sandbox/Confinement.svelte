<script lang="ts">
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import Lock from "@lucide/svelte/icons/lock";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import Disclosure from "../controls/Disclosure.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Section from "../controls/Section.svelte";
  import { count } from "../format";
  import ProjectSelect from "../projects/ProjectSelect.svelte";
  import { Remote } from "../state/remote.svelte";

  const LEVELS = [
    { key: "writable", title: "Can change", Icon: Pencil },
    { key: "read_only", title: "Can only read", Icon: Lock },
    { key: "hidden", title: "Cannot see", Icon: EyeOff },
  ] as const;

  let project = $state("");
  const description = new Remote(() => api.describeSandbox(project || null), "settings-changed");
</script>

<Section title="What a sandboxed command can do">
  {#snippet actions()}<ProjectSelect label="Project to describe" none="In any project" bind:value={project} />{/snippet}
  <Loaded from={description}>
    {#snippet children(confined)}
      {#each LEVELS as { key, title, Icon } (key)}
        <div class="level">
          <h3 class="name"><Icon size={15} />{title}</h3>
          <div class="groups">
            {#each confined[key] as { what, paths } (what)}
              {#if paths.length > 0}
                <Disclosure>
                  {#snippet summary()}<span class="grow"><Prose text={what} /></span><span class="muted">{count(paths.length, "path")}</span>{/snippet}
                  <Chips label={what}>{#each paths as text, index (index)}<Chip {text} />{/each}</Chips>
                </Disclosure>
              {:else}
                <p><Prose text={what} /></p>
              {/if}
            {/each}
          </div>
        </div>
      {/each}
    {/snippet}
  </Loaded>
</Section>

<style>
  .level {
    display: flex;
    flex-wrap: wrap;
    align-items: start;
    padding: 8px 0;
  }
  h3 {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 150px;
    padding: 5px 0 5px 16px;
  }
  h3 > :global(svg) {
    color: var(--accent-text);
  }
  .groups {
    flex: 1 1 300px;
    min-width: 0;
  }
  .groups :global(summary) {
    padding-block: 5px;
  }
  p {
    padding: 5px 16px 5px 34px;
  }
</style>
