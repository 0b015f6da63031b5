// `sayso-hook`, which has the running gate answer for it, and otherwise becomes `sayso hook`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { needs, SAYSO_HOOK, scratch, until, which } from "../support/index.js";

const SOCKET = "~/.local/state/sayso/run/gate.sock";
const settings = { rules: [{ action: "deny", kind: "command", pattern: "ln", reason: "no links" }] };

const named = (tool) => (cwd, command) => ({ session_id: "s", cwd, tool_name: tool, tool_input: { command } });
const PAYLOADS = {
  claude: named("Bash"),
  codex: named("Bash"),
  gemini: named("run_shell_command"),
  qwen: named("run_shell_command"),
  droid: named("Execute"),
  copilot: (cwd, command) => ({ sessionId: "s", cwd, toolName: "bash", toolArgs: { command } }),
  opencode: (directory, command) => ({ input: { tool: "bash" }, output: { args: { command } }, directory }),
};
const call = (box, command, agent = "claude") => JSON.stringify(PAYLOADS[agent](box.project, command));

async function serve(box) {
  const terminal = box.terminal(["serve"]);
  await terminal.expect(/Sayso is listening/);
  terminal.gatePid = Number(execFileSync("pgrep", ["-P", `${terminal.pid}`], { encoding: "utf8" }));
  return terminal;
}

/** A copy with no `sayso` beside it, so that any answer that it gives is the gate's. */
function alone(box) {
  const copy = join(box.root, "sayso-hook");
  fs.copyFileSync(SAYSO_HOOK, copy);
  return copy;
}

const logged = async (box) => (await box.sayso(["log", "--json"])).stdout.trim().split("\n").filter(Boolean).map(JSON.parse);

for (const agent of Object.keys(PAYLOADS)) {
  test(`${agent}: it says what \`sayso hook\` says, with the gate closed and running`, needs.terminal, async (t) => {
    const box = scratch(t, { settings });
    const [allowed, denied] = ["ls", "ln a b"].map((command) => call(box, command, agent));
    const quick = [allowed, denied, `\ufeff${denied}\r\n`, "", allowed.slice(0, -1)];
    const others = [Buffer.from([0x7b, 0xc3, 0x28]), call(box, `ln a ${"b".repeat(600_000)}`, agent)];
    const compare = async (program, inputs) => {
      for (const input of inputs) {
        assert.deepEqual(await box.run(program, [agent], { input }), await box.sayso(["hook", agent], { input }));
      }
    };
    assert.match((await box.run(SAYSO_HOOK, [agent], { input: denied })).stdout, /deny.*no links/);
    await compare(SAYSO_HOOK, [allowed, denied]);
    await serve(box);
    await compare(alone(box), quick);
    await compare(SAYSO_HOOK, others);
  });
}

test("the gate goes by the hook's variables and the agent's arguments, and keeps no variable", needs.terminal, async (t) => {
  const box = scratch(t);
  await serve(box);
  const [hook, input] = [alone(box), call(box, "ls")];
  box.write("~/moved/settings.json", JSON.stringify({ permissions: { deny: ["Bash(ls)"] } }));
  const env = { CLAUDE_CONFIG_DIR: box.path("~/moved"), MODEL_KEY: "the-agents-own-key" };
  assert.match((await box.run(hook, ["claude"], { input })).stdout, /"allow"/);
  assert.match((await box.run(hook, ["claude"], { input, env })).stdout, /"deny"/);

  const agent = box.write("~/agent.js", 'require("child_process").spawnSync(process.argv[2], ["claude"], { stdio: "inherit" });');
  assert.match((await box.run("node", [agent, hook, "--disallowedTools", "Bash(ls)"], { input })).stdout, /"deny"/);
  await logged(box);
  assert.equal((await box.run("grep", ["-rq", env.MODEL_KEY, box.home])).status, 1);
});

test("a rewritten line names the hook's own `sayso`, and runs", needs.terminal, async (t) => {
  const box = scratch(t, { settings: { sandbox: { enabled: true } } });
  await serve(box);
  const rewritten = async (hook) =>
    JSON.parse((await box.run(hook, ["claude"], { input: call(box, "echo confined") })).stdout).hookSpecificOutput.updatedInput.command;
  assert.ok((await rewritten(alone(box))).includes(`${box.root}/sayso exec`));
  assert.equal((await box.run("bash", ["-c", await rewritten(SAYSO_HOOK)])).stdout, "confined\n");
});

test("a call that asks waits for the person, and is logged once", needs.terminal, async (t) => {
  const box = scratch(t);
  const terminal = await serve(box);
  const hook = box.spawn(SAYSO_HOOK, ["claude"], { input: call(box, "touch made") });
  await terminal.expect(/\[y\/n\]/);
  terminal.write("y\n");
  assert.match((await hook.done).stdout, /"allow"/);
  assert.match((await box.run(alone(box), ["claude"], { input: call(box, "touch made") })).stdout, /"allow"/);
  await until("both calls", async () => (await logged(box)).length > 1);
  assert.deepEqual((await logged(box)).map((entry) => entry.decided_by), ["session", "allow"]);
});

