// `sayso log`, on calls decided by real processes.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needs, SAYSO, SAYSO_APP, scratch, until, which } from "../support/index.js";

const settings = { rules: [{ action: "deny", kind: "command", pattern: "deploy" }] };

async function log(box, ...flags) {
  const { status, stdout, stderr } = await box.sayso(["log", "--json", ...flags]);
  assert.equal(status, 0, stderr);
  return stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

const calls = async (box, ...flags) => (await log(box, ...flags)).map(({ call }) => call);

test("calls are listed newest first, with what decided them, and can be filtered", async (t) => {
  const box = scratch(t, { settings });
  await box.sayso(["run", "-c", "ls"]);
  await box.sayso(["run", "--unattended", "-c", "make"], { cwd: box.addProject("blog") });
  const payload = { hook_event_name: "PreToolUse", cwd: box.project, tool_name: "Bash", tool_input: { command: "deploy --now" } };
  await box.sayso(["hook", "claude"], { input: JSON.stringify(payload) });

  assert.deepEqual(
    (await log(box)).map(({ call, verdict, decided_by }) => [call, verdict, decided_by]),
    [["deploy --now", "deny", "rule"], ["make", "deny", "unattended"], ["ls", "allow", "read"]],
  );
  assert.match((await box.sayso(["log", "-n", "1"])).stdout, /^[\d-]+ [\d:]+ {2}deny +a rule +Claude Code +webshop +deploy --now\n$/);
  assert.deepEqual(await calls(box, "--search", "--NOW"), ["deploy --now"]);
  assert.deepEqual(await calls(box, "--agent", "claude"), ["deploy --now"]);
  assert.deepEqual(await calls(box, "--verdict", "allow", "--since", "1h"), ["ls"]);
  assert.deepEqual(await calls(box, "--project", "../blog"), ["make"]);
  assert.deepEqual(await calls(box, "--since", "2999-01-01"), []);
  assert.equal((await box.sayso(["log", "--csv"])).stdout.trimEnd().split("\n").length, 4);

  await box.sayso(["log", "clear"]);
  assert.deepEqual(await calls(box), []);
});

test("what a command writes is left out, and what it runs is kept", async (t) => {
  const box = scratch(t, { settings });
  const long = "private words ".repeat(30);
  const lines = [
    "cat > notes.txt <<EOF\nprivate $USER words\n$(deploy a)\nprivate\nEOF",
    `echo "${long}" > notes.txt; deploy b`,
    "bash <<'EOF'\ndeploy c\nEOF",
    "bash -c 'cat > notes.txt <<EOF\nprivate words\nEOF\ndeploy d'",
    "deploy e \x1b[2J",
  ];
  lines.unshift(`git commit -m "$(cat <<'EOF'\nprivate words\nEOF\n)"; printf '${long.repeat(50)}' | sudo tee x; deploy`);
  for (const line of lines) await box.sayso(["run", "-c", line]);
  assert.equal(JSON.stringify(await log(box)).match(/.{0,80}private/)?.[0], undefined);
  const { stdout } = await box.sayso(["log"]);
  assert.deepEqual(stdout.match(/deploy \w/g), ["deploy e", "deploy d", "deploy c", "deploy b", "deploy a"]);
  assert.ok(stdout.includes("<U+001B>[2J"));
});

test("a call that a running gate has just decided is already there", needs.terminal, async (t) => {
  const box = scratch(t, { settings });
  box.terminal(["serve"]);
  await until("the gate", () => box.exists("~/.local/state/sayso/run/gate.sock"));
  for (const line of ["deploy a", "deploy b", "deploy c"]) {
    await box.sayso(["run", "-c", line]);
    assert.deepEqual(await calls(box, "-n", "1"), [line]);
  }
});

test("where no gate ever runs, the waiting calls move to the database by themselves", async (t) => {
  const box = scratch(t, { settings });
  await box.sayso(["run", "-c", "deploy first"]);
  const find = (end) => fs.readdirSync(box.home, { recursive: true }).find((name) => name.endsWith(end));
  const spool = join(box.home, find("waiting.jsonl"));
  fs.appendFileSync(spool, " ".repeat((16 << 20) - 1 - fs.statSync(spool).size));
  await box.sayso(["run", "-c", "deploy second"]);
  await until("the spool to empty", () => !find(".jsonl"));
  assert.deepEqual(await calls(box), ["deploy second", "deploy first"]);
});

test("where no gate ever runs, old calls expire with nobody reading the log", async (t) => {
  const box = scratch(t, { settings });
  await box.sayso(["run", "-c", "deploy long-ago"]);
  const find = (end) => fs.readdirSync(box.home, { recursive: true }).find((name) => name.endsWith(end));
  const spool = join(box.home, find("waiting.jsonl"));
  const [stored, then] = [JSON.parse(box.read(spool)), Date.now() - 40 * 86_400_000];
  box.write(spool, JSON.stringify({ ...stored, entry: { ...stored.entry, id: then * 1000, time: then } }));
  fs.utimesSync(spool, new Date(then), new Date(then));
  await box.sayso(["run", "-c", "deploy today"]);
  const holds = async (text) => (await box.run("grep", ["-rq", text, box.home])).status === 0;
  await until("the old call to go", async () => !find(".jsonl") && !(await holds("long-ago")));
  assert.deepEqual(await calls(box), ["deploy today"]);
});

test("calls that a full disk lost are counted", needs.namespaces, async (t) => {
  const box = scratch(t, { settings });
  const data = box.path("~/.local/share/sayso");
  fs.mkdirSync(data, { recursive: true });
  const script = `cat /dev/zero > "$1/filler"; "$0" run -c "deploy a"; "$0" run -c "deploy b"; rm "$1/filler"
    "$0" log; "$0" status; "$0" log clear; "$0" log 2>&1`;
  const smallDisk = ["--dev-bind", "/", "/", "--size", `${1 << 20}`, "--tmpfs", data];
  const { stdout, stderr } = await box.run(which("bwrap"), [...smallDisk, "sh", "-c", script, SAYSO, data]);
  assert.match(stderr, /could not record at least 2 calls/);
  assert.match(stdout, /warning: Sayso could not record at least 2 calls[^]*erased\nNo calls to show.\n$/);
});

test("a long catching up says what it is doing", async (t) => {
  const box = scratch(t, { settings });
  await box.sayso(["run", "-c", "deploy"]);
  const spool = join(box.home, fs.readdirSync(box.home, { recursive: true }).find((name) => name.endsWith("waiting.jsonl")));
  box.write(spool, box.read(spool).repeat(6000));
  assert.match((await box.sayso(["log"])).stderr, /^Adding the calls that were made while Sayso was closed\n$/);
  assert.equal((await box.sayso(["log"])).stderr, "");
});

test("an app with no terminal says in its log why it cannot start", needs.windows, async (t) => {
  const box = scratch(t);
  await box.run(SAYSO_APP, ["--background"]);
  assert.match(box.read("~/.local/state/sayso/sayso.log"), /^\d{4}-\S+Z error: there is no display; help: .*\n$/);
});

test("a corrupt database changes no decision, and is kept", async (t) => {
  const box = scratch(t, { settings });
  await log(box);
  const database = fs.readdirSync(box.home, { recursive: true }).find((name) => name.endsWith("activity.db"));
  fs.writeFileSync(join(box.home, database), "not a database ".repeat(500));
  assert.equal((await box.sayso(["run", "-c", "deploy"])).status, 126);
  const { stdout, stderr } = await box.sayso(["log"]);
  assert.match(stdout, /deploy\n$/);
  assert.match(box.read(stderr.match(/found corrupt, and is kept in (.+)/)[1]), /^not a database/);
});
