<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Address } from "../generated/Address";
  import Notice from "./Notice.svelte";
  import Panel from "../shared/Panel.svelte";

  const { address, hostOnly = false }: { address: Address; hostOnly?: boolean } = $props();
</script>

<Panel label="Address" maxHeight={200}>
  <div>
    <strong>{address.domain ?? "No host could be read"}</strong>
    {#if !hostOnly}<code>{address.url}</code>{/if}
  </div>
</Panel>
{#if address.look_alike}
  <Notice tone="deny" icon={TriangleAlert} title="This name may imitate another">
    It has letters from another alphabet. The top line is how it is really spelt.
  </Notice>
{/if}

<style>
  div {
    display: grid;
    gap: 3px;
    padding: 11px 14px 12px;
    overflow-wrap: anywhere;
    word-break: break-all;
  }
  strong {
    font: 600 var(--text-lg) / 22px var(--font-mono);
    font-variant-ligatures: none;
  }
  code {
    color: var(--text-muted);
    line-height: 18px;
    direction: ltr;
    unicode-bidi: bidi-override;
  }
</style>
