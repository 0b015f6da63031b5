<!-- @component An agent's text in colour, whole: it wraps, and is never cut short. -->
<script lang="ts">
  import type { Segment } from "../generated/Segment";
  import Chunked from "./Chunked.svelte";
  import { toLines, wrappedHeight } from "./lines";

  interface Props {
    segments: Segment[];
    /** Whether to mark the stretches that need approval. */
    marked?: boolean;
  }

  const { segments, marked = true }: Props = $props();
</script>

<div class="text">
  <Chunked items={toLines(segments)} height={(line) => wrappedHeight(line.length)}>
    {#snippet row(line)}
      <code
        >{#each line.segments as { text, kind, asks }, index (index)}<span class={[kind, marked && asks && "asks"]}
            >{text}</span
          >{/each}</code
      >
    {/snippet}
  </Chunked>
</div>

<style>
  .text {
    min-width: 0;
  }
  code {
    display: block;
    min-height: 20px;
    font-size: var(--code-size, var(--text-sm));
    line-height: 20px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 4;
    cursor: text;
    /* In the order that the shell reads it, even among right-to-left letters. */
    direction: ltr;
    unicode-bidi: bidi-override;
  }
  .program,
  .keyword {
    color: var(--accent-text);
    font-weight: 600;
  }
  .flag {
    color: var(--syntax-flag);
  }
  .string,
  .heredoc {
    color: var(--syntax-string);
  }
  .variable {
    color: var(--syntax-variable);
  }
  .operator {
    color: var(--text-muted);
    font-weight: 600;
  }
  .comment {
    color: var(--text-muted);
    font-style: italic;
  }
  .asks {
    background: var(--ask-soft);
    box-shadow: 0 1px 0 var(--ask);
  }
  .hidden,
  .secret {
    padding: 0 3px;
    border-radius: 4px;
    background: var(--deny-soft);
    box-shadow: inset 0 0 0 1px currentcolor;
    color: var(--deny);
    font-size: 0.88em;
  }
  .secret {
    background: var(--hover);
    color: var(--text-muted);
  }
</style>
