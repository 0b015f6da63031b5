// The agents in their interactive screens. Claude Code and Codex run in each mode, with a display and without.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startApp, startKeyring, until } from "../support/index.js";
import { claude, codex, kilo, opencode1, pi, qwen } from "./support/agents.js";
import { answered, configure, connected, REAL, rule, succeed, WITH_APP } from "./support/connected.js";
import { startScreen } from "./support/screen.js";

const RULES = [rule("deny", "mkdir"), rule("ask", "cp")];
const CONFINED = { rules: RULES, sandbox: { enabled: true, auto_allow: false } };
const CLAUDE_ASKS = /Do you want to proceed/;
const QWEN_ASKS = /Sayso asks[^]*Yes/;
const CODEX_ASKS = /Would you like to run/;

const inMode = (t, box, mode) => startScreen(t, box, claude, ["--permission-mode", mode]);

function escalated(line) {
  const call = codex.shell(line);
  Object.assign(call.args, { sandbox_permissions: "require_escalated", justification: "It needs to" });
  return call;
}

for (const mode of ["manual", "acceptEdits", "auto", "bypassPermissions"]) {
  test(`Claude Code in ${mode} mode, with a display: one popup and no prompt of its own`, REAL, async (t) => {
    const box = await connected(t, claude, CONFINED);
    box.write("notes.txt", "the notes");
    const app = await startApp(box);
    const screen = await inMode(t, box, mode);
    assert.match(await screen.shell("cat notes.txt"), /the notes/);
    const mayFollow = ["auto", "bypassPermissions"].includes(mode);
    const { shown } = await answered(app, screen.shell("touch asked"), async (popup) => {
      await screen.shows(/Waiting for Sayso/);
      await (mayFollow ? popup.answer("Follow Claude Code") : popup.allow());
    });
    assert.match(shown, /main\s+session \w{6}[^]*touch asked\s+The agent says: \W?A step/);
    assert.deepEqual([box.exists("asked"), /Follow/.test(shown)], [true, mayFollow]);
    if (mode !== "bypassPermissions") return;

    await screen.shell("rm notes.txt");
    assert.ok(!box.exists("notes.txt"));
    await succeed(box, ["undo", "--yes"]);
    assert.equal(box.read("notes.txt"), "the notes");
    assert.match(await screen.shell("mkdir denied"), /Sayso refused/);
    await answered(app, screen.shell("cp notes.txt copy"), (popup) => popup.skip());
    assert.deepEqual([box.exists("denied"), box.exists("copy")], [false, false]);
  });
}

for (const mode of ["auto", "bypassPermissions"]) {
  test(`Claude Code in ${mode} mode, with no display: a question that it could pass over is refused`, REAL, async (t) => {
    const box = await connected(t, claude, { rules: RULES });
    const screen = await inMode(t, box, mode);
    assert.match(await screen.shell("touch asked"), /sayso serve.*--follow-mode/);
    assert.match(await screen.shell("touch .git/asked"), /sayso serve/);
    assert.match(await screen.call(claude.create(box.path("~/.bashrc"), "planted")), /sayso serve/);
    assert.deepEqual([box.exists(".git/asked"), box.exists("~/.bashrc")], [false, false]);
  });
}

for (const mode of ["manual", "acceptEdits"]) {
  test(`Claude Code in ${mode} mode, with no display: its own prompt asks`, REAL, async (t) => {
    const box = await connected(t, claude, CONFINED);
    const screen = await inMode(t, box, mode);
    const call = screen.shell("touch ~/asked");
    await screen.shows(/Sayso asks[^]*Do you want to proceed/);
    assert.ok(!box.exists("~/asked"));
    await screen.press("Enter", CLAUDE_ASKS);
    assert.ok((await call, box.exists("~/asked")));
    assert.match(await screen.shell("mkdir denied"), /Sayso refused/);
    const write = screen.call(claude.create(box.path("~/.bashrc"), "approved"));
    await screen.shows(/Do you want to/);
    assert.ok(!box.exists("~/.bashrc"));
    await screen.press("Enter", /Do you want to/);
    assert.ok((await write, box.exists("~/.bashrc")));
  });
}

for (const hasDisplay of [true, false]) {
  const where = hasDisplay ? "with a display" : "with no display";
  for (const mode of ["plan", "dontAsk"]) {
    test(`Claude Code in ${mode} mode, ${where}: a read runs with the sandbox on, and nothing asks`, REAL, async (t) => {
      const box = await connected(t, claude, CONFINED);
      box.write("notes.txt", "the notes");
      if (hasDisplay) await startApp(box);
      const screen = await inMode(t, box, mode);
      assert.match(await screen.shell("cat notes.txt | sort"), /the notes/);
      assert.match(await screen.shell("touch made"), /Sayso refused/);
    });
  }
}

test("a followed Claude Code in manual mode asks by itself", REAL, async (t) => {
  const box = await connected(t, claude, { ...CONFINED, follow_agent_modes: ["claude"] });
  const screen = await inMode(t, box, "manual");
  const call = screen.shell("touch asked");
  await screen.shows(CLAUDE_ASKS);
  await screen.press("Enter", CLAUDE_ASKS);
  assert.ok((await call, box.exists("asked")));
});

