<script lang="ts">
  import type { DecidedBy } from "../../generated/DecidedBy";
  import type { Query } from "../../generated/Query";
  import SearchField from "../controls/SearchField.svelte";
  import Select from "../controls/Select.svelte";
  import { spelt } from "../hidden";
  import ProjectSelect from "../projects/ProjectSelect.svelte";
  import { DECIDERS } from "./wording";

  const VERDICTS = [["", "Any verdict"], ["allow", "Allowed"], ["ask", "Asked"], ["deny", "Refused"]] as const;
  const BY = [["", "Any decider"], ...Object.entries(DECIDERS)] as [DecidedBy | "", string][];

  let { agents, query = $bindable() }: { agents: string[]; query: Query } = $props();

  function narrow<Key extends keyof Query>(key: Key, value: Query[Key] | ""): void {
    query = { ...query, [key]: value || undefined };
  }
</script>

<div class="line" role="search">
  <SearchField label="Search activity" bind:value={() => query.text ?? "", (text) => narrow("text", text)} />
  <Select aria-label="Verdict" options={VERDICTS} value={query.verdict ?? ""} onchange={(verdict) => narrow("verdict", verdict)} />
  <Select aria-label="Decided by" options={BY} value={query.decided_by ?? ""} onchange={(by) => narrow("decided_by", by)} />
  <Select
    aria-label="Agent"
    options={[...new Set(["", ...agents, query.agent ?? ""])].map((name) => [name, spelt(name) || "Any agent"] as const)}
    value={query.agent ?? ""}
    onchange={(agent) => narrow("agent", agent)}
  />
  <ProjectSelect label="Project" none="Any project" bind:value={() => query.project ?? "", (project) => narrow("project", project)} />
  <label class="line">
    <input type="checkbox" bind:checked={() => query.changed_files ?? false, (on) => narrow("changed_files", on)} />Changed files
  </label>
</div>

<style>
  div > :global(select) {
    width: 112px;
  }

  div > :global([aria-label="Decided by"]) {
    min-width: 120px;
  }

  div > :global([aria-label="Agent"]) {
    max-width: 104px;
  }

  label {
    gap: 6px;
    white-space: nowrap;
  }
</style>
