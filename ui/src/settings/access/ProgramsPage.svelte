<script lang="ts">
  import ListSetting from "../controls/ListSetting.svelte";
  import Page from "../controls/Page.svelte";
  import Section from "../controls/Section.svelte";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { stored } from "../state/stored.svelte";
</script>

<Page title="Programs" lead="Limit which programs may run at all, and teach Sayso about your own.">
  <Section title="Program list">
    <SwitchRow
      label="Only listed programs"
      hint={stored.settings.only_listed_programs
        ? "Any other program is refused before it runs, with no popup. Shell builtins are exempt."
        : "While this is off, a program that Sayso does not know is treated like any other command."}
      checked={stored.settings.only_listed_programs}
      onchange={(on) => stored.set("only_listed_programs", on)}
    />
    <ListSetting
      setting="listed_programs"
      title="Listed programs"
      hint="Listing a program does not allow it: rules and popups still apply."
      noun="program"
      placeholder="Add a program, such as go"
    />
  </Section>
  <Section title="Your own programs">
    <ListSetting
      setting="read_only_commands"
      title="Read-only commands"
      hint="Commands that you know change nothing. They count as reads, even in Plan mode."
      noun="read-only command"
      placeholder="Add a pattern, such as mytool status *"
    />
    <ListSetting
      setting="wrappers"
      title="Wrappers"
      hint="These only start the command after them, so Sayso judges that command instead."
      noun="wrapper"
      placeholder="Add a prefix, such as with-env --"
    />
  </Section>
</Page>
