// Scratch homes for the sections: empty ones, and ones that have seen long use.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { SAYSO_APP, scratch, startDesktop, until } from "../support/index.js";
import { shellCall } from "./payloads.js";

export const SPOOL = "~/.local/share/sayso/activity/spool/waiting.jsonl";
const SOCKET = "~/.local/state/sayso/run/gate.sock";
const PROGRAMS = ["cargo", "npm run", "git", "make", "docker", "pytest", "go", "just"];
const HISTORY_DAYS = 20;

/** A line as agents write them: a read, a command that a rule allows, and a pipe. */
export const USUAL_LINE = "git status --short && cargo test --workspace 2>&1 | tail -n 20";

/** A line of the same shape that only reads, so that Undo keeps nothing. */
export const USUAL_READ = "git status --short && grep -n TODO README.md 2>&1 | tail -n 20";

/** Mostly commands, with some paths and domains. The rule that allows `USUAL_LINE` is the first. */
export function rules(count) {
  const rule = (index) => {
    const action = index % 7 === 0 ? "deny" : "allow";
    if (index % 20 === 1) return { action, kind: "write", pattern: `generated/part${index}/*` };
    if (index % 20 === 2) return { action, kind: "domain", pattern: `host${index}.example.test` };
    return { action, kind: "command", pattern: `${PROGRAMS[index % PROGRAMS.length]} task${index} *` };
  };
  const others = Array.from({ length: count - 1 }, (_, index) => rule(index));
  return [{ action: "allow", kind: "command", pattern: "cargo test *" }, ...others];
}

export class Fixtures {
  #boxes = [];
  #apps = [];
  #used = new Map();

  /** `small` shrinks the large inputs, to try the benchmark itself. */
  constructor(small) {
    this.size = (full) => (small ? full / 50 : full);
  }

  /** A home that lasts until the section ends. */
  box(settings) {
    const box = newBox(settings);
    this.#boxes.push(box);
    return box;
  }

  /** A home with 5,000 rules and this many decisions, which lasts for the run: it is slow to make. */
  async usedBox(decisions) {
    if (!this.#used.has(decisions)) {
      const box = newBox({ rules: rules(this.size(5000)) });
      this.#used.set(decisions, box);
      await fillActivity(box, decisions);
    }
    return this.#used.get(decisions);
  }

  /** Starts the app as a user does, with no WebDriver attached, and lets it finish starting. */
  async startApp(box) {
    await startDesktop(box);
    const app = box.spawn(SAYSO_APP, ["--background"], { cwd: box.home, env: { TERM: "dumb" } });
    this.stopLater(async () => {
      app.kill();
      await app.exited;
    });
    await until(() => `the gate's socket:\n${app.stderr}`, () => box.exists(SOCKET));
    await pause(2000);
    assert.ok(app.running, app.stderr);
    return app;
  }

  stopLater(stop) {
    this.#apps.push(stop);
  }

  /** Ends what the last section started. */
  async release() {
    for (const stop of this.#apps.splice(0)) await stop();
    for (const box of this.#boxes.splice(0)) await box.close();
  }

  async close() {
    await this.release();
    for (const box of this.#used.values()) await box.close();
  }
}

function newBox(settings) {
  return scratch(null, { settings: { first_run_done: true, rules: rules(20), ...settings } });
}

async function fillActivity(box, decisions) {
  await fillSpool(box, decisions);
  const { status, stderr } = await box.sayso(["log", "-n", "1"]);
  assert.equal(status, 0, stderr);
}

/** Has one real call spooled, and writes variations of it beside it. */
export async function fillSpool(box, decisions) {
  await box.sayso(["hook", "claude"], { input: shellCall(box, "cargo test MARK") });
  const { entry, ...stored } = JSON.parse(box.read(SPOOL).trim());
  const step = Math.floor((HISTORY_DAYS * 86_400_000) / decisions);
  const template = JSON.stringify({ ...stored, entry: { ...entry, id: "ID", time: "TIME" } });
  let lines = "";
  for (let age = decisions - 1; age > 0; age -= 1) {
    const time = entry.time - age * step;
    // One call in ten is new; the rest repeat, as agents' calls do.
    const call = `${PROGRAMS[age % PROGRAMS.length]} job${age % 10 === 0 ? age : age % 500}`;
    lines += `\n${template.replace('"ID"', `${time}000`).replace('"TIME"', time).replaceAll("cargo test MARK", call)}`;
    if (age % 10_000 === 1) {
      appendFileSync(box.path(SPOOL), lines);
      lines = "";
    }
  }
}
