<!-- @component Text for a `.clip` element. If it ends in a path, the folders are cut short before the file's name is. -->
<script lang="ts">
  import { splitFileName } from "../format";
  import Verbatim from "./Verbatim.svelte";

  /** More than the widest window shows on one line. */
  const MAX_CHARACTERS = 300;

  const { text }: { text: string } = $props();
  const [start, name] = $derived(splitFileName(text));
</script>

{#if name}
  <span class="both">
    <span class="clip"><Verbatim text={start.slice(0, MAX_CHARACTERS)} /></span><span class="clip file"><Verbatim text={name} /></span>
  </span>
{:else}
  <Verbatim text={text.slice(0, MAX_CHARACTERS)} />
{/if}

<style>
  .both {
    display: flex;
    min-width: 0;
  }
  .clip {
    unicode-bidi: isolate-override;
    white-space: pre;
  }
  .file {
    flex: none;
    max-width: 100%;
  }
</style>
