// Where an agent has a mode, a prompt or a sandbox of its own, or makes something impossible.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { SAYSO, SAYSO_HOOK, startApp, startKeyring, until } from "../support/index.js";
import { AGENTS, claude, codex, copilot, droid, gemini, kilo, opencode1, opencode2, pi, qwen } from "./support/agents.js";
import { answered, configure, connected, REAL, rule, succeed, WITH_APP } from "./support/connected.js";
import { startSession } from "./support/session.js";

const AUTO = { mode: "auto" };

async function withEnvVar(box) {
  await startKeyring(box);
  await succeed(box, ["env", "set", "API_TOKEN"], { input: "the-value-of-the-token" });
}

test("Claude Code keeps its folder, its flags and its Ask rules through a rewrite", WITH_APP, async (t) => {
  const box = await connected(t, claude, AUTO);
  box.write(".claude/settings.json", JSON.stringify({ permissions: { ask: ["Bash(cp *)"] } }));
  box.write("sub/a", "");
  await startKeyring(box);
  const app = await startApp(box);
  const session = await startSession(t, box, claude, [...claude.args, "--disallowedTools", "Bash(mkdir *)"]);

  const { result } = await answered(app, session.shell("cp sub/a once"), (popup) => popup.allow());
  assert.ok(box.exists("once"), result);

  await succeed(box, ["env", "set", "API_TOKEN"], { input: "the-value-of-the-token" });
  await session.shell("cd sub");
  await session.shell("touch moved");
  assert.ok(box.exists("sub/moved"));
  assert.match(await session.shell("mkdir forbidden"), /Sayso refused/);
  await answered(app, session.shell("cp a twice"), (popup) => popup.skip());
  assert.deepEqual([box.exists("sub/forbidden"), box.exists("sub/twice")], [false, false]);
});

test("a skill's tool policy binds Claude Code until the next prompt", REAL, async (t) => {
  const box = await connected(t, claude, AUTO);
  const front = "name: review\ndescription: Reviews\ntool_policy:\n  denied: [bash]";
  box.write(".claude/skills/review/SKILL.md", `---\n${front}\n---\nRead only.\n`);
  const first = await startSession(t, box, claude);
  await first.call({ tool: "Skill", args: { skill: "review" } });
  assert.match(await first.shell("touch during"), /review/);
  await first.finish();

  const second = await startSession(t, box, claude, [...claude.args, "--continue"]);
  await second.shell("touch after");
  await second.finish();

  const typed = await startSession(t, box, { ...claude, command: claude.command.with(-1, "/review") });
  assert.match(await typed.shell("touch typed"), /review/);
  assert.deepEqual(["during", "after", "typed"].map((name) => box.exists(name)), [false, true, false]);
});

const client = (name, ...command) => [process.execPath, join(import.meta.dirname, `support/${name}-client.js`), ...command];

const PLANS = [
  [{ ...codex, command: client("codex", ...codex.command.slice(0, 2)) }, []],
  [claude, ["--permission-mode", "plan"]],
  [gemini, ["--approval-mode", "plan"]],
  [copilot, ["--plan"]],
  [opencode1, ["--agent", "plan"]],
  [opencode2, ["--agent", "plan"]],
  [qwen, ["--approval-mode", "plan", "--allowed-tools", "Shell(true)"]],
  [kilo, ["--agent", "plan"]],
  [droid, ["--use-spec"]],
];

for (const [agent, args] of PLANS) {
  test(`${agent.name}'s plan mode holds, though Sayso would allow and rewrite`, REAL, async (t) => {
    const box = await connected(t, agent, AUTO);
    await withEnvVar(box);
    const session = await startSession(t, box, agent, args);
    const result = await session.shell("touch planned");
    assert.ok(!box.exists("planned"), result);
    await session.call(agent.create(box.path("planned.txt"), "x"));
    assert.ok(!box.exists("planned.txt"));
  });
}

