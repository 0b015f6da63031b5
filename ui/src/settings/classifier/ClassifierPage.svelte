<script lang="ts">
  import type { Provider } from "../../generated/Provider";
  import * as api from "../api";
  import Page from "../controls/Page.svelte";
  import Row from "../controls/Row.svelte";
  import Section from "../controls/Section.svelte";
  import Select from "../controls/Select.svelte";
  import SpanSelect from "../controls/SpanSelect.svelte";
  import SwitchRow from "../controls/SwitchRow.svelte";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import KeyRow from "./KeyRow.svelte";
  import TestRow from "./TestRow.svelte";
  import TextRow from "./TextRow.svelte";

  const USUAL_ENDPOINTS = { openai: "http://localhost:11434/v1", anthropic: "https://api.anthropic.com/v1" };

  const classifier = $derived(stored.settings.classifier);

  // An endpoint that the person typed stays.
  function switchTo(provider: Provider): Promise<void> {
    return stored.change(() => {
      const usual = classifier.endpoint === USUAL_ENDPOINTS[classifier.provider];
      return api.setSetting("classifier", { ...classifier, provider, endpoint: usual ? USUAL_ENDPOINTS[provider] : classifier.endpoint });
    });
  }
</script>

<Page title="Classifier" lead="Let a language model allow the harmless commands that no rule covers.">
  <Section>
    <SwitchRow
      label="Use the classifier"
      hint="If the model calls a command SAFE, it runs. Otherwise Sayso asks you. The model can be wrong, but it never overrides a rule or a guard, or allows a path outside the project."
      checked={stored.settings.enable_llm_classifier}
      onchange={(on) => stored.set("enable_llm_classifier", on)}
    />
  </Section>

  <Section title="Model" note="Commands are sent to this endpoint, with whatever looks like a secret removed.">
    <Row label="API" hint="Ollama and llama.cpp use OpenAI's API.">
      {#snippet children(labelled)}
        <Select
          {...labelled}
          options={[["openai", "OpenAI-compatible"], ["anthropic", "Anthropic"]] as const}
          value={classifier.provider}
          onchange={(provider) => attempt(() => switchTo(provider))}
        />
      {/snippet}
    </Row>
    <TextRow field="endpoint" label="Endpoint" hint="The base URL, up to `/v1`." />
    <TextRow field="model" label="Model name" hint="A small, quick one is best." />
    <KeyRow />
    <Row label="Time to answer" hint="After this, you are asked instead.">
      {#snippet children(labelled)}
        <SpanSelect
          {...labelled}
          unit="second"
          usual={[2, 5, 10, 20, 30]}
          value={classifier.timeout_seconds}
          onchange={(seconds) => stored.set("classifier.timeout_seconds", seconds)}
        />
      {/snippet}
    </Row>
    <TestRow />
  </Section>
</Page>
