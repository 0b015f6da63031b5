<!-- @component The hosts that a secret is bound to, with those that its name suggests. -->
<script lang="ts">
  import * as api from "../api";
  import TextInput from "../controls/TextInput.svelte";
  import { Remote } from "../state/remote.svelte";
  import NeedsSandbox from "./NeedsSandbox.svelte";

  let { name, hosts = $bindable() }: { name: string; hosts: string } = $props();

  const id = $props.id();
  const usual = new Remote(() => api.usualHosts(name));
  const suggested = $derived(usual.value?.join(", "));
  let field = $state<HTMLElement>();

  function takeSuggested(): void {
    hosts = suggested ?? "";
    field?.querySelector("input")?.focus();
  }
</script>

<div class="field" bind:this={field}>
  <span><label for={id}>Bind to hosts</label></span>
  <TextInput {id} aria-describedby="{id}-note" placeholder="Optional, such as api.example.com" bind:value={hosts} />
  {#if suggested && !hosts.trim()}
    <p class="muted"><button type="button" class="plain link" onclick={takeSuggested}>Use {suggested}</button></p>
  {/if}
  <p id="{id}-note" class="muted">A command in the sandbox gets a fake value. Only HTTPS requests to these hosts get the real value.</p>
</div>
{#if hosts.trim()}<NeedsSandbox />{/if}
