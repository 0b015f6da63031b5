<script lang="ts">
  import Row from "./Row.svelte";

  interface Props {
    label: string;
    hint?: string;
    checked: boolean;
    onchange: (checked: boolean) => unknown;
  }

  const { label, hint, checked, onchange }: Props = $props();
</script>

<Row {label} {hint}>
  {#snippet children(labelled)}
    <button {...labelled} type="button" role="switch" aria-label={label} aria-checked={checked} onclick={() => onchange(!checked)}></button>
  {/snippet}
</Row>

<style>
  button {
    width: 38px;
    height: 22px;
    margin: 0;
    padding: 2px;
    border: 0;
    border-radius: 11px;
    background: #8c8c99;
    transition: background 140ms;
  }
  button::before {
    display: block;
    width: 18px;
    height: 18px;
    border-radius: 50%;
    background: #fff;
    box-shadow: 0 1px 2px rgb(0 0 0 / 25%);
    content: "";
    transition: translate 140ms ease-out;
  }
  [aria-checked="true"] {
    background: var(--accent);
  }
  [aria-checked="true"]::before {
    translate: 16px;
  }
  @media (prefers-color-scheme: dark) {
    [aria-checked="false"] {
      background: var(--border-strong);
    }
  }
</style>
