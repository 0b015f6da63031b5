<!-- @component A field that adds what is typed to a list, and keeps it if that fails. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { Snippet } from "svelte";
  import Button from "../../shared/Button.svelte";
  import { Task } from "../state/task.svelte";
  import Problem from "./Problem.svelte";
  import TextInput from "./TextInput.svelte";

  interface Props {
    /** What the button does: "Add domain". */
    action: string;
    label: string;
    placeholder: string;
    value?: string;
    onadd: (text: string) => Promise<unknown>;
    /** Shown below the field, until adding fails. */
    children?: Snippet;
  }

  let { action, label, placeholder, value = $bindable(""), onadd, children }: Props = $props();
  const task = new Task();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const typed = value;
    void task.run(async () => {
      await onadd(typed.trim());
      if (value === typed) value = "";
    });
  }
</script>

<form class="line" onsubmit={submit}>
  <TextInput class="grow" aria-label={label} {placeholder} bind:value oninput={() => (task.error = undefined)} />
  <Button type="submit" icon={Plus} aria-label={action} disabled={!value.trim()}>Add</Button>
</form>
{#if task.error}<Problem text={task.error} />{:else}{@render children?.()}{/if}
