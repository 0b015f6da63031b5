<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash-2";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Placed } from "../../generated/Placed";
  import type { RuleHits } from "../../generated/RuleHits";
  import Button from "../../shared/Button.svelte";
  import Clipped from "../controls/Clipped.svelte";
  import Select from "../controls/Select.svelte";
  import Verbatim from "../controls/Verbatim.svelte";
  import { ago, count } from "../format";
  import { explainFlaw } from "../state/failure";
  import { stored } from "../state/stored.svelte";
  import { attempt } from "../state/toast.svelte";
  import { save } from "./edits";
  import { ACTIONS, KINDS, limits } from "./wording";

  interface Props {
    item: Placed;
    hits: RuleHits | undefined;
    /** The index of a later rule that matches all that this one does. */
    shadow: number | null | undefined;
    /** It spells out a password or a token. */
    secret: boolean | undefined;
    onedit: (item: Placed) => void;
    onreveal: (index: number) => void;
  }

  const { item, hits, shadow, secret, onedit, onreveal }: Props = $props();
  const { index, rule } = $derived(item);
  const flaw = $derived(explainFlaw(stored.flaw("rules", index)));
</script>

<span class="number muted">{index + 1}</span>
<span class={["action", rule.action]}>
  <Select
    aria-label="Action of {rule.pattern}"
    options={ACTIONS}
    value={rule.action}
    onchange={(action) => attempt(() => save({ op: "change", index, old: rule, new: { ...rule, action } }))}
  />
</span>
<button type="button" class="pattern plain" aria-label="Edit {rule.pattern}" onclick={() => onedit(item)}>
  {#if rule.kind === "read" || rule.kind === "write"}<span class="kind muted">{KINDS[rule.kind].name}</span>{/if}
  <span class="mono clip"><Clipped text={rule.pattern} /></span>
  <span class="limits muted clip"><Verbatim text={[limits(rule), rule.reason && `“${rule.reason}”`].filter(Boolean).join(" · ")} /></span>
</button>
{#if flaw}
  <button type="button" class="shadow plain" title={flaw} onclick={() => onedit(item)}>
    <TriangleAlert size={12} strokeWidth={2.5} /><span class="roomy">Never matches</span>
  </button>
{:else if secret}
  <button type="button" class="shadow plain" title="The settings file has it in plain text. Write * in its place, or delete the rule." onclick={() => onedit(item)}>
    <TriangleAlert size={12} strokeWidth={2.5} /><span class="roomy">Holds a secret</span>
  </button>
{:else if typeof shadow === "number"}
  <button
    type="button"
    class="shadow plain"
    title="Rule {shadow + 1} comes later and matches everything that this rule does, so this rule has no effect."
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
<Button size="small" variant="ghost" icon={Trash} aria-label="Delete {rule.pattern}" data-once onclick={() => attempt(() => save({ op: "delete", ...item }))} />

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
    display: flex;
    flex: 1;
    align-items: center;
    min-width: 0;
    height: 28px;
    padding: 0 6px;
  }
  .pattern:hover {
    background: var(--hover);
  }
  .kind {
    flex: none;
    width: 39px;
  }
  .mono {
    margin-right: 9px;
  }
  .limits {
    flex: 1;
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
