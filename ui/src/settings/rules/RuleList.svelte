<!-- @component One block of rules, to reorder by pointer or keyboard. Only the rows in sight are drawn. -->
<script lang="ts">
  import GripVertical from "@lucide/svelte/icons/grip-vertical";
  import { type Snippet, tick } from "svelte";
  import type { Placed } from "../../generated/Placed";
  import { attempt } from "../state/toast.svelte";
  import { save } from "./edits";

  const ROW_HEIGHT = 40;
  const ROWS_IN_SIGHT = 12.5;
  const SPARE_ROWS = 6;

  interface Props {
    label: string;
    items: Placed[];
    /** Not while a search hides some of a rule's neighbours. */
    movable: boolean;
    row: Snippet<[Placed]>;
  }

  const { label, items, movable, row }: Props = $props();

  let scroller = $state<HTMLElement>();
  let scrolled = $state(0);
  let marked = $state<number>();
  let drag = $state<{ item: Placed; from: number; to: number }>();
  let moving = false;

  const spare = $derived(scrolled > 0 ? SPARE_ROWS : 1);
  const first = $derived(Math.max(0, Math.min(Math.floor(scrolled / ROW_HEIGHT), items.length) - spare));
  const drawn = $derived.by(() => {
    const end = Math.min(items.length, Math.ceil(scrolled / ROW_HEIGHT + ROWS_IN_SIGHT) + spare);
    const places = Array.from({ length: end - first }, (_, offset) => first + offset);
    // The dragged row holds the pointer, so it has to stay, however far the list scrolls.
    if (drag && drag.from < first) places.unshift(drag.from);
    if (drag && drag.from >= end) places.push(drag.from);
    // Keyed by rule, so that an open dropdown stays with its own rule when a popup saves another.
    const keys: string[] = [];
    return places.flatMap((place) => {
      const item = items[place];
      if (!item) return [];
      const identity = JSON.stringify({ ...item.rule, action: null });
      const key = keys.includes(identity) ? `${identity}${item.index}` : identity;
      keys.push(key);
      return [{ key, place, item }];
    });
  });

  /** Where the row at `place` is drawn, with room made for the one being dragged. */
  function slot(place: number): number {
    if (!drag) return place;
    if (place === drag.from) return drag.to;
    return place + Number(place >= drag.to && place < drag.from) - Number(place <= drag.to && place > drag.from);
  }

  function scrollTo(place: number): void {
    if (!scroller) return;
    const top = place * ROW_HEIGHT;
    scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + ROW_HEIGHT - scroller.clientHeight));
    scrolled = scroller.scrollTop;
  }

  /** Marks the rule with this index if it is in this block, and gives its handle. */
  export async function reveal(index: number): Promise<HTMLElement | null | undefined> {
    const place = items.findIndex((item) => item.index === index);
    marked = place < 0 ? undefined : index;
    if (place < 0) return;
    scrollTo(place);
    await tick();
    return scroller?.querySelector<HTMLElement>(".marked .handle");
  }

  async function put(item: Placed, to: number): Promise<void> {
    const target = items[to];
    if (moving || !target || target.index === item.index) return;
    moving = true;
    await attempt(async () => {
      const moved = await save({ op: "move", ...item, to: target.index, past: target.rule });
      drag = undefined;
      if (moved) (await reveal(moved.index))?.focus();
    });
    moving = false;
  }

  function step(event: KeyboardEvent, item: Placed, place: number): void {
    const to = { ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: items.length - 1 }[event.key];
    if (to === undefined || !movable) return;
    event.preventDefault();
    void put(item, to);
  }

  function grab(event: PointerEvent & { currentTarget: HTMLElement }, item: Placed, place: number): void {
    if (event.button !== 0 || !movable) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    drag = { item, from: place, to: place };
  }

  function follow({ clientY }: PointerEvent): void {
    if (!drag || !scroller) return;
    const place = Math.floor((clientY - scroller.getBoundingClientRect().top + scroller.scrollTop) / ROW_HEIGHT);
    drag.to = Math.max(0, Math.min(items.length - 1, place));
    scrollTo(drag.to);
  }

  async function drop(): Promise<void> {
    if (drag) await put(drag.item, drag.to);
    drag = undefined;
  }
</script>

<svelte:window onpointermove={follow} onpointerup={drop} onpointercancel={() => (drag = undefined)} />

<div
  bind:this={scroller}
  style:max-height="{ROWS_IN_SIGHT * ROW_HEIGHT}px"
  onscroll={({ currentTarget }) => (scrolled = currentTarget.scrollTop)}
>
  <ol aria-label={label} class={{ dragging: drag }} style:height="{items.length * ROW_HEIGHT}px">
    {#each drawn as { key, place, item } (key)}
      <li
        class={{ marked: item.index === marked, lifted: place === drag?.from }}
        style:top="{slot(place) * ROW_HEIGHT}px"
        style:height="{ROW_HEIGHT}px"
        aria-posinset={place + 1}
        aria-setsize={items.length}
      >
        <button
          type="button"
          class="handle plain"
          aria-label="Move {item.rule.pattern}"
          aria-disabled={!movable}
          title={movable ? "Drag, or press the arrow keys, Home or End" : "Clear the search to reorder"}
          onkeydown={(event) => step(event, item, place)}
          onpointerdown={(event) => grab(event, item, place)}
        >
          <GripVertical size={14} />
        </button>
        {@render row(item)}
      </li>
    {/each}
  </ol>
</div>

<style>
  div {
    border-radius: 11px;
    overflow: hidden auto;
  }
  ol {
    position: relative;
    overflow: clip;
  }
  li {
    position: absolute;
    inset-inline: 0;
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 0 8px 0 4px;
    background: var(--surface);
    box-shadow: 0 -1px var(--border);
  }
  .dragging li {
    transition: top 110ms ease-out;
  }
  .marked {
    animation: mark 1.6s ease-in;
  }
  .lifted {
    z-index: 1;
    box-shadow: var(--shadow);
  }
  .handle {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 28px;
    margin-right: -8px;
    outline-offset: -2px;
    color: var(--text-muted);
    cursor: grab;
    touch-action: none;
  }
  .lifted .handle {
    cursor: grabbing;
  }
  .handle[aria-disabled="true"] {
    opacity: 0.35;
    cursor: default;
  }
  @keyframes mark {
    from {
      background: var(--accent-soft);
    }
  }
</style>
