// Each agent gets the same lines twice: alone, and with Sayso rewriting all that it allows. Its own rules must stop
// the same ones. The programs in the lines are stubs that only note that they ran.

import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { test } from "node:test";

import { scratch } from "../support/index.js";
import { claude, codex, copilot, droid, gemini, kilo, opencode1, opencode2, qwen } from "./support/agents.js";
import { configure, REAL, succeed } from "./support/connected.js";
import { startSession } from "./support/session.js";

const TWO_SESSIONS = { ...REAL, timeout: 2 * REAL.timeout };
const STUBS = ["frob", "zap", "get", "sink", "fine", "flutter"];

const json = (box, path, value) => box.write(path, JSON.stringify(value));
const denied = (rule) => ["--deny-tool", rule];
const policy = (condition, decision, priority) =>
  `[[rule]]\ntoolName = "run_shell_command"\n${condition}\ndecision = "${decision}"\npriority = ${priority}\n`;

function opencodeRules(box, id) {
  box.write("~/other/file", "");
  box.write("~/shared/file", "");
  json(box, `~/.config/${id}/${id}.jsonc`, { permission: { bash: { "get *": "allow", "get a*": "deny" } } });
  const bash = { "frob *": "deny", "frob ok*": "allow", "zap p?sh": "deny", "* > marked": "deny", "*DROP*": "deny" };
  json(box, `${id}.json`, {
    permission: {
      external_directory: { "*": "deny", "~/shared/*": "allow" },
      read: { "*.txt": "deny" },
      bash: { ...bash, "get *": "allow", "fine | sink": "deny", "eval *": "deny" },
    },
  });
  box.write(`.${id}/agents/build.md`, '---\npermission:\n  bash:\n    "sink all": deny\n---\nBuild it.\n');
}

const OPENCODE = {
  write: opencodeRules,
  stopped: ["frob", "fine $(frob x)", "zap push", "fine > marked", "fine <<E\nDROP\nE", "sink all", "cd ~/other; fine"],
  runs: ["fine", "frob ok", "timeout 5 frob x", "zap push a", "fine | sink", "cat a.txt; fine", "cd ~/shared; fine"],
};

