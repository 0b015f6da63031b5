<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Problem from "../controls/Problem.svelte";
  import Row from "../controls/Row.svelte";
  import { sentence } from "../format";
  import { explainFlaw } from "../state/failure";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import { Task } from "../state/task.svelte";

  const SIGNS: Record<string, string> = navigator.platform.startsWith("Mac")
    ? { CmdOrCtrl: "⌘", Super: "⌘", Ctrl: "⌃", Alt: "⌥", Shift: "⇧" }
    : { CmdOrCtrl: "Ctrl" };

  const problem = new Remote(api.shortcutProblem, "settings-changed");
  const keys = $derived(stored.settings.focus_shortcut.split("+").filter(Boolean).map((key) => SIGNS[key] ?? key));
  const task = new Task();
  const fault = $derived(task.error ?? (problem.value && sentence(problem.value)));
  const flaw = $derived(explainFlaw(stored.flaw("focus_shortcut")));
  let recording = $state(false);

  const save = (keys: string): Promise<void> => task.run(() => stored.change(() => api.setSetting("focus_shortcut", keys)));

  function record(event: KeyboardEvent): void {
    if (!recording) return;
    if (event.key === "Escape") recording = false;
    // Without one of these the shortcut would swallow ordinary typing in every app.
    if (!(event.ctrlKey || event.altKey || event.metaKey) || /^(Control|Alt|Shift|Meta|OS)/.test(event.code)) return;
    event.preventDefault();
    event.stopPropagation();
    recording = false;
    const held = [event.ctrlKey && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift", event.metaKey && "Super"];
    void save([...held, event.code.replace(/^(Key|Digit)/, "")].filter(Boolean).join("+"));
  }
</script>

<svelte:window onkeydowncapture={record} onblur={() => (recording = false)} />

<div>
  <Row label="Shortcut to the popup" hint="The popup never takes the keyboard by itself. Press these keys to focus it.">
    {#snippet children(labelled)}
      <Button
        {...labelled}
        aria-label="Shortcut to the popup: {recording ? 'press the new keys' : keys.join(' ') || 'none'}"
        aria-pressed={recording}
        onclick={() => (recording = !recording)}
        onblur={() => (recording = false)}
      >
        {#if recording}Press the new keys…{:else}{#each keys as key, index (index)}<kbd>{key}</kbd>{:else}Set a shortcut{/each}{/if}
      </Button>
      {#if keys.length > 0}
        <Button variant="ghost" icon={X} aria-label="Remove the shortcut" data-once onclick={() => save("")} />
      {/if}
    {/snippet}
  </Row>
  {#if fault || flaw}<div class="problem"><Problem text={fault || flaw} warning={!fault} /></div>{/if}
</div>

<style>
  kbd {
    padding: 3px 5px;
    border-radius: 4px;
    background: var(--hover);
    font-size: var(--text-sm);
  }
  .problem {
    padding: 0 16px 12px;
  }
</style>
