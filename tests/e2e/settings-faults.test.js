// The settings file under crashes, crowds and a failing disk. SAYSO_KILL_ROUNDS sets the crashes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { needs, scratch, startApp, until, which } from "../support/index.js";

const ROUNDS = Number(process.env.SAYSO_KILL_ROUNDS ?? 40);
// The app takes seconds to start, so it dies in one round of so many.
const ROUNDS_PER_APP = 10;
const rule = (action, pattern) => ({ action, kind: "command", pattern });
const patterns = (box) => new Set(box.readSettings().rules.map(({ pattern }) => pattern));

async function check(box, command) {
  const input = JSON.stringify({ tool: "bash", cwd: box.project, command });
  return JSON.parse((await box.sayso(["check", "--json"], { input })).stdout);
}

/** Runs a script with mounts of its own, and `$1` set to the settings' folder. */
function withOwnMounts(box, script) {
  const args = ["--map-root-user", "--mount", "bash", "-ec", script, "bash", dirname(box.settingsFile)];
  return box.run(which("unshare"), args);
}

/** Kills two command-line writers in mid-save, and gives the patterns that they had acknowledged. */
async function killWriters(box, round) {
  const script = 'for ((n = 0; ; n++)); do sayso rules add deny "$0-$n" || exit; done';
  const writers = ["a", "b"].map((name) => box.spawn("bash", ["-c", script, `${name}${round}`]));
  await until("a save", () => writers.some((writer) => writer.stdout || !writer.running));
  await delay(Math.random() * 30);
  for (const writer of writers) assert.ok(writer.running, writer.stderr);
  await Promise.all(writers.map((writer) => writer.stop()));
  return writers.flatMap((writer) => writer.stdout.match(/(?<=`).+(?=`)/g) ?? []);
}

function assertSaved(box, acknowledged) {
  const saved = patterns(box);
  assert.deepEqual(
    acknowledged.filter((pattern) => !saved.has(pattern)),
    [],
  );
}

test("kill -9 while saving leaves a file that opens, with every acknowledged rule", async (t) => {
  const box = scratch(t, { settings: {} });
  const acknowledged = [];
  for (let round = 0; round < ROUNDS; round++) {
    acknowledged.push(...(await killWriters(box, round)));
    assertSaved(box, acknowledged);
  }
  assert.equal((await box.sayso(["rules"])).status, 0);
  assert.ok(acknowledged.length >= ROUNDS);
  const drafts = fs.readdirSync(box.home, { recursive: true }).filter((name) => name.includes(".sayso-"));
  assert.ok(drafts.length <= 2, drafts.join());
  t.diagnostic(`${ROUNDS} rounds, ${acknowledged.length} rules acknowledged`);
});

test("kill -9 of the app and the command line, both saving, loses no rule", needs.windows, async (t) => {
  const box = scratch(t, { settings: { first_run_done: true } });
  for (let round = 0; round < ROUNDS; round += ROUNDS_PER_APP) {
    const app = await startApp(box);
    const page = await app.settings();
    await page.eval((round) => {
      const save = async (n) => {
        const rule = { action: "deny", kind: "command", pattern: `app${round}-${n}` };
        await window.__TAURI_INTERNALS__.invoke("edit_rules", { edit: { op: "add", rule } });
        window.acknowledged.push(rule.pattern);
        save(n + 1);
      };
      window.acknowledged = [];
      save(0);
    }, round);
    const byApp = () => page.eval(() => window.acknowledged.length > 0 && window.acknowledged);
    await until("a save by the app", byApp);
    const acknowledged = [];
    for (let n = 0; n < ROUNDS_PER_APP; n++) acknowledged.push(...(await killWriters(box, round + n)));
    acknowledged.push(...(await byApp()));
    await app.kill("SIGKILL");
    assertSaved(box, acknowledged);
    // Starting each round afresh keeps a long run from slowing down.
    box.writeSettings({ first_run_done: true });
  }
});

for (const [how, save] of Object.entries({
  "in place": (path, text) => fs.writeFileSync(path, text),
  "by a rename": (path, text) => {
    fs.writeFileSync(`${path}.swp`, text);
    fs.renameSync(`${path}.swp`, path);
  },
})) {
  test(`twenty writers and an editor that saves ${how} all survive`, async (t) => {
    const box = scratch(t, { settings: {} });
    const names = Array.from({ length: 20 }, (_, n) => `tool${n}`);
    const writers = names.map((name) => box.start(["rules", "add", "deny", name]));
    await Promise.race(writers.map((writer) => writer.done));

    // An editor writes back what it read, so it drops whatever was saved in between. Real ones warn
    // of that; here the writers are held still for that moment, wherever in a save they are.
    const signal = (name) => writers.forEach((writer) => writer.kill(name));
    const isStill = ({ pid }) => !/^[RD]/.test(spawnSync("ps", ["-o", "state=", "-p", String(pid)]).stdout);
    signal("SIGSTOP");
    while (!writers.every(isStill));
    save(box.settingsFile, JSON.stringify({ ...box.readSettings(), activity_days: 7 }));
    signal("SIGCONT");

    for (const writer of writers) assert.equal((await writer.done).status, 0, writer.stderr);
    assert.deepEqual(patterns(box), new Set(names));
    assert.equal(box.readSettings().activity_days, 7);
  });
}

