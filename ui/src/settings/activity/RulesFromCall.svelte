<!-- @component "Make a rule from this": a rule for each part of a past call, to edit and save together. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";
  import type { Entry } from "../../generated/Entry";
  import type { Request } from "../../generated/Request";
  import type { Rule } from "../../generated/Rule";
  import type { RuleEdit } from "../../generated/RuleEdit";
  import Button from "../../shared/Button.svelte";
  import Dialog from "../controls/Dialog.svelte";
  import Problem from "../controls/Problem.svelte";
  import { save } from "../rules/edits";
  import Forecast from "../rules/Forecast.svelte";
  import RuleFields from "../rules/RuleFields.svelte";
  import RuleScope from "../rules/RuleScope.svelte";

  const { entry, offered, onclose }: { entry: Entry; offered: Rule[]; onclose: () => void } = $props();
  let rules = $state.raw(untrack(() => offered));
  const several = $derived(rules.length > 1);
  // A folder of a linked machine is named as in a rule: `build:/srv/shop`.
  const request: Request = $derived(
    entry.machine ? { ...entry.request, cwd: `${entry.machine}:${entry.request.cwd}`, project: entry.project ?? undefined } : entry.request,
  );
  const edit: RuleEdit = $derived({ op: "for_call", rules, request });
  const typed = $derived(rules.every(({ pattern }) => pattern.trim() !== ""));
</script>

<Dialog
  wide
  title={several ? `${rules.length} new rules` : "New rule"}
  confirm={several ? "Save rules" : "Save rule"}
  disabled={!typed}
  onconfirm={() => save(edit)}
  {onclose}
>
  {#if several}<p class="muted">Each part of a call is judged by itself, so each gets a rule.</p>{/if}
  {#each rules as rule, index (index)}
    <div class="stack">
      <RuleFields bind:rule={() => rule, (changed) => (rules = rules.with(index, changed))} hinted={!several}>
        {#if several}
          <Button variant="ghost" icon={X} aria-label="Leave out {rule.pattern}" data-once onclick={() => (rules = rules.toSpliced(index, 1))} />
        {/if}
      </RuleFields>
    </div>
  {/each}
  {#if rules[0]}<RuleScope rule={rules[0]} onchange={(fields) => (rules = rules.map((rule) => ({ ...rule, ...fields })))} />{/if}
  {#if entry.abridged && rules.some(({ exact }) => exact)}
    <Problem warning text="Some of this call was left out of the record, so an exact rule may not match it." />
  {/if}
  {#if typed}<Forecast {edit} />{/if}
</Dialog>
