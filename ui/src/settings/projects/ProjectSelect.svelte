<script lang="ts">
  import * as api from "../api";
  import Select from "../controls/Select.svelte";
  import { fromHome } from "../format";
  import { spelt } from "../hidden";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";

  /** `value` is a project's folder, or empty for the choice that `none` names. */
  let { value = $bindable(), none, label }: { value: string; none: string; label?: string } = $props();

  const known = new Remote(api.knownProjects, "settings-changed", "activity-changed", "focus");
  const options = $derived(
    [...new Set(["", ...(known.value ?? []), value])].map(
      (path) => [path, path ? spelt(fromHome(path, stored.view.home)) : none] as const,
    ),
  );
</script>

<Select aria-label={label} {options} {value} onchange={(path) => (value = path)} />
