<!-- @component A path to type, or to pick in the system's dialog. -->
<script lang="ts">
  import type { Wanted } from "../../generated/Wanted";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import { Task } from "../state/task.svelte";
  import Problem from "./Problem.svelte";
  import TextInput from "./TextInput.svelte";

  interface Props {
    label: string;
    wanted: Wanted;
    placeholder?: string;
    value: string;
  }

  let { label, wanted, placeholder, value = $bindable() }: Props = $props();
  const task = new Task();
</script>

<div class="line">
  <TextInput class="grow" aria-label={label} {placeholder} bind:value />
  <Button onclick={() => task.run(async () => (value = (await api.choosePath(wanted, label)) ?? value))}>Choose…</Button>
</div>
<Problem text={task.error} />
