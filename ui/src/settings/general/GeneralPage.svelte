<script lang="ts">
  import Page from "../controls/Page.svelte";
  import Row from "../controls/Row.svelte";
  import Section from "../controls/Section.svelte";
  import Select from "../controls/Select.svelte";
  import SpanSelect from "../controls/SpanSelect.svelte";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import AllowedPatterns from "../rules/AllowedPatterns.svelte";
  import SandboxSwitch from "../sandbox/SandboxSwitch.svelte";
  import { stored } from "../state/stored.svelte";
  import UndoSettings from "../undo/UndoSettings.svelte";
  import LoginSwitch from "./LoginSwitch.svelte";
  import ModePicker from "./ModePicker.svelte";
  import PlannedCalls from "./PlannedCalls.svelte";
  import Presets from "./Presets.svelte";
  import ShortcutRow from "./ShortcutRow.svelte";

  const settings = $derived(stored.settings);

  const confirmHint = $derived.by(() => {
    if (settings.mode !== "build") return "This applies only in Build mode.";
    return settings.confirm_commands
      ? "A command waits for your approval, unless something below allows it."
      : "Commands run without approval. Your rules and Sayso's built-in guards still apply.";
  });
</script>

<Page title="General" lead="How much your agents may do before they have to ask. Changes apply to the next call.">
  <ModePicker />
  <PlannedCalls />

  <Section title="Commands">
    <SwitchRow
      label="Confirm Commands"
      hint={confirmHint}
      checked={settings.confirm_commands}
      onchange={(on) => stored.set("confirm_commands", on)}
    />
    <AllowedPatterns
      kind="command"
      title="Allowed command patterns"
      hint="These run without asking. `*` stands for any text."
      noun="pattern"
      placeholder="Add a pattern, such as npm run *"
    />
    <SandboxSwitch />
  </Section>

  <Section title="Allow without asking" note="Your Deny and Ask rules, and Sayso's built-in guards against dangerous commands, override all of these.">
    <SwitchRow
      label="Reads"
      hint="Looking at files in the project, and commands that only read, such as `ls`, `rg` and `git diff`."
      checked={settings.auto_approve_reads}
      onchange={(on) => stored.set("auto_approve_reads", on)}
    />
    <Presets />
  </Section>

  <UndoSettings />

  <Section title="When you are away">
    <Row label="Popup timeout" hint="A request that nobody answers in this time counts as skipped.">
      {#snippet children(labelled)}
        <SpanSelect
          {...labelled}
          unit="second"
          usual={[30, 60, 120, 300, 600, 1800, 3600]}
          value={settings.ask_timeout_seconds}
          onchange={(seconds) => stored.set("ask_timeout_seconds", seconds)}
        />
      {/snippet}
    </Row>
    <Row label="Unattended runs" hint="What Sayso does when it needs approval but cannot ask you. A call that triggers a guard is always refused.">
      {#snippet children(labelled)}
        <Select
          {...labelled}
          options={[["deny", "Refuse it"], ["allow", "Allow it"]] as const}
          value={settings.unattended}
          onchange={(choice) => stored.set("unattended", choice)}
        />
      {/snippet}
    </Row>
  </Section>

  <Section title="Desktop">
    <LoginSwitch />
    <ShortcutRow />
  </Section>
</Page>
