<!-- @component Stands below a call in Activity that changed or deleted files. -->
<script lang="ts">
  import Undo from "@lucide/svelte/icons/undo-2";
  import type { UndoCall } from "../../generated/UndoCall";
  import Button from "../../shared/Button.svelte";
  import { count } from "../format";

  const { call, onopen }: { call: UndoCall; onopen: () => void } = $props();
</script>

<div class="line">
  <Button size="small" icon={call.is_undone ? undefined : Undo} aria-label="Undo call {call.id}" onclick={onopen}>
    {call.is_undone ? "Undone" : "Undo"}
  </Button>
  <span class="muted">Files: {call.files}</span>
  {#if call.passed_over > 0}<span class="passed">{count(call.passed_over, "file")} passed over</span>{/if}
</div>

<style>
  div {
    padding: 0 16px 8px 152px;
  }

  .passed {
    color: var(--ask);
    font-size: var(--text-sm);
  }

  @media (width < 900px) {
    div {
      padding-left: 106px;
    }
  }
</style>
