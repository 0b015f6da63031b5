// The main job, done by the binaries installed in SAYSO_BIN_DIR. SAYSO_UPGRADE is a shell line
// that installs them again. `tests/packaging/check` runs this in a fresh root.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { test } from "node:test";
import { SAYSO, SAYSO_HOOK, scratch, startApp } from "../support/index.js";

/** Connects Claude Code, and gives a function that calls the hook just as its settings say. */
async function connect(box) {
  box.write("~/.claude/settings.json", "{}");
  const connected = await box.sayso(["connect", "claude", "--yes"]);
  assert.equal(connected.status, 0, connected.stderr);
  const [hook] = JSON.parse(box.read("~/.claude/settings.json")).hooks.PreToolUse[0].hooks;
  assert.ok(hook.command.includes(SAYSO_HOOK), `${hook.command} is not the installed sayso-hook`);
  const [program, args] = hook.args ? [hook.command, hook.args] : ["/bin/sh", ["-c", hook.command]];
  return async (command) => {
    const call = { session_id: "s", cwd: box.project, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } };
    // An agent started from the desktop may not have the install folder on its PATH.
    const env = { PATH: "/usr/bin:/bin", CLAUDE_PROJECT_DIR: box.project };
    const { status, stdout, stderr } = await box.run(program, args, { input: JSON.stringify(call), env });
    return status === 2 ? `deny: ${stderr}` : JSON.parse(stdout).hookSpecificOutput.permissionDecision;
  };
}

test("the user is not root", () => assert.notEqual(process.getuid(), 0));

test("a hook's call waits on the popup, and a saved rule shows in Settings", async (t) => {
  const box = scratch(t, { settings: { first_run_done: true } });
  const hook = await connect(box);
  const app = await startApp(box);

  const allowed = hook("npm install left-pad");
  await (await app.popup()).allow();
  assert.equal(await allowed, "allow");
  assert.equal(await hook("npm install left-pad"), "allow");

  const skipped = hook("npm install right-pad");
  await (await app.popup()).skip();
  assert.match(await skipped, /^deny/);

  const run = box.start(["run", "-c", "touch made"]);
  await (await app.popup()).always({ pattern: "touch *" });
  assert.equal((await run.done).status, 0);
  assert.ok(box.exists("made"));
  await (await app.settings()).waitFor("touch *");
});

test("the sandbox confines a command", async (t) => {
  const box = scratch(t, { settings: { sandbox: { enabled: true } } });
  const write = (path) => box.sayso(["run", "--", "node", "-e", `require("fs").writeFileSync("${path}", "")`]);
  assert.equal((await write("inside")).status, 0);
  assert.match((await write(box.path("~/outside"))).stderr, /EROFS|EACCES/);
  assert.deepEqual([box.exists("inside"), box.exists("~/outside")], [true, false]);
});

const upgrade = process.env.SAYSO_UPGRADE;

test("hooks survive an upgrade", { skip: !upgrade && "SAYSO_UPGRADE is not set" }, async (t) => {
  const box = scratch(t, { settings: { rules: [{ action: "deny", kind: "command", pattern: "frobnicate" }] } });
  const hook = await connect(box);
  const app = await startApp(box);
  const before = statSync(SAYSO).ctimeMs;
  execSync(upgrade, { shell: "/bin/bash", stdio: ["ignore", "ignore", "inherit"] });
  assert.notEqual(statSync(SAYSO).ctimeMs, before, "the upgrade did not replace sayso");

  // First against the old app, which is still running, and then with none.
  const asked = hook("npm install left-pad");
  await (await app.popup()).allow();
  assert.equal(await asked, "allow");
  await app.kill();
  assert.equal(await hook("ls"), "allow");
  assert.match(await hook("frobnicate"), /^deny/);
});
