<!-- @component What the call would destroy, and whether that could be undone. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Undo from "@lucide/svelte/icons/undo-2";
  import type { Loss } from "../generated/Loss";
  import Notice from "./Notice.svelte";

  const { loss }: { loss: Loss } = $props();
</script>

<Notice tone={loss.can_be_undone ? "neutral" : "deny"} icon={loss.can_be_undone ? Undo : TriangleAlert} title={loss.what}>
  {loss.undo}.
</Notice>
