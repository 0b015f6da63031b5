<!-- @component Picks a length of time. One that was written into the settings file is offered too. -->
<script lang="ts">
  import { count } from "../format";
  import type { Labelled } from "./Row.svelte";
  import Select from "./Select.svelte";

  interface Props extends Labelled {
    value: number;
    unit: "second" | "day";
    usual: number[];
    onchange: (value: number) => unknown;
  }

  const { value, unit, usual, ...rest }: Props = $props();

  const words = (span: number): string =>
    unit === "second" && span % 60 === 0 ? count(span / 60, "minute") : count(span, unit);
  const spans = $derived((usual.includes(value) ? usual : [...usual, value]).toSorted((a, b) => a - b));
</script>

<Select {...rest} {value} options={spans.map((span) => [span, words(span)] as const)} />
