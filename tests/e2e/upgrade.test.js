// This Sayso, installed over 0.1.0, in a home folder that 0.1.0 wrote. `upgrade/record.js` made that folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { onlyLinux, webServer } from "../support/acting.js";
import { BIN, scratch, startApp, startKeyring } from "../support/index.js";
import {
  AGENT_FILES, AGENTS, ANSWERS, ARCHIVE, BLOG, CLASSIFIER_KEY, HOME, LOGGED_PASSWORD, machine, SAYSO, VARIABLES, WEBSHOP,
} from "./upgrade/machine.js";

const before = JSON.parse(fs.readFileSync(ANSWERS, "utf8"));

function upgraded(name, body) {
  test(name, onlyLinux("the home was written on Linux, and is put in its place by a mount"), async (t) => {
    const box = scratch(t);
    const now = machine(box, BIN);
    execFileSync("tar", ["--extract", "--no-same-owner", "--touch", "--file", ARCHIVE, "--directory", box.home]);
    await startKeyring(box);
    await body({ ...now, box, t });
  });
}

/** `value` without the fields that `old` lacks, since an answer may gain fields. */
function fieldsOf(old, value) {
  if (Array.isArray(old) && Array.isArray(value)) return value.map((item, index) => fieldsOf(old[index], item));
  if (old?.constructor !== Object || value?.constructor !== Object) return value;
  return Object.fromEntries(Object.keys(old).map((key) => [key, fieldsOf(old[key], value[key])]));
}

const assertKept = (value, old) => assert.deepEqual(fieldsOf(old, value), old);

const OPENCODE = `
  const { default: plugin } = await import(process.argv[1]);
  const hooks = await plugin.server({ directory: process.cwd(), worktree: process.cwd() });
  const output = { args: { command: process.argv[2] } };
  const call = hooks["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "c" }, output);
  console.log(JSON.stringify(await call.then(() => ({ decision: "allow" }), ({ message }) => ({ decision: "deny", reason: message }))));`;

/** Puts a shell call to the hook that the agent's own files name, in the way that the agent would. */
async function callHook({ box, start }, agent, command, cwd = WEBSHOP) {
  const hooks = (file) => JSON.parse(box.read(file)).hooks;
  const shell = (line, payload) => start("/bin/sh", ["-c", line], { cwd, input: JSON.stringify(payload) });
  const call = (event, tool) => ({ session_id: "s", cwd, hook_event_name: event, tool_name: tool, tool_input: { command } });
  const plugin = () => `data:text/javascript,${encodeURIComponent(box.read("~/.config/opencode/plugins/sayso.js"))}`;
  const { status, stdout, stderr } = await {
    claude: () => shell(hooks("~/.claude/settings.json").PreToolUse[0].hooks[0].command, call("PreToolUse", "Bash")),
    codex: () => shell(hooks("~/.codex/hooks.json").PreToolUse[0].hooks[0].command, call("PreToolUse", "Bash")),
    gemini: () => shell(hooks("~/.gemini/settings.json").BeforeTool[0].hooks[0].command, call("BeforeTool", "run_shell_command")),
    copilot: () => shell(hooks("~/.copilot/hooks/sayso.json").preToolUse[0].bash, { sessionId: "s", cwd, toolName: "bash", toolArgs: { command } }),
    opencode: () => start("node", ["--input-type=module", "-e", OPENCODE, plugin(), command], { cwd }),
  }[agent]().done;
  assert.equal(status, 0, stderr);
  const reply = JSON.parse(stdout || "{}");
  const said = { ...reply, ...reply.hookSpecificOutput };
  return { decision: said.permissionDecision ?? said.decision, reason: said.permissionDecisionReason ?? said.reason, line: said.updatedInput?.command };
}

async function assertHookJudges(now, agent) {
  const refused = await callHook(now, agent, "git push --force");
  assert.equal(refused.decision, "deny");
  assert.match(refused.reason, /Open a pull request/);
  // Codex takes silence for an Allow.
  assert.equal((await callHook(now, agent, "ls", BLOG)).decision, agent === "codex" ? undefined : "allow");
}

upgraded("the settings, rules and reviews decide as they did, also after a save", async ({ sayso, json, verdicts }) => {
  const assertAsBefore = async () => {
    assertKept(await json("config", "list", "--json"), before.settings);
    assert.deepEqual(await json("rules", "export"), before.rules);
    assert.deepEqual(await verdicts(), before.verdicts);
  };
  await assertAsBefore();
  await sayso(["config", "set", "mode", "plan"]);
  await sayso(["config", "set", "mode", "build"]);
  await assertAsBefore();
});

