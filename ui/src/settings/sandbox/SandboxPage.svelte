<script lang="ts">
  import RotateCw from "@lucide/svelte/icons/rotate-cw";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Loaded from "../controls/Loaded.svelte";
  import Page from "../controls/Page.svelte";
  import Progress from "../controls/Progress.svelte";
  import Row from "../controls/Row.svelte";
  import Section from "../controls/Section.svelte";
  import Select from "../controls/Select.svelte";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { Remote } from "../state/remote.svelte";
  import { stored } from "../state/stored.svelte";
  import Background from "./Background.svelte";
  import Confinement from "./Confinement.svelte";
  import SandboxSwitch from "./SandboxSwitch.svelte";
  import SelfTestResult from "./SelfTestResult.svelte";

  const NETWORK_HINTS = {
    off: "Commands can reach only the servers that they start on localhost.",
    ask: "Your domain rules apply. Sayso asks once about any other host, or a server of your own.",
    on: "Commands can reach any host.",
  };

  const sandbox = $derived(stored.settings.sandbox);
  const test = new Remote(api.sandboxSelfTest);
</script>

<Page title="Sandbox" lead="Rules judge what a command says. The sandbox limits what it can do, whatever it says.">
  <Section>
    <SandboxSwitch warns={false} />
    <SwitchRow
      label="Run sandboxed commands without asking"
      hint="Your rules still apply. Sayso still asks before a command destroys work, changes something elsewhere or prints a secret, and before an agent edits a file with its own tools."
      checked={sandbox.auto_allow}
      onchange={(on) => stored.set("sandbox.auto_allow", on)}
    />
    <Row label="Network" hint={NETWORK_HINTS[sandbox.network]}>
      {#snippet children(labelled)}
        <Select
          {...labelled}
          options={[["off", "Off"], ["ask", "Ask for new hosts"], ["on", "On"]] as const}
          value={sandbox.network}
          onchange={(network) => stored.set("sandbox.network", network)}
        />
      {/snippet}
    </Row>
  </Section>

  <Background />

  <Section title="Self-test" bare>
    {#snippet actions()}
      {#if test.busy && test.value}<Progress text="Testing…" />{/if}
      <Button size="small" icon={RotateCw} onclick={() => test.reload()}>Test again</Button>
    {/snippet}
    <Loaded from={test} doing="Testing…">
      {#snippet children(result)}<SelfTestResult test={result} />{/snippet}
    </Loaded>
  </Section>

  <Confinement />
</Page>
