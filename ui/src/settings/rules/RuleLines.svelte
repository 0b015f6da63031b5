<script lang="ts">
  import type { Rule } from "../../generated/Rule";
  import { number } from "../format";
  import RuleLine from "./RuleLine.svelte";

  const AT_FIRST = 200;

  const { rules }: { rules: Rule[] } = $props();
  let all = $state(false);
</script>

<ul class="well stack">
  {#each all ? rules : rules.slice(0, AT_FIRST) as rule, index (index)}<RuleLine {rule} />{/each}
  {#if !all && rules.length > AT_FIRST}
    <li><button type="button" class="plain link" onclick={() => (all = true)}>Show all {number(rules.length)}</button></li>
  {/if}
</ul>

<style>
  ul {
    gap: 6px;
  }
</style>
