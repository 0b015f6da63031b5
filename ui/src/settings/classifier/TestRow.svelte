<script lang="ts">
  import type { Classification } from "../../generated/Classification";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Notice from "../controls/Notice.svelte";
  import Progress from "../controls/Progress.svelte";
  import Row from "../controls/Row.svelte";
  import { stored } from "../state/stored.svelte";
  import { Task } from "../state/task.svelte";

  const task = new Task();
  let answer = $state.raw<Classification>();

  async function test(): Promise<void> {
    answer = undefined;
    // A field that has just lost the focus may still be saving.
    await stored.refresh();
    answer = await api.testClassifier();
  }
</script>

<Row label="Test" hint="Asks the model about one harmless command.">
  {#snippet children(labelled)}
    {#if task.busy}<Progress text="Asking the model…" />{/if}
    <Button {...labelled} onclick={() => task.run(test)}>Test</Button>
  {/snippet}
</Row>
{#if task.error}
  <div class="padded"><Notice tone="bad" title="The test failed">{task.error}</Notice></div>
{:else if answer}
  <div class="padded">
    <Notice tone={answer.label === "safe" ? "good" : "warning"} title="The model answered {answer.label.toUpperCase()}">{answer.reason}</Notice>
  </div>
{/if}
