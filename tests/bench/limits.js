import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { SAYSO, SAYSO_HOOK } from "../support/index.js";
import { rules } from "./fixtures.js";
import { shellCall } from "./payloads.js";
import { peakMemory, race, residentMiB } from "./processes.js";
import { count, table } from "./report.js";

const HUGE = 7.7 * 2 ** 20;
const MB = 2 ** 20 / 1e6;
const QUICK = { seconds: 0.5 };

const filled = (text) => text.repeat(HUGE / text.length);
const HUGE_LINES = {
  "7.7 MiB of one-letter words": `echo ${filled("a ")}`,
  "7.7 MiB of long words": `echo ${filled(`${"a".repeat(41)} `)}`,
  "7.7 MiB of variables": `echo ${filled("$x")}`,
  "7.7 MiB of words in a heredoc": `cat <<E\n${filled("a ")}\nE`,
};

function hook(name, box, line, expected, row) {
  const check = ({ stdout }) => assert.match(stdout, expected);
  return { name, box, command: [SAYSO_HOOK, "claude"], input: shellCall(box, line), check, ...row };
}

async function memory(fixtures) {
  const [closed, open] = [fixtures.box(), fixtures.box()];
  const app = await fixtures.startApp(open);
  const [rows, before] = [[], residentMiB(app.pid)];
  for (const [name, line] of Object.entries(HUGE_LINES)) {
    rows.push({ name: `${name}, app closed`, samples: [(await peakMemory(hook(name, closed, line))) * MB], atMost: 250 });
    assert.match((await open.run(SAYSO_HOOK, ["claude"], { input: shellCall(open, line) })).stdout, /permissionDecision/);
  }
  await open.sayso(["log", "-n", "1"]);
  await pause(1000);
  table("MB", [...rows, { name: "what the app has grown by after all of them", samples: [(residentMiB(app.pid) - before) * MB] }]);
}

/** Rows for `entry` at one size and at ten times that. */
function tenfold(entry, size) {
  const small = { ...entry(size), short: "a tenth" };
  return [small, { ...entry(10 * size), against: small, atMost: 12 }];
}

export async function measure(fixtures) {
  await memory(fixtures);
  const box = fixtures.box();
  const exports = (lines) => {
    const line = Array.from({ length: lines }, (_, at) => `export NAME${at}=value${at}\n`).join("");
    return hook(`${count(lines)} \`export\` lines`, box, `${line}ls`, /"allow"/);
  };
  const withRules = (name, args) => (length) => {
    const box = fixtures.box({ rules: rules(length) });
    box.write("rules.json", JSON.stringify({ version: 1, rules: rules(length) }));
    return { name: `${name}, ${count(length)} rules`, box, command: [SAYSO, "rules", ...args] };
  };
  const entries = [
    hook("`env` 100,000 times before a command", box, `${"env ".repeat(100_000)}ls`, /"deny".*200,000 words/, { atMost: 100 }),
    ...tenfold(exports, 500),
    ...tenfold(withRules("`rules list`", ["list"]), 2000),
    ...tenfold(withRules("a repeated `rules import`", ["import", "rules.json"]), 2000),
  ];
  table("ms", await race(entries, QUICK));
}
