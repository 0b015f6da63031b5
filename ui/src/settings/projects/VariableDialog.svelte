<script lang="ts">
  import { untrack } from "svelte";
  import type { EnvName } from "../../generated/EnvName";
  import type { ProjectView } from "../../generated/ProjectView";
  import * as api from "../api";
  import Dialog from "../controls/Dialog.svelte";
  import Notice from "../controls/Notice.svelte";
  import Problem from "../controls/Problem.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import { Task } from "../state/task.svelte";
  import HostsField from "./HostsField.svelte";

  const { project, variable, onclose }: { project: ProjectView; variable?: EnvName; onclose: () => void } = $props();

  const old = untrack(() => variable);
  let name = $state(old?.name ?? "");
  let secret = $state(old?.secret ?? true);
  let value = $state("");
  /** Until the person types any, a variable that is replaced keeps its hosts. */
  let typedHosts = $state<string>();
  const hosts = $derived(typedHosts ?? project.variables.find((other) => other.name === name.trim())?.hosts?.join(", ") ?? "");
  let shown = $state(false);

  const reading = new Task();
  const disabled = $derived(!name.trim() || reading.busy || (reading.error !== undefined && !value));
  /** A value of one line that is copied from a terminal brings its line end along. */
  const saved = $derived(/^[^\n]*\n+$/.test(value) ? value.replace(/\n+$/, "") : value);

  if (old) void reading.run(async () => (value = await api.revealVariable(project.path, old.name)));

  /** A line break could not be seen among the dots, so Enter saves. Shift+Enter still makes one. */
  function saveOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!disabled) event.currentTarget.form?.requestSubmit();
  }
</script>

<Dialog
  title={old ? `Edit ${old.name}` : "Add a variable"}
  confirm="Save variable"
  {disabled}
  onconfirm={() => api.setVariable(project.path, name.trim(), saved, secret || hosts.trim() !== "", typedHosts === undefined ? null : [typedHosts])}
  {onclose}
>
  {#if !old}
    <label class="field"><span>Name</span><TextInput placeholder="DATABASE_URL" bind:value={name} /></label>
    {#if project.variables.some((other) => other.name === name.trim())}
      <Notice tone="warning" title="This replaces the value that {name.trim()} has now." />
    {/if}
  {/if}
  <!-- Not a password field: that would drop the line breaks of a pasted key. -->
  <label class="field">
    <span>Value</span>
    <textarea class={["mono", !shown && "masked"]} rows="3" spellcheck="false" autocomplete="off" readonly={reading.busy} onkeydown={saveOnEnter} bind:value></textarea>
  </label>
  <Problem text={reading.error} />
  <label class="check"><input type="checkbox" bind:checked={shown} />Show the value</label>
  <label class="check">
    <input type="checkbox" disabled={hosts.trim() !== ""} bind:checked={() => secret || hosts.trim() !== "", (ticked) => (secret = ticked)} />
    Secret: mask it in what commands print
  </label>
  {#if secret || hosts.trim()}<HostsField name={name.trim()} bind:hosts={() => hosts, (typed) => ([typedHosts, secret] = [typed, true])} />{/if}
</Dialog>

<style>
  textarea {
    resize: none;
  }
  .masked {
    -webkit-text-security: disc;
  }
</style>
