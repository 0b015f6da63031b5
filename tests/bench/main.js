// `node tests/bench/main.js [--small] [SECTION...]`. It measures the release build, unless
// SAYSO_BIN_DIR names another folder. A missed target is printed; only a broken section fails the run.

import { availableParallelism, cpus, release, type } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

// The test harness reads this as it loads.
process.env.SAYSO_BIN_DIR ??= join(process.env.CARGO_TARGET_DIR ?? "target", "release");
const { BIN } = await import("../support/index.js");
const { Fixtures } = await import("./fixtures.js");

const SECTIONS = {
  hook: "The hook, as a whole process",
  used: "The hook after long use",
  limits: "Huge lines, and long lists of rules",
  search: "An agent's Grep tool in a large project",
  closed: "With the app closed: the first `sayso log`, and a frozen keyring",
  check: "`sayso check --json` as its input grows",
  acting: "Running and fetching",
  sandbox: "The sandbox",
  tokens: "Secrets that are bound to a host",
  undo: "Undo",
  popup: "From request to painted popup",
  pages: "Settings, from a click or a key to the first result",
  idle: "The idle app",
  load: "The app's own process, while 64 clients call and 200 requests wait",
};

const { values, positionals } = parseArgs({ options: { small: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown || process.platform !== "linux") {
  console.error(
    unknown
      ? `error: there is no section "${unknown}"\nhelp: choose from ${Object.keys(SECTIONS).join(", ")}`
      : "error: the benchmarks need Linux, for Xvfb, bubblewrap and /proc",
  );
  process.exit(2);
}

console.log(`${BIN}\n${cpus()[0].model}, ${availableParallelism()} cores, ${type()} ${release()}`);
const fixtures = new Fixtures(values.small);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => fixtures.close().then(() => process.exit(1)));

for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  console.log(`\n## ${SECTIONS[name]}`);
  try {
    const { measure } = await import(`./${name}.js`);
    await measure(fixtures);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  await fixtures.release();
}
await fixtures.close();
console.log(`\nTook ${Math.round(performance.now() / 1000)} s.`);
