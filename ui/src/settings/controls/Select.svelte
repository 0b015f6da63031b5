<!-- @component Always ends up showing `value`, also when a change could not be saved. -->
<script lang="ts" generics="T extends string | number">
  import type { HTMLSelectAttributes } from "svelte/elements";

  interface Props extends Omit<HTMLSelectAttributes, "value" | "onchange"> {
    value: T;
    options: readonly (readonly [T, string])[];
    onchange: (value: T) => unknown;
  }

  const { value, options, onchange, ...rest }: Props = $props();

  async function choose(select: HTMLSelectElement): Promise<void> {
    const chosen = options[select.selectedIndex];
    if (chosen) await onchange(chosen[0]);
    select.selectedIndex = options.findIndex(([option]) => option === value);
  }
</script>

<select {...rest} {value} onchange={({ currentTarget }) => choose(currentTarget)}>
  {#each options as [option, label] (option)}<option value={option}>{label}</option>{/each}
</select>

<style>
  select {
    max-width: 100%;
    text-overflow: ellipsis;
  }
</style>
