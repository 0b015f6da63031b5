<script lang="ts">
  import { untrack } from "svelte";
  import type { Imported } from "../../generated/Imported";
  import type { ProjectView } from "../../generated/ProjectView";
  import Prose from "../../shared/Prose.svelte";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Notice from "../controls/Notice.svelte";
  import PathField from "../controls/PathField.svelte";
  import Problem from "../controls/Problem.svelte";
  import { count } from "../format";
  import { Remote, Settled } from "../state/remote.svelte";
  import NeedsSandbox from "./NeedsSandbox.svelte";

  const { project, npmrc, onclose }: { project: ProjectView; npmrc: boolean; onclose: () => void } = $props();

  let typed = $state(untrack(() => (npmrc ? "~/.npmrc" : ".env")));
  /** What the person has changed, by name. Sayso keeps it for later imports. */
  let choices: Record<string, boolean> = $state({});
  /** Whether the person has taken the hosts that a name suggests. */
  let taken: Record<string, boolean> = $state({});
  const file = new Settled(() => typed.trim());
  const found = new Remote(() => (file.value ? api.previewDotenv(project.path, file.value) : undefined));
  const variables = $derived((found.value?.variables ?? []).toSorted((a, b) => Number(b.secret) - Number(a.secret)));

  const leftOut = $derived(found.value?.left_out ?? []);

  const isSecret = ({ name, secret }: Imported): boolean => choices[name] ?? secret;
  const mayBind = (variable: Imported): boolean => isSecret(variable) && variable.suggested.length > 0;
  const bind = $derived(variables.filter((variable) => mayBind(variable) && taken[variable.name]).map(({ name }) => name));

  /** A tick that was made for another file says nothing about this one. */
  $effect(() => {
    void file.value;
    [choices, taken] = [{}, {}];
  });

  function note(variable: Imported): string {
    const notes = [isSecret(variable) && variable.too_common && "too short or common to mask", variable.replaces && "replaces its value"];
    return notes.filter(Boolean).join(", ");
  }
</script>

<Dialog
  title={npmrc ? "Bind your npm token" : "Import a .env file"}
  confirm={npmrc ? "Bind token" : variables.length > 0 ? `Import ${count(variables.length, "variable")}` : "Import"}
  disabled={variables.length === 0 || found.busy || file.value !== typed.trim()}
  onconfirm={() => api.importDotenv(project.path, file.value, { ...choices }, bind)}
  {onclose}
>
  {#if npmrc}
    <p class="muted">The token is copied to the keyring, and <code>~/.npmrc</code> is left as it is. In the sandbox that file shows a fake token, and only the registry gets the real token.</p>
  {:else}
    <p class="muted">The values are copied to the keyring. The file is left as it is, so delete it once you no longer need it.</p>
    <PathField label="The .env file" wanted="file" bind:value={typed} />
  {/if}
  <Problem text={found.error} />
  {#if leftOut.length > 0}
    <Notice tone="warning" title="{count(leftOut.length, 'line')} will be left out">
      {#each leftOut as { line, reason } (line)}<p><Prose text="Line {line}: {reason}." /></p>{/each}
    </Notice>
  {/if}
  {#if variables.length > 0}
    <fieldset>
      <legend hidden={npmrc}><strong>Which are secrets?</strong> <span class="muted">A ticked value is masked in a command's output. If you bind it to a host, commands get a fake value and only that host gets the real one.</span></legend>
      <ul aria-label="Variables in the file">
        {#each variables as variable (variable.name)}
          <li>
            <label class="check">
              <input
                type="checkbox"
                aria-label="{variable.name} is a secret"
                hidden={npmrc}
                disabled={variable.hosts.length > 0}
                bind:checked={() => isSecret(variable), (secret) => (choices[variable.name] = secret)}
              />
              <code class="grow wrap">{variable.name}</code>
              <span class="muted">{note(variable)}</span>
            </label>
            {#if variable.hosts.length > 0}
              <p class={["hosts muted wrap", npmrc && "flush"]}>Bound to {variable.hosts.join(", ")}</p>
            {:else if mayBind(variable)}
              <label class="check hosts muted">
                <input type="checkbox" aria-label="Bind {variable.name}" bind:checked={taken[variable.name]} />
                <span class="grow wrap">Bind to {variable.suggested.join(", ")}</span>
              </label>
            {/if}
          </li>
        {/each}
      </ul>
    </fieldset>
    {#if bind.length > 0 || variables.some(({ hosts }) => hosts.length > 0)}<NeedsSandbox />{/if}
  {:else if found.value}
    <p class="muted" role="status">This file has no variables to import.</p>
  {/if}
</Dialog>

<style>
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
  legend {
    padding: 0 0 8px;
  }
  ul {
    max-height: 38vh;
    padding: 4px 0;
    border: 1px solid var(--border);
    border-radius: 10px;
    overflow-y: auto;
  }
  label {
    padding: 5px 12px;
  }
  .hosts {
    padding: 0 12px 6px 36px;
  }
  .flush {
    padding-left: 12px;
  }
</style>
