<!-- @component The switch, and while it is on, a warning if the sandbox cannot work here. -->
<script lang="ts">
  import * as api from "../api";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import SelfTestResult from "./SelfTestResult.svelte";

  const { warns = true }: { warns?: boolean } = $props();
  const enabled = $derived(stored.settings.sandbox.enabled);
  const test = new Remote(() => (warns && enabled ? api.sandboxSelfTest() : undefined));
</script>

<SwitchRow
  label="Sandbox"
  hint="Commands and skill scripts run confined: they can change the project and little else, and cannot see your credentials or your other projects."
  checked={enabled}
  onchange={(on) => stored.set("sandbox.enabled", on)}
/>
{#if test.value?.result === "failed"}<div class="padded"><SelfTestResult test={test.value} /></div>{/if}
