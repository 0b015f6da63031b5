<!-- @component The agent's own reason for the call, which nothing has checked. -->
<script lang="ts">
  const { claim }: { claim: string } = $props();
</script>

<p>The agent says: <q>{claim}</q></p>

<style>
  p {
    margin-top: -4px;
    color: var(--text-muted);
    font-size: var(--text-sm);
    overflow-wrap: anywhere;
  }
  q {
    font-style: italic;
  }
</style>
