<script lang="ts" generics="Value">
  interface Props {
    label: string;
    options: [Value, string][];
    value: Value;
  }

  let { label, options, value = $bindable() }: Props = $props();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as [option, words] (option)}
    <label><input type="radio" name={label} value={option} bind:group={value} />{words}</label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    padding: 2px;
    border-radius: var(--radius);
    background: var(--hover);
  }
  label {
    position: relative;
    padding: 3px 10px;
    border-radius: 6px;
    color: var(--text-muted);
    font-size: var(--text-sm);
    font-weight: 500;
  }
  label:has(:checked) {
    background: var(--surface);
    box-shadow: 0 0 0 1px var(--border-strong), var(--shadow-sm);
    color: var(--text);
  }
  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    border-radius: inherit;
    appearance: none;
    outline-offset: 0;
  }
</style>