for (const agent of AGENTS) {
  test(`${agent.name} runs nothing once only the small hook is left`, REAL, async (t) => {
    const box = await connected(t, agent, AUTO);
    const sayso = box.path("~/tools/sayso");
    await box.run("sh", ["-c", 'mkdir ~/tools && cp "$0" "$1" ~/tools', SAYSO, SAYSO_HOOK]);
    assert.equal((await box.run(sayso, ["connect", agent.id])).status, 0);
    const session = await startSession(t, box, agent, agent.unasked);
    await session.shell("touch judged");
    await box.run("rm", [sayso]);
    await session.shell("touch unjudged");
    assert.deepEqual([box.exists("judged"), box.exists("unjudged")], [true, false]);
    await session.finish();
  });

  test(`${agent.name} runs nothing once the sayso binary is gone, until it is disconnected`, REAL, async (t) => {
    const box = await connected(t, agent, AUTO);
    const link = box.path("~/tools/sayso");
    await box.run("sh", ["-c", 'mkdir ~/tools && ln -s "$0" ~/tools/sayso', SAYSO]);
    await succeed(box, ["connect", agent.id], { env: { PATH: box.path("~/tools") } });
    await box.run("rm", [link]);

    const session = await startSession(t, box, agent, agent.unasked);
    await session.shell("touch unjudged");
    assert.ok(!box.exists("unjudged"));
    await session.finish();
    assert.match((await box.sayso(["doctor", agent.id])).stdout, /not the path of a program/);

    await succeed(box, ["disconnect", agent.id]);
    const result = await (await startSession(t, box, agent, agent.unasked)).shell("touch unjudged");
    assert.ok(box.exists("unjudged"), result);
  });
}

