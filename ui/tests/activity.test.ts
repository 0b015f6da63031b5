import { expect, test, vi } from "vitest";
import type { Entry } from "../src/generated/Entry";
import type { Query } from "../src/generated/Query";
import { pieces } from "../src/settings/activity/bars";
import { Feed } from "../src/settings/activity/feed.svelte";
import { shortCall } from "../src/settings/activity/wording";
import * as api from "../src/settings/api";
import { request } from "./sample";

vi.mock("../src/settings/api");
vi.mock("../src/settings/paint");

function entry(id: number, fields: Partial<Entry> = {}): Entry {
  const unremarkable = { agent: null, note: null, reasons: [], parts: [], abridged: false, request: request() };
  return { id, time: id * 60_000, project: "/home/dev/shop", call: "ls", verdict: "allow", decided_by: "read", ...unremarkable, ...fields };
}

test("a day's bar holds each of its calls once", () => {
  expect(pieces({ date: "2027-01-31", allowed: 10, refused: 4, asked: 7, asked_and_refused: 4 })).toEqual([
    { outcome: "allowed", asked: false, calls: 7 },
    { outcome: "allowed", asked: true, calls: 3 },
    { outcome: "refused", asked: true, calls: 4 },
  ]);
});

test("a file tool's path is shown from its project or the home folder, and a command as it was", () => {
  const short = (tool: string, path: string): string =>
    shortCall(entry(1, { call: `${tool} ${path}`, request: request({ tool, path }) }), "/home/dev");
  expect(short("write_file", "/home/dev/shop/src/a.rs")).toBe("write_file src/a.rs");
  expect(short("read_file", "/home/dev/shop-old/a.rs")).toBe("read_file ~/shop-old/a.rs");
  expect(shortCall(entry(1, { call: "cat /home/dev/shop/a" }), "/home/dev")).toBe("cat /home/dev/shop/a");
});

test("the feed pages back, adds what is new once, and starts over after the record is cleared", async () => {
  const newestFirst = (newest: number, length: number): number[] => Array.from({ length }, (_, back) => newest - back);
  let record = newestFirst(70, 70).map((id) => entry(id));
  vi.mocked(api.activity).mockImplementation(async ({ before = Infinity, since = 0, limit = 100 }: Query) => {
    const found = record.filter(({ id, time }) => id < before && time >= since);
    const rest = found[limit];
    return { entries: found.slice(0, limit), next: rest ? rest.id + 1 : null };
  });
  const feed = new Feed();
  const shows = (ids: number[]): Promise<void> =>
    vi.waitFor(() => expect([feed.busy, feed.entries?.map(({ id }) => id)]).toEqual([false, ids]), 60_000);

  feed.start({});
  await shows(newestFirst(70, 50));
  feed.older();
  await shows(newestFirst(70, 70));
  record = [entry(71), ...record];
  feed.newer();
  feed.newer();
  await shows(newestFirst(71, 71));
  record = [entry(72)];
  feed.newer();
  await shows([72]);
});
