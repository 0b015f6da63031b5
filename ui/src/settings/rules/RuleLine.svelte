<!-- @component A rule to read before accepting it, so nothing of it is cut short. -->
<script lang="ts">
  import type { Rule } from "../../generated/Rule";
  import VerdictBadge from "../../shared/VerdictBadge.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { KINDS, limits } from "./wording";

  const { rule }: { rule: Rule } = $props();
</script>

<li>
  <span><VerdictBadge verdict={rule.action} /></span>
  <span class="muted">{KINDS[rule.kind].name}</span>
  <span class="wrap">
    <code><Verbatim text={rule.pattern} /></code>
    <span class="muted"><Verbatim text={[limits(rule), rule.reason].filter(Boolean).join(" · ")} /></span>
  </span>
</li>

<style>
  li {
    display: grid;
    grid-template-columns: 66px 62px minmax(0, 1fr);
    align-items: baseline;
    gap: 8px;
  }
  li > :first-child {
    display: flex;
    align-self: start;
  }
  code {
    margin-right: 4px;
  }
</style>
