// Times whole processes with hyperfine, which starts them without a shell.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { loopbackOnly, ROOT, which } from "../support/index.js";

/** The entries take turns, so that a slow moment of the machine falls on all of them. */
const ROUNDS = 5;
const HYPERFINE_VERSION = "1.19.0";

/** `--input` came with hyperfine 1.16, which is newer than Debian 12's. */
function findHyperfine() {
  const tools = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "tools");
  const own = join(tools, "bin/hyperfine");
  const takesInput = (program) => spawnSync(program, ["--help"], { encoding: "utf8" }).stdout?.includes("--input");
  if (takesInput("hyperfine")) return which("hyperfine");
  if (!takesInput(own)) {
    const install = ["install", "--quiet", "--locked", "--root", tools, `hyperfine@${HYPERFINE_VERSION}`];
    console.log(`Building hyperfine ${HYPERFINE_VERSION} into ${tools}, once.`);
    execFileSync("cargo", install, { stdio: "inherit" });
  }
  return own;
}

const HYPERFINE = findHyperfine();

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Another maker's program gets no network. */
const start = ({ box, offline }, [program, ...args], options) =>
  box.run(...(offline ? loopbackOnly(program, args) : [program, args]), options);

/**
 * Gives each entry `{ box, command, input, check, offline }` its `samples`, in milliseconds. It is
 * first run by itself and `check` sees the result, so that a quick failure is never what is timed.
 */
export async function race(entries, { seconds = 2, mostRuns = 1000 } = {}) {
  const runs = new Map();
  for (const entry of entries) {
    const result = await start(entry, entry.command, { input: entry.input });
    assert.equal(result.status, 0, `${entry.name}: ${result.stdout}${result.stderr}`);
    await entry.check?.(result);
    entry.samples = [];
  }
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const entry of entries) {
      const { box, command, input = "" } = entry;
      const [inputFile, results] = [box.write(join(box.root, "input"), input), join(box.root, "times.json")];
      const wanted = runs.get(entry) ?? 2;
      const options = ["-N", "--style=none", "--warmup=1", `--runs=${wanted}`, `--input=${inputFile}`];
      const { status, stderr } = await start(entry, [HYPERFINE, ...options, `--export-json=${results}`, command.map(quoted).join(" ")]);
      assert.equal(status, 0, `${entry.name}: ${stderr}`);
      const [{ times, median }] = JSON.parse(box.read(results)).results;
      entry.samples.push(...times.map((time) => time * 1000));
      runs.set(entry, Math.max(2, Math.ceil(Math.min(mostRuns, seconds / median) / (ROUNDS - 1))));
    }
  }
  return entries;
}

/** The most memory that one run of an entry holds, in MiB. */
export async function peakMemory(entry) {
  const { box, command, input } = entry;
  const report = join(box.root, "memory");
  const { status, stderr } = await start(entry, [which("time"), "--format=%M", `--output=${report}`, ...command], { input });
  assert.equal(status, 0, stderr);
  return Number(box.read(report)) / 1024;
}

export const residentMiB = (pid) => Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1]) / 1024;