test("Codex as shipped, with a display", REAL, async (t) => {
  const box = await connected(t, codex, { rules: RULES, sandbox: { enabled: true } });
  await startKeyring(box);
  await succeed(box, ["env", "set", "API_TOKEN"], { input: "the-value-of-the-token" });
  const app = await startApp(box);
  const screen = await startScreen(t, box, codex);

  await t.test("its own sandbox counts, and the person is told about the env vars", async () => {
    await screen.shell("ls && touch inside");
    assert.ok(box.exists("inside"));
    await screen.shows(/could not give this command the project's env vars/);
  });

  await t.test("it hides no key, so a script asks there, and runs unasked once it has moved to Sayso's", async () => {
    box.write("~/.ssh/id_ed25519", "the private key");
    box.write("show.sh", 'echo started; cat "$HOME/.ssh/id_ed25519"');
    const asked = await answered(app, screen.shell("sh show.sh"), (popup) => popup.skip());
    assert.doesNotMatch(asked.result, /started/);
    const moved = await screen.call(escalated("sh ./show.sh"));
    assert.deepEqual([/started/.test(moved), /the private key/.test(moved)], [true, false], moved);
    await box.run("rm", [box.path("show.sh")]);
  });

  await t.test("a commit leaves it for Sayso's sandbox with no prompt", async () => {
    assert.match(await screen.call(escalated("git add -A && git commit -m first")), /1 file changed/);
  });

  await t.test("without Sayso's sandbox a preset covers that, and anything else is one popup", async () => {
    configure(box, { rules: RULES, presets: ["git"] });
    assert.match(await screen.call(escalated("git commit --allow-empty -m second")), /second/);
    const { shown } = await answered(app, screen.call(escalated("touch ~/outside")), async (popup) => {
      await screen.shows(/Waiting for Sayso/);
      await popup.allow();
    });
    assert.match(shown, /outside the agent.s own sandbox[^]*The agent says: \W?It needs to/);
    assert.ok(box.exists("~/outside"));
  });
});

test("Codex as shipped, with no display", REAL, async (t) => {
  const box = await connected(t, codex, { rules: RULES });
  const screen = await startScreen(t, box, codex);
  assert.match(await screen.shell("touch inside"), /sayso serve/);
  assert.match(await screen.call(escalated("cp a b")), /sayso serve/);
  const call = screen.call(escalated("touch ~/outside"));
  await screen.shows(CODEX_ASKS);
  await screen.press("y", CODEX_ASKS);
  assert.ok((await call, box.exists("~/outside")));

  await succeed(box, ["connect", "codex", "--follow-mode"]);
  await screen.shell("touch inside");
  assert.ok(box.exists("inside"));
});

for (const [mode, args] of [
  ["read-only", ["--sandbox", "read-only"]],
  ["full access", ["--dangerously-bypass-approvals-and-sandbox"]],
]) {
  test(`Codex in ${mode} mode, with a display: one popup and no prompt of its own`, REAL, async (t) => {
    const box = await connected(t, codex, CONFINED);
    const app = await startApp(box);
    const screen = await startScreen(t, box, codex, args);
    const call = mode === "read-only" ? escalated("touch asked") : codex.shell("touch asked");
    const { shown } = await answered(app, screen.call(call), (popup) => popup.allow());
    assert.deepEqual([box.exists("asked"), /Follow/.test(shown)], [true, mode === "full access"]);
  });

  test(`a followed Codex in ${mode} mode, with no display`, REAL, async (t) => {
    const box = await connected(t, codex, { ...CONFINED, follow_agent_modes: ["codex"] });
    const screen = await startScreen(t, box, codex, args);
    const call = screen.call(mode === "read-only" ? escalated("touch made") : codex.shell("touch made"));
    if (mode === "read-only") await screen.shows(CODEX_ASKS).then(() => screen.press("y", CODEX_ASKS));
    assert.ok((await call, box.exists("made")));
    assert.match(await screen.shell("mkdir denied"), /Sayso refused/);
  });
}

test("Codex in read-only mode still asks before a command moves into Sayso's sandbox", REAL, async (t) => {
  const box = await connected(t, codex, { sandbox: { enabled: true } });
  const screen = await startScreen(t, box, codex, ["--sandbox", "read-only"]);
  const call = screen.call(escalated("touch made"));
  await screen.shows(CODEX_ASKS);
  assert.ok(!box.exists("made"));
  await screen.press("y", CODEX_ASKS);
  assert.ok((await call, box.exists("made")));
});

for (const agent of [pi, opencode1, kilo]) {
  test(`${agent.name} says that it is waiting for Sayso, and then no longer`, WITH_APP, async (t) => {
    const box = await connected(t, agent, {});
    const app = await startApp(box);
    const screen = await startScreen(t, box, agent);
    await answered(app, screen.shell("touch asked"), async (popup) => {
      await screen.shows(/Waiting for Sayso/);
      await popup.allow();
    });
    assert.ok(box.exists("asked"));
    await until("the notice to go", async () => !/Waiting for Sayso/.test(await screen.text()));
  });
}

for (const mode of ["auto", "yolo"]) {
  test(`Qwen Code in ${mode} mode, with no display: its own prompt asks`, REAL, async (t) => {
    const box = await connected(t, qwen, CONFINED);
    const screen = await startScreen(t, box, qwen, ["--approval-mode", mode]);
    const call = screen.shell("touch ~/asked");
    await screen.shows(QWEN_ASKS);
    assert.ok(!box.exists("~/asked"));
    await screen.press("Enter", QWEN_ASKS);
    assert.ok((await call, box.exists("~/asked")));
  });
}

test("a popup that Qwen Code will not wait for moves to its own prompt", WITH_APP, async (t) => {
  const box = await connected(t, qwen, { ask_timeout_seconds: 600 });
  const app = await startApp(box);
  const screen = await startScreen(t, box, qwen);
  const call = screen.model.call(qwen.shell("touch asked"));
  await app.popup();
  await screen.shows(QWEN_ASKS);
  assert.ok(!box.exists("asked"));
  await screen.press("Enter", QWEN_ASKS);
  assert.ok((await call, box.exists("asked")));
});
