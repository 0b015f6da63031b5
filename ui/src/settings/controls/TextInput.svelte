<!-- @component A field for commands, paths and names, which must stay exactly as typed. -->
<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  let { value = $bindable(""), class: extra, ...rest }: Omit<HTMLInputAttributes, "value"> & { value?: string } = $props();
</script>

<input autocomplete="off" autocapitalize="off" autocorrect="off" spellcheck="false" class={["mono", extra]} {...rest} bind:value />
