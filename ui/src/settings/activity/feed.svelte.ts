import type { Entry } from "../../generated/Entry";
import type { Query } from "../../generated/Query";
import * as api from "../api";
import { painted } from "../paint";
import { explain } from "../state/failure";

const PAGE = 50;
/** Enough to fill the window. They are drawn before the rest of their page is asked for. */
const FIRST_ROWS = 14;
/** Live entries push older ones out past this, so a window left open does not grow for ever. */
const MAX_LIVE = 500;
/** An entry may be written after one that is a little newer. */
const LATE_MILLISECONDS = 10_000;

/** The entries that match a query, newest first, shown as they are found. */
export class Feed {
  entries = $state.raw<Entry[]>();
  /** Where the older entries start, while there may be any. */
  next = $state<number>();
  busy = $state(false);
  error = $state<string>();
  #query: Query = {};
  #run = 0;
  #stale = false;

  start(query: Query): void {
    this.#query = query;
    void this.#work((current) => this.#fill(current, []));
  }

  older(): void {
    if (!this.busy) void this.#work((current) => this.#fill(current, this.entries ?? [], this.next));
  }

  /** Adds what has been recorded since the newest entry on show. */
  newer(): void {
    this.#stale = this.busy;
    if (this.busy) return;
    void this.#work(async (current) => {
      const shown = this.entries ?? [];
      const [newest] = shown;
      if (!newest) return this.#fill(current, []);
      const page = await api.activity({ ...this.#query, since: newest.time - LATE_MILLISECONDS, limit: PAGE });
      if (!current()) return;
      // Either more is new than one page holds, or the activity has been cleared.
      if (!page.entries.some(({ id }) => id === newest.id)) return this.#fill(current, []);
      const fresh = page.entries.filter(({ id }) => id >= (this.next ?? 0) && !shown.some((entry) => entry.id === id));
      const all = [...fresh, ...shown].sort((a, b) => b.id - a.id);
      this.entries = all.slice(0, Math.max(MAX_LIVE, shown.length));
      if (this.entries.length < all.length) this.next = this.entries.at(-1)?.id;
    });
  }

  stop(): void {
    this.#run += 1;
  }

  async #fill(current: () => boolean, kept: Entry[], before?: number): Promise<void> {
    const wanted = kept.length + PAGE;
    do {
      const page = await api.activity({ ...this.#query, before, limit: kept.length > 0 ? wanted - kept.length : FIRST_ROWS });
      if (!current()) return;
      this.entries = kept = [...kept, ...page.entries];
      this.next = before = page.next ?? undefined;
      if (page.entries.length > 0) await painted();
    } while (current() && before !== undefined && kept.length < wanted);
  }

  async #work(job: (current: () => boolean) => Promise<void>): Promise<void> {
    const run = (this.#run += 1);
    const current = (): boolean => run === this.#run;
    this.busy = true;
    const error = await job(current).then(() => undefined, explain);
    if (!current()) return;
    [this.error, this.busy] = [error, false];
    if (this.#stale) this.newer();
  }
}
