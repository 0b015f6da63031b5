<!-- @component A call in a list, with a line of facts under it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Prose from "../../shared/Prose.svelte";

  const MAX_CHARACTERS = 600;

  /** The backend has spelt out any hidden character in these. */
  const { call, facts, children }: { call: string; facts: (string | null | undefined)[]; children?: Snippet } = $props();
</script>

<li class="line">
  <div class="grow wrap">
    <code>{call.length > MAX_CHARACTERS ? `${call.slice(0, MAX_CHARACTERS)}…` : call}</code>
    <p class="muted"><Prose text={facts.filter(Boolean).join(" · ")} /></p>
  </div>
  {@render children?.()}
</li>

<style>
  li {
    padding: 9px 12px 9px 16px;
  }
</style>