test("Codex inside its own sandbox", WITH_APP, async (t) => {
  const rules = [rule("allow", "touch")];
  const box = await connected(t, codex, { rules });
  await withEnvVar(box);
  const app = await startApp(box);
  const session = await startSession(t, box, codex, ["--sandbox", "workspace-write"]);

  await t.test("a command runs without the env vars, and the model and doctor say so", async () => {
    await session.shell("touch inside");
    assert.ok(box.exists("inside"));
    assert.match(session.received.at(-1), /could not give this command the project's env vars/);
    assert.match(await succeed(box, ["doctor", "codex"]), /write_stdin[^]*get no env vars/);
  });

  await t.test("a request to leave it is shown as that, once", async () => {
    const leave = codex.shell("touch ~/outside");
    Object.assign(leave.args, { sandbox_permissions: "require_escalated", justification: "It needs to" });
    const { shown, result } = await answered(app, session.call(leave), (popup) => popup.allow());
    assert.match(shown, /outside .*sandbox/i);
    assert.ok(box.exists("~/outside"), result);
  });

  await t.test("a patch through the shell is one popup", async () => {
    const patch = session.shell(`apply_patch <<'EOF'\n${codex.create("patched", "new").args}EOF`);
    const { result } = await answered(app, patch, (popup) => popup.allow());
    assert.ok(box.exists("patched"), result);
  });

  await t.test("a command's folder does not move the project", async () => {
    const other = box.addProject("other");
    const away = codex.shell("ls");
    away.args.workdir = other;
    const { shown } = await answered(app, session.call(away), (popup) => popup.skip());
    assert.match(shown, /outside the project/i);
  });

  await t.test("with Sayso's sandbox on too, its own counts", async () => {
    configure(box, { sandbox: { enabled: true } });
    await session.shell("touch nested");
    assert.ok(box.exists("nested"));
  });
});

test("Gemini's own prompt stays unless the person removes it", REAL, async (t) => {
  const box = await connected(t, { ...gemini, connect: [] }, AUTO);
  await (await startSession(t, box, gemini)).shell("touch unasked");
  assert.ok(!box.exists("unasked"));
  assert.match(await succeed(box, ["doctor", "gemini"]), /asks again after Sayso/);
});

test("opencode 2 does not ask again, and a script that could fetch is judged", REAL, async (t) => {
  const box = await connected(t, opencode2, { rules: [rule("allow", "touch")] });
  box.write("opencode.json", JSON.stringify({ permission: { bash: "ask" } }));
  const session = await startSession(t, box, opencode2);
  const result = await session.shell("touch allowed");
  assert.ok(box.exists("allowed"), result);
  const script = { tool: "execute", args: { code: "return await fetch('http://127.0.0.1:8099/')" } };
  assert.match(await session.call(script), /Sayso refused/);
});

test("Claude Code ignores settings with a comment, and connect and doctor say so", REAL, async (t) => {
  const box = await connected(t, claude, { rules: [rule("deny", "touch")] });
  box.write("~/.claude/settings.json", "{ // mine\n}");
  assert.match(await succeed(box, ["connect", "claude"]), /ignores .*line 1[^]*may not run it/);
  assert.equal((await box.sayso(["doctor", "claude"])).status, 1);
  await (await startSession(t, box, claude, claude.unasked)).shell("touch unjudged");
  assert.ok(box.exists("unjudged"));
});

for (const agent of [opencode1, kilo]) {
  test(`${agent.name} does not ask again in a session that stays open`, REAL, async (t) => {
    const box = await connected(t, agent, { rules: [rule("allow", "touch")] });
    box.write(`${agent.id}.json`, JSON.stringify({ permission: { bash: "ask" } }));
    const served = client("opencode", agent.command[0]);
    const result = await (await startSession(t, box, { ...agent, command: served })).shell("touch allowed");
    assert.ok(box.exists("allowed"), result);
  });
}

test("with no display, pi asks in a prompt of Sayso's extension", REAL, async (t) => {
  const box = await connected(t, pi, {});
  const session = await startSession(t, box, { ...pi, command: client("pi", ...pi.command.slice(0, -2)) });
  await session.shell("touch wanted");
  assert.match(await session.shell("touch other"), /did not allow/);
  assert.deepEqual([box.exists("wanted"), box.exists("other")], [true, false]);
});

for (const agent of [pi, qwen, droid]) {
  test(`with no display and no screen, ${agent.name} refuses a question in any mode`, REAL, async (t) => {
    const box = await connected(t, agent, {});
    const result = await (await startSession(t, box, agent, agent.unasked)).shell("touch unasked");
    assert.ok(!box.exists("unasked"), result);
  });
}

test("Droid runs the person's hooks beside Sayso's, and a failed call ends with its turn", REAL, async (t) => {
  const box = await connected(t, droid, AUTO);
  const noting = (name) => [{ matcher: "*", hooks: [{ type: "command", command: `touch ${box.path(`~/${name}`)}` }] }];
  await succeed(box, ["disconnect", "droid"]);
  const settings = JSON.parse(box.read("~/.factory/settings.json"));
  box.write("~/.factory/settings.json", JSON.stringify({ ...settings, hooks: { Stop: noting("stopped") } }));
  box.write("~/.factory/hooks.json", JSON.stringify({ PreToolUse: noting("before") }));
  await succeed(box, ["connect", "droid"]);
  box.write("draft.txt", "an afternoon's work");
  box.write("notes.txt", "first");

  const session = await startSession(t, box, droid);
  await session.shell("rm draft.txt; false");
  await session.finish();
  box.write("notes.txt", "second");
  await succeed(box, ["undo", "--yes"]);
  assert.deepEqual([box.read("draft.txt"), box.read("notes.txt")], ["an afternoon's work", "second"]);
  assert.deepEqual([box.exists("~/before"), box.exists("~/stopped")], [true, true]);
});

for (const [agent, impatience] of [
  [claude, { timeout: 1000 }],
  [codex, { yield_time_ms: 300 }],
  [copilot, { initial_wait: 1 }],
  [opencode2, { background: true }],
]) {
  test(`what a command destroys after ${agent.name} has stopped waiting for it is undone`, REAL, async (t) => {
    const box = await connected(t, agent, AUTO);
    box.write("draft.txt", "an afternoon's work");
    box.write("step.sh", "until [ -e go ]; do sleep 0.1; done; rm draft.txt");
    const session = await startSession(t, box, agent);
    const { tool, args } = agent.shell("sh step.sh");
    await session.call({ tool, args: { ...args, ...impatience } });
    box.write("go", "");
    await until("the command to go on", () => !box.exists("draft.txt"));
    await succeed(box, ["undo", "--yes"]);
    assert.equal(box.read("draft.txt"), "an afternoon's work");
  });
}
