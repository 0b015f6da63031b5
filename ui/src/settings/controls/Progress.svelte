<!-- @component Says that something is under way. It fades in late, so quick work shows nothing. -->
<script lang="ts">
  import LoaderCircle from "@lucide/svelte/icons/loader-circle";

  const { text }: { text: string } = $props();
</script>

<span class="progress muted" role="status"><LoaderCircle size={14} />{text}</span>

<style>
  span {
    display: inline-flex;
    align-items: center;
    gap: 6px;
    animation: appear 0s 150ms backwards;
  }
  span > :global(svg) {
    animation: turn 900ms linear infinite;
  }
  @keyframes appear {
    from {
      visibility: hidden;
    }
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
</style>
