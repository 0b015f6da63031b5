// Random changes by calls and by the person, with `kill -9` at random moments. SAYSO_SEED and SAYSO_UNDO_ROUNDS vary it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { scratch } from "../support/index.js";
import { calls, shell, tree, undo } from "./undo/project.js";

const SEED = process.env.SAYSO_SEED ?? "1";
const ROUNDS = Number(process.env.SAYSO_UNDO_ROUNDS ?? 60);
const NAMES = ["a", "b.db", "src/c", "src/d", "src/deep/e", "docs/f", "docs/g.db"];

let draws = 0;
const below = (count) => createHash("sha1").update(`${SEED} ${(draws += 1)}`).digest().readUInt32LE() % count;
const pick = (items) => items[below(items.length)];
const files = (box) => Object.fromEntries(Object.entries(tree(box.project)).filter(([name]) => !/\/$|\.sayso-undo-draft$/.test(name)));

function change() {
  const [name, other] = [pick(NAMES), pick(NAMES)];
  const make = `mkdir -p src/deep docs; rm -f ${name}`;
  return pick([
    `${make}; yes ${draws} | head -c ${pick([9, 5000, 2_000_000])} > ${name}`,
    `${make}; echo ${draws} > ${name}`,
    `${make}; ln -s nowhere${draws} ${name}`,
    `test -f ${name} && echo ${draws} >> ${name}`,
    `test -f ${name} && chmod ${pick([600, 644, 755])} ${name}`,
    `rm -f ${name}`,
    `rm -rf ${pick(["src", "docs"])}`,
    `mkdir -p src/deep docs; mv ${name} ${other}`,
  ]);
}

const GIT = ["git add -A", "git add -A; git commit -qm work", "git stash -q", "git status"];
const some = (more) => `{ ${Array.from({ length: 1 + below(3) }, () => (below(4) ? change() : pick(more))).join("; ")}; } > /dev/null 2> /dev/null; true`;

/** Starts `sayso` and kills it, with all that it has started, within about the time that it takes. */
async function killed(box, args) {
  const child = box.start(args);
  await pause(below(60));
  await child.stop();
}

test("Undo always restores, and nothing of the person's is lost", async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  box.write(".gitignore", "*.db\n");
  shell(box, "git add -A; git commit -qm first");
  const seen = { restored: 0, left: 0, forced: 0 };
  for (let round = 0; round < ROUNDS; round += 1) {
    shell(box, `set +e; ${some(GIT)}; ${some(GIT)}`);
    if (below(3) === 0) await killed(box, ["run", "--", "node", "-e", "0"]);
    const before = files(box);
    const line = some(GIT);
    const newest = (await calls(box))[0]?.id ?? 0;
    // In a script, Sayso cannot see which files are meant.
    box.write(".git/step.sh", line);
    assert.equal((await box.sayso(["run", "--unattended", "-c", below(2) ? line : "sh .git/step.sh"])).status, 0, line);
    const after = files(box);
    const lost = Object.keys(before).filter((name) => before[name] !== after[name]);
    const about = `round ${round}: ${line}`;
    if (lost.length === 0) continue;
    const [{ id }] = await calls(box);
    assert.ok(id > newest, about);

    if (below(2)) shell(box, `set +e; ${some(["true"])}`);
    const present = files(box);
    if (below(2)) await killed(box, ["undo", `${id}`, "--yes"]);
    await undo(box, `${id}`, "--yes");
    const [back, mine] = [lost.filter((name) => present[name] === after[name]), lost.filter((name) => present[name] !== after[name])];
    const restored = (base, names) => ({ ...base, ...Object.fromEntries(names.map((name) => [name, before[name]])) });
    assert.deepEqual(files(box), restored(present, back), about);
    seen.restored += back.length;
    seen.left += mine.length;

    const replaced = mine.filter((name) => present[name] && present[name] !== before[name]);
    if (replaced.length > 0) {
      await killed(box, ["undo", `${id}`, "--yes", "--force"]);
      await undo(box, `${id}`, "--yes", "--force");
      assert.deepEqual(files(box), restored(present, lost), about);
      for (const own of (await calls(box)).filter((call) => call.id > id)) await undo(box, `${own.id}`, "--yes");
      for (const name of replaced) assert.equal(files(box)[name], present[name], about);
      seen.forced += replaced.length;
    }
    shell(box, "find . -name .sayso-undo-draft -delete");
  }
  t.diagnostic(JSON.stringify(seen));
  assert.ok(seen.restored > ROUNDS / 3 && seen.left > 0 && seen.forced > 0, JSON.stringify(seen));
});
