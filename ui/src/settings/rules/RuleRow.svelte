<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash-2";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { RuleHits } from "../../generated/RuleHits";
  import Button from "../../shared/Button.svelte";
  import Select from "../controls/Select.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { ago, count } from "../format";
  import { attempt } from "../state/toast.svelte";
  import { change, type Placed, remove } from "./edits";
  import { ACTIONS, KINDS, limits } from "./wording";

  interface Props {
    item: Placed;
    hits: RuleHits | undefined;
    /** The index of a later rule that matches all that this one does. */
    shadow: number | null | undefined;
    onedit: (item: Placed) => void;
    onreveal: (index: number) => void;
  }

  const { item, hits, shadow, onedit, onreveal }: Props = $props();
  const { index, rule } = $derived(item);
</script>

<span class="number muted">{index + 1}</span>
<span class={["action", rule.action]}>
  <Select
    aria-label="Action of {rule.pattern}"
    options={ACTIONS}
    value={rule.action}
    onchange={(action) => attempt(() => change(item, { ...rule, action }))}
  />
</span>
<button type="button" class="pattern plain clip" aria-label="Edit {rule.pattern}" onclick={() => onedit(item)}>
  {#if rule.kind === "read" || rule.kind === "write"}<span class="kind muted">{KINDS[rule.kind].name}</span>{/if}
  <span class="mono"><Verbatim text={rule.pattern} /></span>
  <span class="muted"><Verbatim text={[limits(rule), rule.reason && `“${rule.reason}”`].filter(Boolean).join(" · ")} /></span>
</button>
{#if typeof shadow === "number"}
  <button
    type="button"
    class="shadow plain"
    title="Rule {shadow + 1} comes later and matches all that this one does, so this one never decides."
    onclick={() => onreveal(shadow)}
  >
    <TriangleAlert size={12} strokeWidth={2.5} /><span><span class="roomy">Shadowed by rule</span> {shadow + 1}</span>
  </button>
{/if}
{#if hits}
  <span class="hits muted">
    {#if hits.last === null}Not used yet{:else}{count(hits.count, "hit")}<span class="roomy">&nbsp;·</span> <span>{ago(hits.last)}</span>{/if}
  </span>
{/if}
<Button size="small" variant="ghost" icon={Trash} aria-label="Delete {rule.pattern}" onclick={() => attempt(() => remove(item))} />

<style>
  .number {
    min-width: 18px;
    font-variant-numeric: tabular-nums;
    text-align: end;
  }
  .action > :global(select) {
    width: 72px;
    min-height: 24px;
    padding: 0 20px 0 9px;
    border-color: transparent;
    border-radius: 6px;
    background-color: var(--soft);
    background-position: right 5px center;
    background-size: 12px;
    color: var(--strong);
    font-size: var(--text-sm);
    font-weight: 600;
  }
  .allow {
    --soft: var(--allow-soft);
    --strong: var(--allow);
  }
  .ask {
    --soft: var(--ask-soft);
    --strong: var(--ask);
  }
  .deny {
    --soft: var(--deny-soft);
    --strong: var(--deny);
  }
  .pattern {
    flex: 1;
    height: 28px;
    padding: 0 6px;
  }
  .pattern:hover {
    background: var(--hover);
  }
  .kind {
    display: inline-block;
    width: 36px;
  }
  .mono {
    margin-right: 6px;
  }
  .shadow {
    display: flex;
    align-items: center;
    gap: 4px;
    height: 24px;
    padding: 0 8px;
    border-radius: 12px;
    background: var(--ask-soft);
    color: var(--ask);
    font-size: var(--text-xs);
    font-weight: 600;
    white-space: nowrap;
  }
  .hits {
    white-space: nowrap;
  }
  @media (width < 620px) {
    .hits {
      display: grid;
      font-size: var(--text-xs);
      line-height: 1.2;
      text-align: end;
    }
    .roomy {
      position: absolute;
      width: 1px;
      overflow: hidden;
      clip-path: inset(50%);
    }
  }
</style>
