<script lang="ts">
  import type { Agent } from "../../generated/Agent";
  import type { ImportSource } from "../../generated/ImportSource";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Notice from "../controls/Notice.svelte";
  import Path from "../controls/Path.svelte";
  import PathField from "../controls/PathField.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { count, sentence } from "../format";
  import RuleLines from "../rules/RuleLines.svelte";
  import { Remote, Settled } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";

  interface Props {
    /** Without one, the person names a Toporic file. */
    agent?: Agent;
    name: string;
    project: string | null;
    onclose: () => void;
  }

  const { agent, name, project, onclose }: Props = $props();

  let typed = $state("");
  const path = new Settled(() => typed.trim());
  const source: ImportSource | undefined = $derived.by(() => {
    if (agent) return { kind: "agent", agent };
    return path.value ? { kind: "toporic", path: path.value } : undefined;
  });
  const preview = new Remote(() => source && api.previewImport(source, project));

  async function accept(): Promise<void> {
    const [from, shown] = [source, preview.value];
    if (!from || !shown) return;
    const undo = await stored.change(() => api.applyImport(from, project, shown)).finally(() => preview.reload());
    stored.announce(`Imported ${count(shown.rules.length, "rule")} from ${name}`, undo);
  }
</script>

<Dialog
  wide
  title="Import from {name}"
  confirm="Import"
  disabled={preview.busy || !(preview.value?.rules.length || preview.value?.settings.length)}
  onconfirm={accept}
  {onclose}
>
  {#if !agent}<PathField label="Toporic's config.json" wanted="file" placeholder="Path to config.json" bind:value={typed} />{/if}
  {#if source}
    <Loaded from={preview}>
      {#snippet children({ files, rules, settings, skipped })}
        {#if files.length > 0}
          <p class="muted wrap">Read from {#each files as file, index (index)}{index > 0 ? ", " : ""}<Path path={file} />{/each}. Nothing there is changed.</p>
        {/if}
        {#if skipped.length > 0}
          <Notice tone="warning" title="{count(skipped.length, 'rule')} may not work as before">
            <ul>
              {#each skipped as { rule, reason }, index (index)}<li><code><Verbatim text={rule} /></code>: <Prose text={reason} /></li>{/each}
            </ul>
          </Notice>
        {/if}
        {#each settings as change, index (index)}<p><Prose text={sentence(change)} /></p>{/each}
        {#if rules.length > 0}<RuleLines {rules} />{:else}<p role="status">{name} has no rules that Sayso lacks.</p>{/if}
      {/snippet}
    </Loaded>
  {/if}
</Dialog>
