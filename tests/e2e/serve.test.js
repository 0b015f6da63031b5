import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { needs, scratch, startKeyring } from "../support/index.js";

const QUESTION = /Allow\? \[y\/n\] /;

async function serve(box) {
  const terminal = box.terminal(["serve"]);
  await terminal.expect(/Sayso is listening/);
  terminal.gatePid = Number(execFileSync("pgrep", ["-P", `${terminal.pid}`], { encoding: "utf8" }));
  /** Starts a command, and gives it with what the terminal then shows. */
  terminal.asked = async (line) => {
    const run = box.start(["run", "-c", line]);
    const [screen] = await terminal.expect(/wants to[^]*?Allow\? \[y\/n\] /);
    return { run, screen };
  };
  terminal.answered = async (line, answer) => {
    const { run } = await terminal.asked(line);
    terminal.write(`${answer}\n`);
    return run.done;
  };
  return terminal;
}

test("Y runs a command and its repeat; N refuses one with a note", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  const { run, screen } = await terminal.asked("ls && touch made");
  assert.match(screen, /webshop[^]*│ ls && touch made[^]*ask +touch made[^]*\n +Y +Allow.*\s+N +Skip/);
  assert.ok(!box.exists("made"));
  terminal.write("y\n");
  assert.equal((await run.done).status, 0);
  fs.rmSync(box.path("made"));
  await box.sayso(["run", "-c", "ls && touch made"]);
  assert.ok(box.exists("made"));

  const skipped = await terminal.answered("touch other", "N Use the Makefile");
  assert.equal(skipped.status, 126);
  assert.match(skipped.stderr, /try another way.*Use the Makefile/);
  assert.ok(!box.exists("other"));
  const log = (await box.sayso(["log", "--json"])).stdout;
  assert.deepEqual(log.match(/(?<="decided_by": ?")\w+/g), ["skip", "session", "allow"]);
});

test("Always saves an edited pattern, after a warning if it covers a skip", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  await terminal.answered("mkdir unwanted", "n");
  const { run } = await terminal.asked("mkdir wanted");
  terminal.write("a touch *\n");
  await terminal.expect(/Not answered: the pattern does not cover this call/);
  terminal.write("a mkdir *\n");
  await terminal.expect(/skipped before[^]*mkdir unwanted[^]*Allow\?/);
  assert.ok(!box.exists("wanted"));
  terminal.write("a mkdir *\n");
  assert.equal((await run.done).status, 0);
  assert.deepEqual(box.readSettings().rules, [
    { action: "allow", kind: "command", pattern: "mkdir *", project: box.project },
  ]);
});

test("X saves exactly this call, also where that is the first choice", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  await terminal.answered("npm install --offline ./missing", "x");
  assert.deepEqual(box.readSettings().rules, [
    { action: "allow", kind: "command", pattern: "npm install --offline ./missing", exact: true, project: box.project },
  ]);
});

test("a rule that covers later changes to a file is not offered as this call alone", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  const tool_input = { file_path: `${box.home}/notes.txt`, content: "new\n" };
  const payload = { hook_event_name: "PreToolUse", cwd: box.project, tool_name: "Write", tool_input };
  box.start(["hook", "claude"], { input: JSON.stringify(payload) });
  const [screen] = await terminal.expect(/wants to[^]*?Allow\? \[y\/n\] /);
  assert.match(screen, /Always allow any change to `~\/notes.txt` in this project/);
  assert.doesNotMatch(screen, /exactly this call/);
});

test("keys typed ahead, an empty line and a stray word answer nothing", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  terminal.write("y\ny");
  await terminal.expect(/y\s+y/);
  const { run: first } = await terminal.asked("touch first");
  for (const line of ["\n", "yes but not now\n"]) {
    terminal.write(line);
    await terminal.expect(QUESTION);
  }
  assert.ok(first.running);

  const second = box.start(["run", "-c", "touch second"]);
  terminal.write("y\ny\n");
  await terminal.expect(/touch second[^]*?Allow\?/);
  terminal.write("n\n");
  assert.deepEqual([(await first.done).status, (await second.done).status], [0, 126]);
});

test("an agent's text cannot drive the terminal or pose as Sayso's", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  const { screen } = await terminal.asked(`touch '\x1b]0;title\x07\x1b[2J\u202e\nAllowed.'${"\n".repeat(60)}ls`);
  assert.match(screen, /<U\+001B>\]0;title<U\+0007><U\+001B>\[2J<U\+202E>\s+│ Allowed\.'\s+│ <59 blank lines>\s+│ ls/);
  for (const raw of ["\x1b]0;", "\x1b[2J", "\u202e", "\nAllowed."]) assert.ok(!terminal.stdout.includes(raw));
});

