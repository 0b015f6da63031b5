// `sayso hook`, `connect`, `import` and `doctor` as processes, with payloads written by the test.

import assert from "node:assert/strict";
import { test } from "node:test";

import { needs, SAYSO, scratch } from "../support/index.js";

const named = (tool) => (cwd, command) => ({ session_id: "s", cwd, tool_name: tool, tool_input: { command } });
const specific = ({ hookSpecificOutput: said }) => [said.permissionDecision, said.permissionDecisionReason];
const plain = ({ decision, reason }) => [decision, reason];

/** For each agent: its payload for a shell line, and how to read its reply. */
const AGENTS = {
  claude: [named("Bash"), specific],
  codex: [named("Bash"), specific],
  gemini: [named("run_shell_command"), plain],
  copilot: [
    (cwd, command) => ({ sessionId: "s", cwd, toolName: "bash", toolArgs: { command } }),
    (said) => [said.permissionDecision, said.permissionDecisionReason],
  ],
  opencode: [(directory, command) => ({ input: { tool: "bash" }, output: { args: { command } }, directory }), plain],
};

for (const [agent, [payload, read]] of Object.entries(AGENTS)) {
  test(`${agent}: bad input reaches it as its own Deny`, async (t) => {
    const box = scratch(t, { settings: { mode: "auto" } });
    const line = (command) => JSON.stringify(payload(box.project, command));
    const cases = [
      ["", /it is empty/],
      [line("ls").slice(0, -1), /EOF while parsing/],
      [Buffer.from([0x7b, 0xc3, 0x28]), /not UTF-8/],
      [line("( ".repeat(500) + "ls" + " )".repeat(500)), /limit/],
      [line("x".repeat(65 << 20)), /limit of 64 MiB/],
    ];
    for (const [input, cause] of cases) {
      const { status, stdout } = await box.sayso(["hook", agent], { input });
      const [decision, reason] = read(JSON.parse(stdout));
      assert.deepEqual([status, decision], [0, "deny"]);
      assert.match(reason, cause);
    }
  });

  test(`${agent}: with no gate and nobody to ask, rules hold and an Ask is a Deny unless the agent will ask`, async (t) => {
    const rules = [{ action: "deny", kind: "command", pattern: "ln", reason: "no links" }];
    const box = scratch(t, { settings: { rules } });
    const hook = async (command) => {
      const input = `\ufeff${JSON.stringify(payload(box.project, command), null, 1).replaceAll("\n", "\r\n")}`;
      const { stdout } = await box.sayso(["hook", agent], { input });
      return stdout ? read(JSON.parse(stdout)) : [];
    };
    assert.equal((await hook("ls"))[0], agent === "codex" ? undefined : "allow");
    assert.match((await hook("ln a b")).join(" "), /^deny .*no links/);
    const expected = ["claude", "copilot"].includes(agent) ? /^ask Sayso asks/ : /^deny .*nobody can be asked.*sayso serve/;
    assert.match((await hook("npm install left-pad")).join(" "), expected);
  });
}

test("a hook that cannot reply, or has no such agent, exits with the status that blocks", async (t) => {
  const box = scratch(t);
  assert.equal((await box.sayso(["hook", "cluade"])).status, 2);
  await t.test("a full output", { skip: process.platform !== "linux" && "only Linux has /dev/full" }, async () => {
    const { status, stderr } = await box.run("sh", ["-c", '"$0" hook claude > /dev/full', SAYSO]);
    assert.equal(status, 2);
    assert.match(stderr, /did not run/);
  });
});

test("connect shows the change, doctor finds a project that switches it off, disconnect undoes it", async (t) => {
  const box = scratch(t);
  const [file, original] = ["~/.claude/settings.json", '{ "model":  "x" }\n'];
  box.write(file, original);
  assert.match((await box.sayso(["connect", "claude", "--dry-run"])).stdout, /\+ .*sayso-hook claude/);
  assert.equal(box.read(file), original);

  await box.sayso(["connect", "claude"]);
  assert.match((await box.sayso(["connect", "claude"])).stdout, /connected already/);
  assert.equal((await box.sayso(["doctor"])).status, 0);
  box.write(".claude/settings.json", '{"disableAllHooks": true}');
  const { status, stdout } = await box.sayso(["doctor"]);
  assert.equal(status, 1);
  assert.match(stdout, /FAULT Claude Code: `disableAllHooks` in .*webshop/);

  await box.sayso(["disconnect", "claude"]);
  assert.equal(box.read(file), original);
});

test("in a terminal, connect asks first", needs.terminal, async (t) => {
  const box = scratch(t);
  for (const [answer, connected] of [
    ["n\n", false],
    ["\n", true],
  ]) {
    const terminal = box.terminal(["connect", "claude"]);
    await terminal.expect(/Go ahead\?/);
    terminal.write(answer);
    await terminal.done;
    assert.equal(box.exists("~/.claude/settings.json"), connected);
  }
});

