<script lang="ts">
  import Eye from "@lucide/svelte/icons/eye";
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import Lock from "@lucide/svelte/icons/lock";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Trash from "@lucide/svelte/icons/trash-2";
  import type { EnvName } from "../../generated/EnvName";
  import Badge from "../../shared/Badge.svelte";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Verbatim from "../controls/Verbatim.svelte";
  import { attempt } from "../state/toast.svelte";

  interface Props {
    project: string;
    variable: EnvName;
    onedit: () => void;
    ondelete: () => void;
  }

  const { project, variable, onedit, ondelete }: Props = $props();
  const { name, secret, hosts = [] } = $derived(variable);
  /** It is forgotten whenever the variable is listed anew, since an import may have replaced it. */
  let value = $derived.by((): string | undefined => void variable);

  async function toggle(): Promise<void> {
    value = value === undefined ? await api.revealVariable(project, name) : undefined;
  }

  function edit(): void {
    value = undefined;
    onedit();
  }
</script>

<svelte:window onblur={() => (value = undefined)} />

<li class="line">
  <code class="key wrap">{name}</code>
  <span class="grow wrap">
    {#if value === undefined}
      <span class="dots" role="img" aria-label="Hidden value">••••••••••••</span>
    {:else}
      <code><Verbatim text={value} lines /></code>
    {/if}
    {#if hosts.length > 0}
      <span class="hosts muted"><Lock size={12} /><span class="wrap">Bound to {hosts.join(", ")}</span></span>
    {/if}
  </span>
  {#if !secret}<Badge>Not secret</Badge>{/if}
  <span class="buttons">
    <Button
      size="small"
      variant="ghost"
      icon={value === undefined ? Eye : EyeOff}
      aria-label="{value === undefined ? 'Reveal' : 'Hide'} {name}"
      onclick={() => attempt(toggle)}
    />
    <Button size="small" variant="ghost" icon={Pencil} aria-label="Edit {name}" onclick={edit} />
    <Button size="small" variant="ghost" icon={Trash} aria-label="Delete {name}" onclick={ondelete} />
  </span>
</li>

<style>
  li {
    padding: 6px 12px 6px 16px;
  }
  .key {
    width: 34%;
    font-weight: 600;
  }
  .grow {
    flex-basis: 90px;
  }
  .dots {
    color: var(--text-muted);
    letter-spacing: 1px;
  }
  .hosts {
    display: flex;
    gap: 5px;
  }
  .hosts > :global(svg) {
    flex: none;
    margin-top: 3px;
  }
  .buttons {
    display: flex;
    gap: 2px;
  }
</style>
