<script lang="ts">
  import BookOpen from "@lucide/svelte/icons/book-open";
  import type { Skill } from "../../generated/Skill";
  import Badge from "../../shared/Badge.svelte";
  import Chip from "../controls/Chip.svelte";
  import Chips from "../controls/Chips.svelte";
  import Path from "../controls/Path.svelte";
  import Problem from "../controls/Problem.svelte";
  import Tile from "../controls/Tile.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { sentence } from "../format";

  const { skill }: { skill: Skill } = $props();
  const { name, description, folder, policy, problem, warnings } = $derived(skill);
</script>

{#snippet tools(label: string, names: string[])}
  <div class="tools">
    <span class="muted">{label}</span>
    {#if names.length > 0}
      <Chips {label}>{#each names as text, index (index)}<Chip {text} />{/each}</Chips>
    {:else}
      <span class="muted">No tool at all</span>
    {/if}
  </div>
{/snippet}

<article class="padded">
  <Tile lit={policy !== null}><BookOpen size={17} /></Tile>
  <div class="stack grow">
    <div class="wrap">
      <div class="line">
        <h2 class="name grow"><Verbatim text={name} /></h2>
        {#if problem}<Badge tone="deny">Refuses every call</Badge>{:else if !policy}<Badge>No policy</Badge>{/if}
      </div>
      <p class="muted"><Path path={folder} /></p>
      {#if description}<p class="description"><Verbatim text={description.trim().replaceAll("\n", " ")} /></p>{/if}
    </div>
    {#if policy?.allowed}{@render tools("Only", policy.allowed)}{/if}
    {#if policy?.denied.length}{@render tools("Never", policy.denied)}{/if}
    <Problem text={problem} />
    {#each warnings as warning, index (index)}<Problem warning text={sentence(warning)} />{/each}
  </div>
</article>

<style>
  article {
    display: flex;
    gap: 8px;
  }
  .description {
    margin-top: 4px;
  }
  .tools {
    display: grid;
    grid-template-columns: 44px minmax(0, 1fr);
    align-items: baseline;
  }
</style>
