<script lang="ts">
  import * as api from "../api";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { Remote } from "../state/remote.svelte";
  import { attempt } from "../state/toast.svelte";

  const starts = new Remote(api.startsAtLogin, "focus");

  async function change(on: boolean): Promise<void> {
    await attempt(() => api.setStartAtLogin(on));
    starts.reload();
  }
</script>

<SwitchRow
  label="Start at login"
  hint={starts.error ?? "Sayso waits in the background, so the first popup is as quick as the rest. Your rules apply either way."}
  checked={starts.value ?? false}
  onchange={change}
/>
