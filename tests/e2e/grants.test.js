// Who asks and why, the queue, and the answers that last for a time, in the windows and the terminal.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ask, needs, scratch, startApp, until } from "../support/index.js";
import { tray } from "../support/tray.js";

const payload = (box, session, more) =>
  JSON.stringify({ session_id: session, cwd: box.project, transcript_path: "/none", permission_mode: "default", ...more });

/** Resolves to what Claude Code's hook answers for a command. */
async function hook(box, session, command, more) {
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command, description: "<b>A step</b>" } };
  const { stdout } = await box.sayso(["hook", "claude"], { input: payload(box, session, { ...call, ...more }) });
  return stdout ? JSON.parse(stdout).hookSpecificOutput.permissionDecision : "no opinion";
}

test("the popup and Activity say who asks and why, and the person picks from the queue", needs.windows, async (t) => {
  const box = scratch(t, { settings: { first_run_done: true } });
  const app = await startApp(box);
  const first = hook(box, "session-111111", "touch a");
  const popup = await app.popup();
  const second = hook(box, "session-222222", "touch b", { agent_id: "x", agent_type: "Explore" });
  await popup.press("1 more waiting");
  assert.match((await box.sayso(["status"])).stdout, /app's popup[^]*2 requests: Claude Code in webshop, Claude Code/);
  await popup.settle();
  await popup.click("ul[aria-label^=Other] button");
  await popup.next(popup.id);
  assert.match(await popup.text(), /main\s+session 222222 · subagent Explore[^]*says: \W?<b>A step<\/b>[^]*until Sayso quits/);
  await popup.allow();
  assert.equal(await second, "allow");
  await (await popup.next(popup.id)).skip();
  assert.equal(await first, "deny");

  const { stdout } = await box.sayso(["log", "--json", "--verdict", "allow"]);
  const { session, branch, subagent, claim } = JSON.parse(stdout);
  assert.deepEqual([session, branch, subagent, claim], ["session-222222", "main", "Explore", "<b>A step</b>"]);
});

test("a grant shows in the tray, and ends there or with the next prompt", needs.windows, async (t) => {
  const box = scratch(t, { settings: {} });
  const app = await startApp(box);
  const { item, click } = tray(box, app);
  const grant = async (call, answer) => {
    const popup = await app.popup();
    await popup.armed();
    await popup.press("For a while");
    await popup.answer(answer);
    assert.equal(await call, "allow");
  };
  await grant(hook(box, "one", "cargo test"), "Allow cargo test");
  assert.equal(await hook(box, "two", "cargo test --lib"), "allow");
  await click(/Revoke: cargo test \* in webshop \(until \d\d:\d\d\)/);
  await until("the grant to go", async () => !/grant/.test((await box.sayso(["status"])).stdout));

  await grant(hook(box, "one", "cargo test --lib"), "Allow this session");
  await item(/Revoke: Unmatched calls of Claude Code.*until your next prompt/);
  assert.equal(await hook(box, "one", "make"), "allow");
  await box.sayso(["hook", "claude"], { input: payload(box, "one", { hook_event_name: "UserPromptSubmit", prompt: "next" }) });
  const again = hook(box, "one", "make");
  await (await app.popup()).skip();
  assert.equal(await again, "deny");
  assert.deepEqual(box.readSettings(), { version: 1 });
});

test("the terminal lists the queue, and gives and revokes a grant", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = box.terminal(["serve"]);
  await terminal.expect(/Sayso is listening/);
  const first = hook(box, "one", "make a");
  await terminal.expect(/Branch +main\s+Session +one[^]*The agent says: <b>A step<\/b>[^]*\[y\/n\]/);
  const second = ask(box, { tool: "bash", command: "cargo test" });
  await until("both to wait", async () => /sayso serve[^]*2 requests/.test((await box.sayso(["status"])).stdout));
  terminal.write("l\n");
  await terminal.expect(/2 +Claude Code in webshop[^]*cargo test[^]*\[y\/n\]/);
  terminal.write("2\n");
  await terminal.expect(/H +Allow `cargo test \*` for an hour[^]*\[y\/n\]/);
  terminal.write("h\n");
  assert.ok((await second.outcome).approved);
  await terminal.expect(/make a[^]*\[y\/n\]/);
  terminal.write("r\n");
  await terminal.expect(/Revoked 1 grant/);
  terminal.write("s\n");
  assert.deepEqual([await first, await hook(box, "one", "make b")], ["allow", "allow"]);
});

test("an agent's mode is followed only when the person says so", async (t) => {
  const box = scratch(t, { settings: {} });
  const bypass = { permission_mode: "bypassPermissions" };
  assert.match((await box.sayso(["connect", "claude"])).stdout, /--follow-mode/);
  assert.equal(await hook(box, "one", "make", bypass), "deny");
  await box.sayso(["connect", "claude", "--follow-mode", "--dry-run"]);
  assert.equal(await hook(box, "one", "make", bypass), "deny");
  await box.sayso(["connect", "claude", "--follow-mode"]);
  assert.equal(await hook(box, "one", "make", bypass), "no opinion");
  assert.equal(await hook(box, "one", "git push --force", bypass), "deny");
  assert.match((await box.sayso(["status"])).stdout, /Claude Code \(its mode is followed/);
  await box.sayso(["disconnect", "claude"]);
  assert.deepEqual(box.readSettings().follow_agent_modes ?? [], []);
});

test("doctor starts with what is wrong, such as an agent that is too old", async (t) => {
  const box = scratch(t);
  await box.sayso(["connect", "claude"]);
  const report = (version) => {
    box.write(`${box.root}/bin/claude`, `#!/bin/sh\necho '${version} (Claude Code)'\n`, { mode: 0o755 });
    return box.sayso(["doctor"]);
  };
  const old = await report("2.1.99");
  assert.match(old.stdout, /^FAULT Claude Code: Version 2\.1\.99 runs the call if the hook is missing.*\n +Update it to 2\.1\.295/);
  const current = await report("2.1.358");
  assert.match(current.stdout, /^No problems found[^]*version 2\.1\.358/);
  assert.deepEqual([old.status, current.status, /limit /.test(current.stdout)], [1, 0, false]);
});
