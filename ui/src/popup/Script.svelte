<!-- @component The source of a script that the command starts. -->
<script lang="ts">
  import FileCode from "@lucide/svelte/icons/file-code";
  import type { ScriptSource } from "../generated/ScriptSource";
  import Badge from "../shared/Badge.svelte";
  import Highlighted from "../shared/Highlighted.svelte";
  import Panel from "../shared/Panel.svelte";

  const { script }: { script: ScriptSource } = $props();
</script>

<Panel label="Source of {script.path}" maxHeight={184}>
  {#snippet heading()}
    <FileCode size={14} />
    <code>{script.path}</code>
    {#if script.skill}<Badge tone="accent">Skill: {script.skill}</Badge>{/if}
  {/snippet}
  <div>
    {#if script.note}<p>{script.note}</p>{:else}<Highlighted segments={script.source} marked={false} />{/if}
  </div>
</Panel>

<style>
  code {
    flex: 1;
    color: var(--text);
    overflow-wrap: anywhere;
  }
  div {
    padding: 9px 12px;
  }
  p {
    color: var(--text-muted);
    font-size: var(--text-sm);
  }
</style>
