<!-- @component A modal sheet, open for as long as it is mounted. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "../../shared/Button.svelte";
  import { Task } from "../state/task.svelte";
  import Problem from "./Problem.svelte";
  import Progress from "./Progress.svelte";

  interface Props {
    title: string;
    /** The main button. Without one the sheet only informs. */
    confirm?: string;
    dismiss?: string;
    danger?: boolean;
    disabled?: boolean;
    wide?: boolean;
    /** It keeps one height, so that its buttons stay put while its content loads or unfolds. */
    steady?: boolean;
    /** The sheet closes when this succeeds, and shows why if it fails. */
    onconfirm?: () => Promise<unknown>;
    onclose: () => void;
    children: Snippet;
  }

  const { title, confirm, dismiss, danger, disabled, wide, steady, onconfirm, onclose, children }: Props = $props();
  const id = $props.id();
  const task = new Task();
  let dialog = $state<HTMLDialogElement>();

  $effect(() => {
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:not([type=checkbox]), textarea")?.focus();
  });

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    void task.run(async () => {
      await onconfirm?.();
      dialog?.close();
    });
  }
</script>

<dialog bind:this={dialog} class={{ wide, steady }} aria-labelledby={id} {onclose}>
  <form onsubmit={submit}>
    <h2 {id}>{title}</h2>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="body stack" tabindex="0">{@render children()}</div>
    <footer class="line">
      <div class="grow">
        {#if task.busy}<Progress text="Working…" />{/if}
        <Problem text={task.error} />
      </div>
      <Button onclick={() => dialog?.close()}>{dismiss ?? (confirm ? "Cancel" : "Close")}</Button>
      {#if confirm}<Button type="submit" variant={danger ? "danger" : "primary"} {disabled} data-once>{confirm}</Button>{/if}
    </footer>
  </form>
</dialog>

<style>
  dialog {
    width: 500px;
    max-width: calc(100vw - 24px);
    max-height: none;
    margin-top: 8vh;
    padding: 0;
    border: 1px solid var(--border);
    border-radius: 14px;
    background: var(--surface);
    box-shadow: var(--shadow);
    color: inherit;
    animation: drop 140ms ease-out;
  }
  .wide {
    width: 660px;
  }
  dialog::backdrop {
    background: rgb(10 10 20 / 42%);
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: 86vh;
  }
  .steady form {
    height: 620px;
  }
  h2 {
    padding: 18px 20px 6px;
    font-size: var(--text-lg);
    font-weight: 650;
    letter-spacing: -0.01em;
  }
  .body {
    flex-grow: 1;
    grid-auto-rows: max-content;
    gap: 14px;
    padding: 6px 20px 18px;
    outline: none;
    overflow-y: auto;
  }
  footer {
    justify-content: end;
    padding: 12px 20px;
    border-top: 1px solid var(--border);
    background: var(--bg);
  }
  @keyframes drop {
    from {
      translate: 0 -8px;
    }
  }
</style>
