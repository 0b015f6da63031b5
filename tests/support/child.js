import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { until } from "./until.js";

const alive = new Set();

// Each child has a group of its own, so an interrupted run would otherwise leave them all behind.
process.on("exit", () => alive.forEach((child) => child.stop()));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

/** A process in a group of its own, with all that it has printed so far. */
export class Child {
  stdout = "";
  stderr = "";
  running = true;
  stopSignal = "SIGKILL";
  #seen = { stdout: 0, stderr: 0 };

  /** Standard input gets `input` and is closed, unless `input` is null. */
  constructor(program, args, { input = "", ...options }) {
    this.process = spawn(program, args, { ...options, detached: true });
    this.pid = this.process.pid;
    alive.add(this);
    for (const stream of ["stdout", "stderr"]) {
      this.process[stream].setEncoding("utf8").on("data", (text) => (this[stream] += text));
    }
    // A program may exit without reading its input.
    this.process.stdin.on("error", () => {});
    if (input !== null) this.process.stdin.end(input);

    /** Resolves when the process has ended, even if one that it started still holds its streams. */
    this.exited = new Promise((resolve) => this.process.on("exit", resolve).on("error", resolve));
    this.exited.then(() => (this.running = false));
    /** @type {Promise<{status: number | null, signal: string | null, stdout: string, stderr: string}>} */
    this.done = new Promise((resolve, reject) => {
      this.process.on("error", reject).on("close", (status, signal) => {
        alive.delete(this);
        resolve({ status, signal, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  write(text) {
    this.process.stdin.write(text);
  }

  /** Waits for `pattern` in what was printed after the last match, colours aside. */
  expect(pattern, stream = "stdout") {
    return until(
      () => `${pattern} in:\n${this.stdout}\n${this.stderr}`,
      () => {
        const match = stripVTControlCharacters(this[stream]).slice(this.#seen[stream]).match(pattern);
        if (match) this.#seen[stream] += match.index + match[0].length;
        return match;
      },
    );
  }

  /** Signals the process alone. */
  kill(signal = "SIGTERM") {
    this.process.kill(signal);
  }

  /** Kills the whole group. */
  async stop() {
    // Once everything has closed, the group's id may be someone else's.
    if (!alive.has(this) || this.pid === undefined) return;
    try {
      process.kill(-this.pid, this.stopSignal);
    } catch (error) {
      if (error.code !== "ESRCH" && error.code !== "EPERM") throw error;
    }
    await this.exited;
    this.process.stdout.destroy();
    this.process.stderr.destroy();
  }
}
