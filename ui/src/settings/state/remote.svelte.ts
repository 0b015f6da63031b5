import { on as onWindow } from "svelte/events";
import { on } from "../../shared/backend";
import { explain } from "./failure";

/** `focus` is for files that nothing watches: the person may have changed them in another window. */
export type Change = "settings-changed" | "gate-changed" | "activity-changed" | "focus";

const TYPING_PAUSE_MILLISECONDS = 120;
/** A busy agent changes the activity far more often than anyone can read it. */
const ACTIVITY_PACE_MILLISECONDS = 250;

/** Listens for as long as the calling component lives. */
export function whenever(change: Change, handler: () => void): void {
  $effect(() => {
    if (change === "focus") return onWindow(window, change, handler);
    return on(change, change === "activity-changed" ? paced(handler) : handler);
  });
}

/** Calls `handler` at once, and after each pause once more if it was wanted meanwhile. */
function paced(handler: () => void): () => void {
  let [pausing, wanted] = [false, false];
  return function call(): void {
    wanted = pausing;
    if (pausing) return;
    pausing = true;
    handler();
    setTimeout(() => {
      pausing = false;
      if (wanted) call();
    }, ACTIVITY_PACE_MILLISECONDS);
  };
}

/**
 * Something that the backend knows, kept current for as long as a component lives. It loads again
 * when state that `load` reads changes, and on each of `changes`. An overtaken answer is dropped.
 */
export class Remote<T> {
  value = $state.raw<T>();
  error = $state<string>();
  busy = $state(false);
  #turn = $state(0);
  #stale = false;

  constructor(load: () => Promise<T> | undefined, ...changes: Change[]) {
    $effect(() => {
      void this.#turn;
      let latest = true;
      const settle = (value: T | undefined, error?: string): void => {
        if (!latest) return;
        [this.value, this.error, this.busy] = [value, error, false];
        if (this.#stale) this.reload();
      };
      this.#stale = false;
      this.busy = true;
      Promise.resolve(load()).then(settle, (error: unknown) => settle(undefined, explain(error)));
      return () => (latest = false);
    });
    for (const change of changes) whenever(change, () => this.reload());
  }

  /** However often it is called while a load runs, one more load follows. */
  reload(): void {
    if (this.busy) this.#stale = true;
    else this.#turn += 1;
  }
}

/** `read()`, once it has stopped changing for a moment. */
export class Settled<T> {
  value: T;

  constructor(read: () => T) {
    this.value = $state.raw(read());
    $effect(() => {
      const next = read();
      const timer = setTimeout(() => (this.value = next), TYPING_PAUSE_MILLISECONDS);
      return () => clearTimeout(timer);
    });
  }
}
