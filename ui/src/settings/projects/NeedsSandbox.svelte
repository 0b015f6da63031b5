<!-- @component Shown beside a secret that is about to be bound, while nothing could swap its stand-in. -->
<script lang="ts">
  import Notice from "../controls/Notice.svelte";
  import { stored } from "../state/stored.svelte";
</script>

{#if !stored.settings.sandbox.enabled}
  <Notice tone="warning" title="The sandbox is off">
    Until you turn it on, a command gets a bound secret only if it names the variable and you allow it.
  </Notice>
{/if}