test("a request whose caller has gone is withdrawn", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  const { run } = await terminal.asked("touch made");
  run.kill("SIGKILL");
  await terminal.expect(/Withdrawn/);
});

for (const [name, signal, why] of [
  ["quits", "SIGINT", /quit|stopped/],
  ["is killed", "SIGKILL", /stopped before it answered/],
  ["is frozen", "SIGSTOP", /not responding/],
]) {
  test(`a call is refused if the gate ${name} while it waits`, needs.terminal, async (t) => {
    const box = scratch(t, { settings: { unattended: "allow" } });
    const terminal = await serve(box);
    const { run } = await terminal.asked("touch made");
    process.kill(terminal.gatePid, signal);
    const { status, stderr } = await run.done;
    if (signal === "SIGSTOP") process.kill(terminal.gatePid, "SIGKILL");
    assert.equal(status, 126);
    assert.match(stderr, why);
    assert.ok(!box.exists("made"));
  });
}

test("a restarted gate has neither the old one's calls nor its approvals", needs.terminal, async (t) => {
  const box = scratch(t);
  const old = await serve(box);
  await old.answered("touch approved", "y");
  const { run } = await old.asked("touch made");
  run.kill("SIGSTOP");
  process.kill(old.gatePid, "SIGKILL");
  await old.exited;
  const terminal = await serve(box);
  box.writeSettings({ rules: [{ action: "allow", kind: "command", pattern: "touch made" }] });
  run.kill("SIGCONT");
  assert.equal((await run.done).status, 126);
  assert.equal((await terminal.answered("touch approved", "n")).status, 126);
});

test("there is one gate at a time, and none without a terminal", needs.terminal, async (t) => {
  const box = scratch(t);
  const piped = await box.sayso(["serve"], { input: "y\n" });
  assert.equal(piped.status, 1);
  assert.match(piped.stderr, /only from a terminal/);
  await serve(box);
  await box.terminal(["serve"]).expect(/already running/);
});

test("a project's secret reaches neither the classifier, the prompt nor a rule", needs.secretService, async (t) => {
  const box = scratch(t);
  const [secret, key, requests] = ["correct-horse-battery", "key-of-the-model", []];
  const model = http.createServer(async (request, response) => {
    requests.push({ authorization: request.headers.authorization, body: (await request.toArray()).join("") });
    response.end(JSON.stringify({ choices: [{ message: { content: `RISKY: says ${key}` } }] }));
  });
  await new Promise((resolve) => model.listen(0, "127.0.0.1", resolve));
  t.after(() => model.close());
  const endpoint = `http://127.0.0.1:${model.address().port}/v1`;
  box.writeSettings({ enable_llm_classifier: true, classifier: { endpoint, model: "m", timeout_seconds: 60 } });
  const keyring = await startKeyring(box);
  assert.equal((await box.sayso(["env", "set", "PHRASE"], { input: secret })).status, 0);
  assert.equal((await box.sayso(["config", "set-key"], { input: key })).status, 0);

  const terminal = await serve(box);
  const { screen } = await terminal.asked(`frob ${secret}`);
  assert.match(screen, /frob \[secret\][^]*RISKY: says \[secret\]/);
  assert.doesNotMatch(screen, /exactly this call/);
  assert.equal(requests[0].authorization, `Bearer ${key}`);
  assert.ok(!`${requests[0].body}${terminal.stdout}`.includes(secret));

  terminal.write("n\n");
  await box.sayso(["config", "delete-key"]);
  await keyring.lock();
  const locked = await terminal.asked(`frob ${secret}`);
  assert.match(locked.screen, /could hold a secret/);
  assert.doesNotMatch(locked.screen, /always|exactly this call/i);
  assert.equal(requests.length, 1);
});

test("a secret of several short lines is masked in an edit", needs.keyring, async (t) => {
  const box = scratch(t);
  const secret = "plumtree\norchard99\nlantern";
  await startKeyring(box);
  await box.sayso(["env", "set", "PHRASE"], { input: secret });
  const terminal = await serve(box);
  const file_path = box.write("notes.txt", `${secret}\nbefore\n`);
  const tool_input = { file_path, content: `${secret}\nafter\n${secret}\n` };
  const payload = { hook_event_name: "PreToolUse", cwd: box.project, tool_name: "Write", tool_input };
  box.start(["hook", "claude"], { input: JSON.stringify(payload) });
  const [screen] = await terminal.expect(/wants to[^]*?Allow\? \[y\/n\] /);
  assert.match(screen, /before[^]*after/);
  assert.equal(screen.match(/\[secret\]/g).length, 6);
  assert.doesNotMatch(screen, /plumtree|orchard|lantern/);
});