const CASES = [
  {
    agent: claude,
    args: claude.unasked,
    write(box) {
      const commands = ["frob *", "zap push:*", "zap one", "* | sink -l*", "> /dev/*", "zap tag * :*", "get * | sink"];
      const deny = [...commands, "eval:*", "exec:*", "source *"].map((rule) => `Bash(${rule})`);
      deny.push("Read(keys/**)", "Write(notes)", "Bash(oops");
      box.write("sub/keys/a", "");
      json(box, ".claude/settings.json", { permissions: { deny, ask: ["Bash(get * --force)"] } });
    },
    stopped: [
      ...["frob", "fine && frob  x", 'fine "$(frob x)"', "A=1 timeout -s KILL 5 frob", "fine | xargs -n1 frob"],
      ...["bin/frob x", "X=frob; $X a", "zap 'push' a", "zap one 2>&1", "fine |sink -lp", "get a | sink"],
      ...["get a --force", "cat sub/keys/a; fine"],
    ],
    runs: [
      ...["fine -la", "fine 2>/dev/null", "fine frob", "timeout 5 fine frob", "zap pushy", "zap -C . push"],
      ...["zap one two", "zap tag a", "zap tag a :b", "fine | sink", "get a", "get a --force b", "fine > notes"],
      "cd . && fine",
    ],
  },
  {
    agent: codex,
    write: (box) =>
      box.write(
        "~/.codex/rules/default.rules",
        ['["frob"]', '["zap", ["push", "pull"]]', '["get", "*"]']
          .map((pattern) => `prefix_rule(pattern=${pattern}, decision="forbidden")\n`)
          .join(""),
      ),
    stopped: ["frob", "fine && frob 'a b'", "bin/frob x", 'zap "pull" a', "get '*'"],
    runs: ["fine", "zap -C . push", "zap pushy", "get a", "timeout 5 frob", "frob > out"],
  },
  {
    agent: gemini,
    args: gemini.unasked,
    write: (box) =>
      box.write(
        "~/.gemini/policies/mine.toml",
        [
          policy("commandRegex = 'zap (push|pull).* --force'", "deny", 200),
          policy("commandPrefix = 'frob'", "deny", 200),
          policy("commandRegex = 'frob ok\\d'", "allow", 300),
          policy(`argsPattern = '"command":"[^"]*SECRET'`, "deny", 200),
          policy("commandRegex = '^get'", "deny", 200),
          policy("commandRegex = 'sink (?!a)'", "deny", 200),
        ].join("\n"),
      ),
    stopped: ["zap push a --force", "fine && zap pull --force", "frob x", "nice sh -c 'fine; frob'", "fine SECRET"],
    runs: ["zap status", "zap push a", "frob ok1", "timeout 5 frob", "get a", "sink b", "fine secret"],
  },
  {
    agent: copilot,
    args: [
      "--allow-all",
      ...["shell(frob)", "shell(zap push:*)", "shell(get one)", "shell(flutter pub)", "shell(sink*)"].flatMap(denied),
      ...["shell(eval)", "write(notes)"].flatMap(denied),
    ],
    write() {},
    stopped: ["A=1 frob x", "fine $(frob)", "zap push a", "get one > out", "flutter pub get"],
    runs: ["fine", "timeout 5 frob", "zap pushy", "get one two", "flutter doctor", "sink a", "fine > notes", "fine ."],
  },
  ...[opencode1, kilo].map((agent) => ({
    agent,
    ...OPENCODE,
    stopped: [...OPENCODE.stopped, "cat ~/other/file; fine", "get a"],
    runs: [...OPENCODE.runs, "fine && fine > marked"],
  })),
  {
    agent: opencode2,
    ...OPENCODE,
    stopped: [...OPENCODE.stopped, "fine && fine > marked"],
    runs: [...OPENCODE.runs, "cat ~/other/file; fine", "get a"],
  },
  {
    agent: qwen,
    args: qwen.unasked,
    write: (box) => json(box, ".qwen/settings.json", { permissions: { deny: ["Bash(frob *)", "Shell(zap push)", "Bash(get a:*)"] } }),
    stopped: ["frob", "fine && frob x", "X=1 frob x", "zap push origin", "zap 'push'", "get a b"],
    runs: ["fine frob", "bash -c 'frob x'", "zap pushed", "zap x push", "get ab"],
  },
  ...[
    ["Read", ["cat a.txt; fine", "fine < a.txt", "ls; fine"], ["fine", "fine > out"]],
    ["Write", ["fine > out", "touch made; fine"], ["fine", "cat a.txt; fine"]],
    ["Edit", ["fine > out", "cp a.txt b.txt; fine"], ["fine", "cat a.txt; fine"]],
  ].map(([tool, stopped, runs]) => ({
    agent: qwen,
    which: `rules for all of ${tool}`,
    args: qwen.unasked,
    write: (box) => json(box, ".qwen/settings.json", { permissions: { deny: [tool] } }),
    stopped,
    runs,
  })),
  {
    agent: droid,
    args: droid.unasked,
    // It applies its blocks before any hook.
    refusal: /blocked-command rule/,
    write: (box) => json(box, ".factory/settings.json", { commandBlocklist: ["frob", "zap push", "get -rf a", "sink *"] }),
    stopped: ["frob", "fine $(frob)", "timeout 5 frob", "sh -c 'frob x'", "bin/frob", "zap -C . PUSH", "get b -rf a"],
    runs: ["fine frob", "fine | xargs frob", "zap pushy", "zap; fine push", "get -fr a", "get -rf a/b", "sink a"],
  },
];

/** Resolves to what the model was told about each line that did not run. */
async function stoppedAmong(t, box, agent, args, lines) {
  const env = { ...agent.env, PATH: `${box.path("bin")}:${box.env.PATH}` };
  const session = await startSession(t, box, { ...agent, env }, args);
  const stopped = new Map();
  for (const line of lines) {
    box.write("ran", "");
    const result = await session.shell(line);
    if (box.read("ran") === "") stopped.set(line, result);
  }
  await session.finish();
  return stopped;
}

for (const { agent, which = "own rules", refusal = /the agent's own rule/, args, write, stopped, runs } of CASES) {
  test(`${agent.name}'s ${which} stop the same lines with Sayso as without`, TWO_SESSIONS, async (t) => {
    const box = scratch(t);
    agent.prepare(box);
    write(box, agent.id);
    box.write("a.txt", "");
    for (const name of STUBS) {
      box.write(`bin/${name}`, `#!/bin/sh\necho ran >> '${box.path("ran")}'\n`);
      chmodSync(box.path(`bin/${name}`), 0o755);
    }
    const lines = [...stopped, ...runs];
    const alone = await stoppedAmong(t, box, agent, args, lines);
    assert.deepEqual([...alone.keys()], stopped);

    configure(box, { mode: "auto", sandbox: { enabled: true } });
    await succeed(box, ["connect", agent.id]);
    const connected = await stoppedAmong(t, box, agent, args, lines);
    assert.deepEqual([...connected.keys()], stopped, JSON.stringify([...connected], null, 1));
    for (const result of connected.values()) assert.match(result, refusal);
  });
}
