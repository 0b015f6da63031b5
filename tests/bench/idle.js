import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { findWindow, SAYSO_APP, until, xdotool } from "../support/index.js";
import { startBareApp } from "./bare.js";
import { sample, table } from "./report.js";

const SETTLE_MS = 5000;

/** A file of /proc, or nothing if its process or thread has just ended. */
function proc(read, path, nothing) {
  try {
    return read(`/proc/${path}`, "utf8");
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return nothing;
    throw error;
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const field = (path, name) => Number(proc(readFileSync, path, "").match(new RegExp(`^${name}:\\s+(\\d+)`, "m"))?.[1] ?? 0);
const threads = (pid) => proc(readdirSync, `${pid}/task`, []).map((thread) => `${pid}/task/${thread}`);

/** A process and all below it: WebKit's web and network processes count too. */
function family(pid) {
  const children = threads(pid).flatMap((thread) => proc(readFileSync, `${thread}/children`, "").match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(family)];
}

/** Memory with shared pages split among their users, and how often its threads woke, second by second. */
async function observe(name, pid, seconds) {
  await pause(SETTLE_MS);
  const switches = () =>
    new Map(family(pid).flatMap(threads).map((thread) => [thread, field(`${thread}/status`, "voluntary_ctxt_switches")]));
  const memory = [];
  const wakeups = await sample(seconds, async () => {
    const before = switches();
    await pause(1000);
    memory.push(sum(family(pid).map((each) => field(`${each}/smaps_rollup`, "Pss"))) / 1024);
    return sum([...switches()].map(([thread, now]) => now - (before.get(thread) ?? 0)));
  });
  return { name: `${name} (${family(pid).length} processes)`, memory, wakeups };
}

export async function measure(fixtures) {
  // One at a time, or each would be charged for only half of WebKit's shared pages.
  const box = fixtures.box();
  const bareApp = await startBareApp(box);
  const bare = await observe("a bare one-window app", bareApp.pid, 5);
  await bareApp.stop();

  const { pid } = await fixtures.startApp(box);
  const idle = await observe("Sayso", pid, 5);
  await box.run(SAYSO_APP, [], { env: { TERM: "dumb" } });
  const window = await until("Settings", () => findWindow(box, "Sayso"));
  const open = await observe("with Settings open", pid, 1);
  await xdotool(box, "windowactivate", "--sync", window, "key", "--clearmodifiers", "alt+F4");
  await until("Settings to close", async () => !(await findWindow(box, "Sayso")));
  const closed = await observe("after closing Settings", pid, 5);

  const against = { name: bare.name, short: "bare", samples: bare.memory };
  const row = ({ name, memory }, atMost) => ({ name, samples: memory, against, atMost });
  table("MiB", [against, row(idle, 1.25), row(open), row(closed, 1.25)]);
  table("wake-ups/s", [bare, idle, closed].map(({ name, wakeups }) => ({ name, samples: wakeups })));
}
