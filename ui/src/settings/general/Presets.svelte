<script lang="ts">
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";

  const PRESETS = [
    {
      preset: "build",
      label: "Tests and builds",
      hint: "The project's tests, builds, linters and scripts. They run whatever code is in the project, including what an agent wrote. Tasks that deploy, publish or migrate still ask.",
    },
    {
      preset: "edit",
      label: "Edits in the project",
      hint: "Creating, changing, moving and deleting the project's files, committed or not. Recursive deletes and files that run later, such as git hooks, still ask.",
    },
    {
      preset: "git",
      label: "Everyday git",
      hint: "Staging, commits, branches, fetching, and reading through `gh`. A commit runs the project's hooks. Pushing and discarding work still ask.",
    },
    {
      preset: "cloud",
      label: "Looking at the cloud",
      hint: "Listing and describing with `aws`, `gcloud`, `az`, `kubectl`, `helm` and `terraform`. Sayso still asks before a command changes anything, prints a secret or names another server.",
    },
  ] as const;
</script>

{#each PRESETS as { preset, label, hint } (preset)}
  <SwitchRow
    {label}
    {hint}
    checked={stored.settings.presets.includes(preset)}
    onchange={(on) => attempt(() => stored.include("presets", preset, on))}
  />
{/each}