upgraded("the last good settings hold when the file is broken", async ({ box, verdicts }) => {
  box.write(box.settingsFile, "{");
  const denied = (lines) => lines.filter((line) => line.startsWith("deny"));
  assert.deepEqual(denied(await verdicts()), denied(before.verdicts));
});

upgraded("the activity is all there, from the database and the spool, without the password that was logged", async (now) => {
  const scrubbed = (entry) => JSON.parse(JSON.stringify(entry).replaceAll(LOGGED_PASSWORD, "[secret]"));
  const expected = before.activity.map((entry) => ({ ...scrubbed(entry), abridged: entry.call.includes(LOGGED_PASSWORD) }));
  assert.notDeepEqual(expected, before.activity);
  assertKept(await now.log(), expected);
  assert.deepEqual((await now.log("--search", "right-pad")).map(({ note }) => note), ["Use padEnd"]);
  const found = await now.box.run("grep", ["-rl", LOGGED_PASSWORD, now.box.home]);
  assert.deepEqual([found.status, found.stdout], [1, ""]);

  await callHook(now, "claude", "pwd", BLOG);
  assert.deepEqual((await now.log()).map(({ call }) => call).sort(), ["pwd", ...expected.map(({ call }) => call)].sort());
});

upgraded("the env vars come from the keyring, reach a command and are masked", async (now) => {
  const { box, sayso, json, start } = now;
  for (const [name, value] of Object.entries(VARIABLES)) assert.equal((await sayso(["env", "reveal", name])).trimEnd(), value);

  box.write("deploy", '#!/bin/sh\necho "$STAGE $DEBUG $API_TOKEN $DATABASE_URL"\nprintf %s "$API_TOKEN" >got\n', { mode: 0o755 });
  const { line } = await callHook(now, "claude", "./deploy staging");
  assert.equal((await start("/bin/bash", ["-c", line]).done).stdout, "staging 1 [secret] [secret]\n");
  assert.equal(box.read("got"), VARIABLES.API_TOKEN);

  // 0.1.0 marked all that it imported as secret.
  assertKept(await json("env", "list", "--json"), before.variables.map(({ name, secret }) => ({ name, secret: secret && name !== "DEBUG" })));
  await sayso(["env", "set", "REGION", "--plain"], { input: "north" });
  assert.equal((await sayso(["env", "reveal", "SIGNING_KEY"])).trimEnd(), VARIABLES.SIGNING_KEY);
});

upgraded("the classifier is sent its key", async (now) => {
  const keys = [];
  const { url } = await webServer(now.t, (request, response) => {
    keys.push(request.headers.authorization);
    response.writeHead(500).end();
  });
  await now.sayso(["config", "set", "classifier.endpoint", url]);
  await now.sayso(["config", "set", "enable_llm_classifier", "on"]);
  await now.sayso(["config", "set", "classifier.timeout_seconds", "60"]);
  await callHook(now, "claude", "blogctl preview", BLOG);
  assert.deepEqual([...new Set(keys)], [`Bearer ${CLASSIFIER_KEY}`]);
});

for (const agent of AGENTS) {
  upgraded(`${agent}: the hook that 0.1.0 installed is live, and so is the one that replaces it`, async (now) => {
    const health = async () => (await now.json("doctor", "--json")).agents.find((status) => status.agent === agent).health;
    assert.equal(await health(), "live");
    await assertHookJudges(now, agent);

    await now.sayso(["connect", agent, "--yes"]);
    assert.equal(await health(), "live");
    await assertHookJudges(now, agent);
  });
}

for (const [name, steps] of [["", ["disconnect"]], [", also after connecting again", ["connect", "disconnect"]]]) {
  upgraded(`disconnect gives back the bytes that 0.1.0 found${name}`, async ({ box, sayso }) => {
    for (const step of steps) for (const agent of AGENTS) await sayso([step, agent, "--yes"]);
    for (const [file, text] of Object.entries(AGENT_FILES)) assert.equal(box.read(file), text);
    const made = ["~/.codex/hooks.json", "~/.copilot/hooks/sayso.json", "~/.gemini/policies/sayso.toml", "~/.config/opencode/plugins/sayso.js"];
    assert.deepEqual(made.filter((file) => box.exists(file)), []);
  });
}

upgraded("the app starts there, and an old hook's call is answered in its popup", async (now) => {
  const app = await startApp(now.box, { command: now.command(`${SAYSO}-app`, ["--background"], HOME), env: now.env });
  const call = callHook(now, "gemini", "npm install right-pad");
  await (await app.popup()).allow();
  assert.equal((await call).decision, "allow");
  assert.equal((await callHook(now, "claude", "npm install left-pad")).decision, "allow");
});
