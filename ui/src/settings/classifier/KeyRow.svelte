<script lang="ts">
  import Badge from "../../shared/Badge.svelte";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Row from "../controls/Row.svelte";
  import TextInput from "../controls/TextInput.svelte";
  import { Remote } from "../state/remote.svelte";
  import { attempt } from "../state/toast.svelte";

  const saved = new Remote(api.hasClassifierKey, "focus");
  let key = $state("");

  async function save(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    await api.setClassifierKey(key.trim());
    key = "";
    saved.reload();
  }
</script>

<Row label="API key" hint="Kept in your keyring. A local model needs none.">
  {#snippet children(labelled)}
    {#if saved.value}
      <Badge tone="allow">In the keyring</Badge>
      <Button {...labelled} aria-label="Remove API key" onclick={() => attempt(() => api.deleteClassifierKey().then(() => saved.reload()))}>Remove</Button>
    {:else}
      <form class="line" onsubmit={(event) => attempt(() => save(event))}>
        <TextInput {...labelled} class="grow" type="password" bind:value={key} />
        <Button type="submit" disabled={!key.trim()}>Save key</Button>
      </form>
    {/if}
  {/snippet}
</Row>

<style>
  form {
    width: 280px;
  }
</style>