test("a broken file is left alone, and the last good rules hold with no app running", async (t) => {
  const box = scratch(t);
  await box.sayso(["rules", "add", "deny", "ls"]);
  const broken = '{\n  "version": 1,\n  "confirm_commands": false,\n}\n';
  box.write(box.settingsFile, broken);
  assert.deepEqual([(await check(box, "ls")).verdict, (await check(box, "make")).verdict], ["deny", "ask"]);
  for (const args of [["rules"], ["rules", "add", "allow", "ls"], ["config", "set", "mode", "auto"]]) {
    const { status, stderr } = await box.sayso(args);
    assert.match(stderr, /settings\.json, line 4: trailing comma\nhelp: /);
    assert.equal(status, 1);
  }
  assert.equal(box.read(box.settingsFile), broken);
});

test("a deleted file is missed, and its rules hold until it is restored or given up", async (t) => {
  const box = scratch(t);
  await box.sayso(["rules", "add", "deny", "ls"]);
  for (const [flags, afterwards] of [[[], "deny"], [["--defaults"], "allow"]]) {
    fs.rmSync(box.settingsFile);
    assert.equal((await check(box, "ls")).verdict, "deny");
    for (const args of [["rules"], ["rules", "add", "allow", "ls"], ["check", "ls"], ["doctor"]]) {
      const { stdout, stderr } = await box.sayso(args);
      assert.match(stdout + stderr, /settings\.json is missing.*`sayso config restore`/s);
    }
    assert.equal((await box.sayso(["config", "restore", ...flags])).status, 0);
    assert.equal((await check(box, "ls")).verdict, afterwards);
  }
});

test("with a newer file and no last good one, even a read asks, and says why", async (t) => {
  const box = scratch(t, { settings: { version: 2, mode: "auto" } });
  const { verdict, reasons } = await check(box, "ls");
  assert.equal(verdict, "ask");
  assert.match(reasons.join(), /from a newer Sayso/);
  assert.match((await box.sayso(["config", "set", "mode", "plan"])).stderr, /help: upgrade Sayso/);
  assert.deepEqual(box.readSettings(), { version: 2, mode: "auto" });
});

test("a read-only file is obeyed and not replaced", async (t) => {
  const box = scratch(t, { settings: { rules: [rule("deny", "ls")] } });
  fs.chmodSync(box.settingsFile, 0o444);
  assert.match((await box.sayso(["rules", "delete", "1"])).stderr, /settings\.json: it is read-only\nhelp: /);
  assert.equal((await check(box, "ls")).verdict, "deny");
});

test("on a read-only disk the rules are listed, and a change is refused", needs.namespaces, async (t) => {
  const box = scratch(t, { settings: { rules: [rule("deny", "ls")] } });
  const { stdout, stderr } = await withOwnMounts(box, 'mount --bind -o ro "$1" "$1"; sayso rules; sayso rules delete 1');
  assert.equal(stdout, "1  deny   command  ls\n");
  assert.match(stderr, /settings\.json: it is read-only\nhelp: /);
});

test("on a full disk a change is refused, the rules hold, and calls are still decided", needs.namespaces, async (t) => {
  const box = scratch(t);
  const { stdout, stderr } = await withOwnMounts(
    box,
    `mount -t tmpfs -o size=256k tmpfs "$HOME"; mkdir "$HOME/shop"; cd "$HOME/shop"
    sayso rules add deny ls >/dev/null; sayso rules add allow echo >/dev/null
    cat /dev/zero >"$HOME/filler" 2>/dev/null || true
    sayso rules delete 1 || echo "delete: $?"
    sayso run -c ls 2>/dev/null || echo "ls: $?"
    sayso run -c "echo ran"
    ls -A "$1"; rm "$HOME/filler"; sayso rules delete 1`,
  );
  assert.equal(stdout, "delete: 1\nls: 126\nran\nsettings.json\nDeleted rule 1: deny command `ls`\n");
  assert.match(stderr, /settings\.json: the disk is full\nhelp: /);
});
