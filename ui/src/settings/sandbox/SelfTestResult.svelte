<script lang="ts">
  import type { SelfTest } from "../../generated/SelfTest";
  import Prose from "../../shared/Prose.svelte";
  import Notice from "../controls/Notice.svelte";
  import { sentence } from "../format";

  const { test }: { test: SelfTest } = $props();
</script>

{#if test.result === "passed"}
  <Notice tone="good" title="The sandbox works on this computer">
    <Prose text={`Forbidden reads, writes and connections were tried under ${test.backend}, and each was blocked. \`sayso self-test\` prints the whole report.`} />
  </Notice>
{:else}
  <Notice tone="bad" title="The sandbox cannot work here">
    <p><Prose text="{sentence(test.cause)} {sentence(test.fix)}" /></p>
    <p>While it is on, commands are refused rather than run unconfined.</p>
  </Notice>
{/if}
