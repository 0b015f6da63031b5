import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { SAYSO, SAYSO_HOOK, which } from "../support/index.js";
import { shellCall } from "./payloads.js";
import { race } from "./processes.js";
import { count, sample, table, timed } from "./report.js";
import { fill } from "./trees.js";

const STORE = "~/.local/share/sayso/undo/v1";
const UNCOMMITTED = 20;

const shell = (box, line) => execFileSync("bash", ["-ec", line], { cwd: box.project, env: box.env, encoding: "utf8" });
const contents = (box) => readdirSync(box.path(`${STORE}/contents`)).length;

async function tree(fixtures, files) {
  const [box, off] = [fixtures.box({ presets: ["edit"] }), fixtures.box({ undo: { enabled: false } })];
  fill(box.project, files, (file) => `line ${file % 5000}\n`);
  shell(box, "git add -A; git -c gc.auto=0 commit -qm first; git gc -q");
  for (let file = 0; file < UNCOMMITTED; file += 1) box.write(file % 2 ? `src/part0/file${file}.txt` : `notes/${file}.md`, `work ${file}\n`);
  shell(box, "sleep 1; git status > /dev/null");
  off.project = box.project;
  await fixtures.startApp(box);
  await fixtures.startApp(off);

  const hook = (name, box, line, row) => ({ name, box, command: [SAYSO_HOOK, "claude"], input: shellCall(box, line), ...row });
  const first = await timed(() => box.run(SAYSO_HOOK, ["claude"], { input: shellCall(box, "cargo test") }));
  assert.equal(contents(box), UNCOMMITTED);
  const status = { name: `git status, ${count(files)} files`, short: "git status", box, command: [which("git"), "status"] };
  const unkept = hook("a read's hook, Undo off", off, "git log");
  const rows = await race([
    status,
    hook("the hook of a build: keeps the unchanged tree", box, "cargo test", { against: status, atMost: 1.5 }),
    unkept,
    hook("a read's hook, Undo on", box, "git log", { against: unkept, atMost: 1.05 }),
  ]);
  const edit = await race([hook("the hook of an edit to one file", box, "echo x > notes/0.md")]);
  table("ms", [...rows, ...edit, { name: "the first keep", samples: [first] }]);
  assert.equal(contents(box), UNCOMMITTED, "an unchanged file was stored again");
}

async function cap(fixtures) {
  const [calls, limit] = [fixtures.size(10_000), 20];
  const box = fixtures.box({ mode: "auto", undo: { max_mb: limit } });
  await fixtures.startApp(box);
  const taken = [];
  const times = await sample(calls, async (call) => {
    if (call % 100 === 99) taken.push((Number(shell(box, `du -sk ${STORE} | cut -f1`)) * 1024) / 1e6);
    return timed(() => box.sayso(["run", "-c", `head -c 20000 /dev/urandom > data${call % 7}; sleep 0`]));
  });
  assert.ok(Math.max(...taken) <= limit);
  table("MB", [{ name: `the store through ${count(calls)} calls that each replace a file`, samples: taken, atMost: limit }]);
  const time = (name, ...args) => ({ name, box, command: [SAYSO, "undo", ...args] });
  table("ms", [{ name: "one such call", samples: times }, ...(await race([time("undo --list", "--list"), time("undo --dry-run", "--dry-run")]))]);
}

export async function measure(fixtures) {
  for (const files of [3000, fixtures.size(300_000)]) {
    await tree(fixtures, files);
    await fixtures.release();
  }
  await cap(fixtures);
}