test("killing it withdraws its call, and killing the gate refuses one", needs.terminal, async (t) => {
  const box = scratch(t, { settings: { unattended: "allow" } });
  const terminal = await serve(box);
  const asking = async (command) => {
    const hook = box.spawn(SAYSO_HOOK, ["gemini"], { input: call(box, command, "gemini") });
    await terminal.expect(new RegExp(`${command}[^]*\\[y/n\\]`));
    return hook;
  };
  (await asking("touch first")).kill("SIGKILL");
  await until("the withdrawal", async () => (await logged(box))[0]?.decided_by === "withdrawn");
  const second = await asking("touch second");
  process.kill(terminal.gatePid, "SIGKILL");
  assert.match((await second.done).stdout, /"decision":"deny".*stopped before it answered/);
});

test("the gate hears of a call's end, and of a new prompt", needs.terminal, async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  box.write(".claude/skills/review/SKILL.md", "---\nname: review\ntool_policy:\n  denied: [bash]\n---\n");
  box.write("notes.txt", "before");
  await serve(box);
  const hook = alone(box);
  const fire = async (payload, ...flags) => (await box.run(hook, ["claude", ...flags], { input: JSON.stringify(payload) })).stdout;
  const edit = { ...PAYLOADS.claude(box.project, "echo after > notes.txt"), tool_use_id: "call_1" };
  assert.match(await fire(edit), /"allow"/);
  box.write("notes.txt", "after");
  await fire(edit, "--ended");
  box.write("mine.txt", "the person's");
  assert.equal((await box.sayso(["undo", "--yes"])).status, 0);
  assert.deepEqual([box.read("notes.txt"), box.exists("mine.txt")], ["before", true]);

  for (const [prompt, decision] of [["/review", /"deny"/], ["next", /"allow"/]]) {
    await fire({ session_id: "s", cwd: box.project, hook_event_name: "UserPromptSubmit", prompt });
    assert.match(await fire(PAYLOADS.claude(box.project, "ls")), decision);
  }
});

test("with no `sayso` to become, it exits with the status that blocks", async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  const hook = alone(box);
  const { status, stdout, stderr } = await box.run(hook, ["claude"], { input: call(box, "ls") });
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /did not run: cannot start .*sayso:/);
  assert.equal((await box.run(hook, ["claude", "--ended"], { input: call(box, "ls") })).status, 0);
  assert.equal((await box.run(SAYSO_HOOK, ["cluade"])).status, 2);
});

test("a reply that is cut short, or from another version, approves nothing", async (t) => {
  const box = scratch(t, { settings });
  fs.mkdirSync(dirname(box.path(SOCKET)), { recursive: true, mode: 0o700 });
  const allow = JSON.stringify({ stdout: '{"decision":"allow"}', stderr: "", status: 0 });
  const version = (await box.sayso(["--version"])).stdout.trim().replace(" ", "/");
  let reply;
  const server = net.createServer((caller) => caller.once("data", () => caller.end(reply))).listen(box.path(SOCKET));
  t.after(() => server.close());
  await until("the socket", () => server.listening);
  for (reply of ["", `${version} ${allow}`, `sayso/0.0.1 ${allow}\n`]) {
    assert.match((await box.run(SAYSO_HOOK, ["gemini"], { input: call(box, "ln a b", "gemini") })).stdout, /"decision":"deny"/);
  }
});

test("the gate does not read an agent's rules for a hook that sees other files", needs.namespaces, async (t) => {
  const box = scratch(t);
  await serve(box);
  box.write("~/.claude/settings.json", "{}");
  const strict = box.write("~/strict.json", JSON.stringify({ permissions: { deny: ["Bash(ls)"] } }));
  const mounts = ["--dev-bind", "/", "/", "--ro-bind", strict, box.path("~/.claude/settings.json")];
  assert.match((await box.run(which("bwrap"), [...mounts, SAYSO_HOOK, "claude"], { input: call(box, "ls") })).stdout, /"deny"/);
});

test("an agent may neither run it nor replace it", async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  for (const command of ["sayso-hook claude", `cp /bin/true ${SAYSO_HOOK}`]) {
    const verdict = async (command) =>
      JSON.parse((await box.sayso(["check", "--json"], { input: JSON.stringify({ tool: "bash", cwd: box.project, command }) })).stdout).verdict;
    assert.notEqual(await verdict(command), "allow");
    assert.equal(await verdict(command), await verdict(command.replace("sayso-hook", "sayso-app")));
  }
});

test("a hook that names `sayso hook` counts as sound, and connecting again replaces it", async (t) => {
  const box = scratch(t);
  await box.sayso(["connect", "claude"]);
  const [file, connected] = ["~/.claude/settings.json", box.read("~/.claude/settings.json")];
  box.write(file, connected.replaceAll("sayso-hook claude", "sayso hook claude"));
  assert.equal((await box.sayso(["doctor"])).status, 0);
  await box.sayso(["connect", "claude"]);
  assert.deepEqual(JSON.parse(box.read(file)), JSON.parse(connected));
});
