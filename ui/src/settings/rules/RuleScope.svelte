<script lang="ts">
  import type { Rule } from "../../generated/Rule";
  import ProjectSelect from "../projects/ProjectSelect.svelte";

  const { rule, onchange }: { rule: Rule; onchange: (fields: Partial<Rule>) => void } = $props();
</script>

<div class="line">
  <label class="field grow">
    <span>Holds in</span>
    <ProjectSelect none="All projects" bind:value={() => rule.project ?? "", (project) => onchange({ project })} />
  </label>
  <label class="field grow">
    <span>Reason, told to the agent</span>
    <input placeholder="Optional" bind:value={() => rule.reason ?? "", (reason) => onchange({ reason })} />
  </label>
</div>