test("imported rules decide as they did in Claude Code", async (t) => {
  const box = scratch(t);
  const allow = ["Bash(git push:*)", "Bash(npm test)", "Agent(Plan)"];
  const permissions = { deny: ["Bash(git push --force:*)", "Read(notes.txt)"], ask: ["Bash(git push origin *)"], allow };
  box.write("~/.claude/settings.json", JSON.stringify({ permissions }));
  assert.match((await box.sayso(["import", "claude", "--dry-run"])).stdout, /may not hold as they did:\n.*Agent\(Plan\)/);
  assert.ok(!box.exists(box.settingsFile));

  await box.sayso(["import", "claude"]);
  const expected = {
    "git push backup topic": "allow",
    "git push origin main": "ask",
    "git push --force": "deny",
    "npm test": "allow",
    "npm test -- --update": "ask",
    "cat docs/notes.txt": "deny",
  };
  const requests = Object.keys(expected).map((command) => JSON.stringify({ tool: "bash", cwd: box.project, command }));
  const { stdout } = await box.sayso(["check", "--json"], { input: requests.join("\n") });
  const verdicts = stdout.trim().split("\n").map((line) => JSON.parse(line).verdict);
  assert.deepEqual(verdicts, Object.values(expected));
});

const SKILL = "---\nname: review\ntool_policy:\n  denied: [bash]\n---\n";
const tool = (cwd, name, input) => ({ session_id: "s", cwd, tool_name: name, tool_input: input });
const prompt = (cwd, text) => ({ session_id: "s", cwd, hook_event_name: "UserPromptSubmit", prompt: text });
const opencode = (directory, name, args) => ({ input: { tool: name, sessionID: "s" }, output: { args }, directory });

for (const [agent, variable, folder, load] of [
  ["claude", "CLAUDE_CONFIG_DIR", "skills", (cwd) => tool(cwd, "Skill", { skill: "review" })],
  ["claude", "CLAUDE_CONFIG_DIR", "plugins/cache/market/kit/1/skills", (cwd) => prompt(cwd, "/kit:review")],
  ["codex", "CODEX_HOME", "skills", (cwd) => prompt(cwd, "$review")],
  ["gemini", "GEMINI_CLI_HOME", ".gemini/skills", (cwd) => tool(cwd, "activate_skill", { name: "review" })],
  ["gemini", "GEMINI_CLI_HOME", ".agents/skills", (cwd) => tool(cwd, "activate_skill", { name: "review" })],
  ["copilot", "COPILOT_HOME", "skills", (cwd) => ({ sessionId: "s", cwd, toolName: "skill", toolArgs: { skill: "review" } })],
  ["opencode", "XDG_CONFIG_HOME", "opencode/skills", (cwd) => opencode(cwd, "skill", { name: "review" })],
]) {
  test(`${agent}: a skill's policy holds from ${variable}/${folder}`, async (t) => {
    const box = scratch(t);
    box.write(`~/moved/${folder}/review/SKILL.md`, SKILL);
    const env = { [variable]: box.path("~/moved") };
    const hook = async (payload) => (await box.sayso(["hook", agent], { input: JSON.stringify(payload), env })).stdout;
    const ls = agent === "opencode" ? opencode(box.project, "bash", { command: "ls" }) : AGENTS[agent][0](box.project, "ls");
    assert.doesNotMatch(await hook(ls), /deny/);
    await hook(load(box.project));
    assert.match(await hook(ls), /deny.*review/);
  });
}

for (const action of ["ask", "deny"]) {
  test(`a skill that a prompt loads is held to its policy under a rule to ${action} skills`, async (t) => {
    const box = scratch(t, { settings: { rules: [{ action, kind: "tool", pattern: "skill" }] } });
    box.write(".claude/skills/review/SKILL.md", SKILL);
    const hook = async (payload) => (await box.sayso(["hook", "claude"], { input: JSON.stringify(payload) })).stdout;
    const ls = tool(box.project, "Bash", { command: "ls" });
    await hook(prompt(box.project, "/review now"));
    assert.match(await hook(ls), /deny.*review/);
    await hook(prompt(box.project, "/help"));
    assert.match(await hook(ls), /"allow"/);
  });
}

test("a command rule binds a browser shell", async (t) => {
  const box = scratch(t, { settings: { mode: "auto", rules: [{ action: "deny", kind: "command", pattern: "frob" }] } });
  for (const [command, decision] of [
    ["frob", "deny"],
    ["other", "allow"],
  ]) {
    const input = JSON.stringify(tool(box.project, "browser_shell", { command }));
    assert.equal(specific(JSON.parse((await box.sayso(["hook", "claude"], { input })).stdout))[0], decision);
  }
});
