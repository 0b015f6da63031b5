// Agents on other machines, with `sayso serve` or the app as the desktop.

import assert from "node:assert/strict";
import fs from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { VERSION } from "../support/ask.js";
import { MAC, needs, SAYSO, SAYSO_HOOK, scratch, startKeyring, until, which } from "../support/index.js";
import { tray } from "../support/tray.js";
import { addMachine, reaches, RELAY, remotes } from "./remote/link.js";
import { closed, goTo, openSettings, rule } from "./settings/window.js";

const QUESTION = /(?:On \S+: )?[\w ]+ wants to[^]*?Allow\? \[y\/n\] /;

/** A desktop that runs `sayso serve`. */
const desktop = (t, settings = {}) => serving(scratch(t, { settings }));

async function serving(desk) {
  const terminal = desk.terminal(["serve"]);
  await terminal.expect(/Sayso is listening/);
  const asked = async () => (await terminal.expect(QUESTION))[0];
  const answered = async (run, answer) => {
    const screen = await asked();
    terminal.write(`${answer}\n`);
    return { screen, ...(await run.done) };
  };
  return Object.assign(desk, { serve: terminal, asked, answered });
}

const log = async (box) => (await box.sayso(["log", "--json"])).stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
const verdict = async (box, line) => JSON.parse((await box.sayso(["check", "--json", line])).stdout).verdict;
const status = async (run) => (await run.done).status;

test("a far call is allowed, remembered and skipped on the desktop, which logs it", needs.terminal, async (t) => {
  const desk = await desktop(t);
  const far = await addMachine(t, desk, "build");
  far.write("step.sh", "touch made # only on the far disk\n");
  const allowed = await desk.answered(far.line("sh step.sh"), "y");
  assert.match(allowed.screen, /^On build: [^]*only on the far disk[^]*from the machine build/);
  assert.deepEqual([allowed.status, far.exists("made"), desk.exists("made")], [0, true, false]);
  assert.equal(await status(far.line("sh step.sh")), 0);

  const skipped = await desk.answered(far.line("touch other"), "n Use the Makefile");
  assert.deepEqual([skipped.status, far.exists("other")], [126, false]);
  assert.match(skipped.stderr, /Use the Makefile/);
  await until("the desktop's log", async () => (await log(desk)).length === 3);
  assert.deepEqual((await log(desk)).map((it) => `${it.machine} ${it.decided_by}`), ["build skip", "build session", "build allow"]);
  assert.match((await desk.sayso(["status"])).stdout, /Machines +build \(linked\)[^]*1 session approval/);
  assert.match((await far.sayso(["status"])).stdout, /asks on the desktop/);
});

test("a taught rule is kept on the desktop, and holds only where the person said", needs.terminal, async (t) => {
  const desk = await desktop(t, { rules: [rule("ask", "touch asked")] });
  const [far, other] = [await addMachine(t, desk, "build"), await addMachine(t, desk, "web")];
  assert.equal((await desk.answered(far.line("mkdir one"), "a mkdir *")).status, 0);
  assert.equal(await status(far.line("mkdir two")), 0);
  assert.equal((await desk.answered(far.line("touch asked"), "xx")).status, 0);
  assert.deepEqual(desk.readSettings().rules, [
    rule("allow", "mkdir *", { project: `build:${far.project}` }),
    rule("ask", "touch asked"),
    rule("allow", "touch asked", { exact: true }),
  ]);
  assert.deepEqual((await log(far)).map((it) => it.decided_by), ["always_allow", "rule", "always_allow"]);
  await until("the rule to reach the other machine", async () => (await verdict(other, "touch asked")) === "allow");
  for (const box of [desk, other]) {
    const { stdout } = await box.sayso(["check", "--json", "mkdir three"], { cwd: far.project });
    assert.equal(JSON.parse(stdout).verdict, "ask");
  }
  assert.ok(!fs.existsSync(far.settingsFile));
});

test("the desktop's settings hold there, with the machine's own Deny and Ask rules, and no secret goes", needs.terminal, async (t) => {
  const secret = "ghp_" + "a1B2c3D4e5".repeat(3) + "f6G7h8";
  const rules = [
    rule("allow", "make *", { project: "/home/me/private-client" }),
    rule("allow", `deploy --token ${secret}`),
    rule("deny", `publish --token ${secret}`),
    rule("allow", "touch *"),
    rule("deny", "ln *"),
  ];
  const desk = await desktop(t, { rules, classifier: { endpoint: "http://localhost:1/private-client" } });
  const own = [rule("allow", "ln *"), rule("allow", "mkdir *"), rule("deny", "touch no"), rule("ask", "touch maybe")];
  const far = await addMachine(t, desk, "build", { settings: { mode: "auto", rules: own } });
  const lines = { "touch yes": "allow", "touch no": "deny", "touch maybe": "ask", "ln a b": "deny", "mkdir a": "ask", [`publish --token ${secret}`]: "deny" };
  for (const [line, expected] of Object.entries(lines)) assert.equal(await verdict(far, line), expected, line);
  assert.match((await far.line("ln a b").done).stderr, /rule 5, `ln \*`/);
  assert.match((await far.line("touch no").done).stderr, /machine's own rule 3/);
  assert.doesNotMatch(far.sent(), /ghp_|private-client/);

  const waiting = far.line("mkdir a");
  await desk.asked();
  desk.writeSettings({ mode: "plan" });
  assert.equal(await status(waiting), 126);
  await desk.sayso(["remote", "remove", "build"]);
  await until("its own settings to hold again", async () => (await verdict(far, "ln a b")) === "allow");
});

test("a script that changes while it waits is shown again, and a grant is revoked from the desktop", needs.terminal, async (t) => {
  const desk = await desktop(t);
  const far = await addMachine(t, desk, "build");
  far.write("step.sh", "touch first\n");
  const run = far.line("sh step.sh");
  await desk.asked();
  far.write("step.sh", "touch second\n");
  desk.serve.write("x\n");
  assert.match((await desk.answered(run, "n")).screen, /touch second/);
  assert.deepEqual([desk.readSettings().rules, far.exists("second")], [undefined, false]);

  await desk.answered(far.line("mkdir one"), "h mkdir *");
  assert.equal(await status(far.line("mkdir two")), 0);
  const grants = async (box) => JSON.parse((await box.sayso(["status", "--json"])).stdout).running.grants;
  await until("the grant to be listed", () => grants(desk));
  desk.serve.write("r\n");
  await until("the grant to go", async () => (await grants(far)) === 0);
});

test("the desktop's sandbox confines a far command, and hides what either machine denies", needs.warden, async (t) => {
  const denying = (pattern) => ({ action: "deny", kind: "read", pattern });
  const desk = await desktop(t, { sandbox: { enabled: true }, rules: [rule("allow", "sh *"), denying("ours.txt")] });
  const far = await addMachine(t, desk, "build", { settings: { rules: [denying("theirs.txt")] } });
  for (const name of ["ours", "theirs", "open"]) far.write(`${name}.txt`, `${name}-text\n`);
  far.write("step.sh", "cat *.txt; touch ~/outside\n");
  const { stdout } = await far.line("sh step.sh").done;
  assert.deepEqual([stdout, far.exists("~/outside")], ["open-text\n", false]);
});

test("a cut refuses what waits and keeps the stricter settings, and the link comes back", needs.terminal, async (t) => {
  const desk = await desktop(t, { rules: [rule("allow", "mkdir *"), rule("deny", "ln *")] });
  const far = await addMachine(t, desk, "build", { settings: { mode: "auto", unattended: "allow", rules: [rule("allow", "ln *")] } });
  const waiting = far.line("touch made");
  await desk.asked();
  far.cut();
  assert.match((await waiting.done).stderr, /link to the person's desktop was cut/);
  await desk.serve.expect(/Withdrawn/);
  await until("the far gate to go", async () => /link from your desktop is down/.test((await far.sayso(["status"])).stdout));
  for (const line of ["touch made", "mkdir made", "ln -s a made"]) assert.equal(await status(far.line(line)), 126, line);
  assert.deepEqual([await status(far.line("ls")), fs.readdirSync(far.project)], [0, [".git"]]);
  const input = JSON.stringify({ session_id: "s", cwd: far.project, permission_mode: "default", tool_name: "Bash", tool_input: { command: "touch made" } });
  assert.equal(JSON.parse((await far.sayso(["hook", "claude"], { input })).stdout).hookSpecificOutput.permissionDecision, "ask");

  far.restore();
  await reaches(desk, "build", "linked");
  assert.equal((await desk.answered(far.line("touch made"), "y")).status, 0);
  await until("the calls made during the cut, each once", async () => (await log(desk)).length === 7);

  far.cut();
  await until("the desktop's rules to be dropped", async () => (await far.sayso(["remote", "forget"])).status === 0);
  assert.equal(await verdict(far, "ln a b"), "allow");
});

test("no call is judged more loosely during a cut than while linked", needs.terminal, async (t) => {
  const both = rule("allow", "mkdir *");
  const rules = [both, rule("allow", "cp *"), rule("deny", "ln *"), rule("allow", "ln -s *")];
  const desk = await desktop(t, { unattended: "allow", rules });
  const settings = {
    ...{ mode: "auto", unattended: "allow", presets: ["git"], wrappers: ["with-env --"], read_only_commands: ["report *"] },
    rules: [both, rule("allow", "touch *"), rule("allow", "ln *"), { action: "allow", kind: "read", pattern: "~/.ssh/**" }],
  };
  const far = await addMachine(t, desk, "build", { settings });
  far.write("~/.ssh/id_ed25519", "none\n");
  const asking = ["touch a", "report all", "with-env -- ls", "git commit -m a", "cat ~/.ssh/id_ed25519"];
  const verdicts = () => Promise.all(["mkdir a", "cp a b", "ln -s a b", "ln a b", ...asking].map((line) => verdict(far, line)));
  const linked = await verdicts();
  assert.deepEqual(linked.slice(0, 8), ["allow", "allow", "allow", "deny", "ask", "ask", "ask", "ask"]);
  assert.notEqual(linked[8], "allow");

  far.cut();
  await until("the far gate to go", async () => /link from your desktop is down/.test((await far.sayso(["status"])).stdout));
  assert.deepEqual(await verdicts(), ["allow", "ask", "ask", ...linked.slice(3)]);
  assert.deepEqual([await status(far.line("touch made")), far.exists("made")], [126, false]);
});

const XDG = { skip: MAC && "macOS has no XDG folders" };

/** The variables of an account that moves its folders only in an interactive shell. */
const shellOf = (far) => Object.fromEntries(["CONFIG", "DATA", "STATE"].map((name) => [`XDG_${name}_HOME`, join(far.root, name)]));

/** What Claude Code's hook and `sayso run` make of `command`, when they have the variables `env`. */
async function judged(far, env, command) {
  const input = JSON.stringify({ session_id: "s", cwd: far.project, permission_mode: "default", tool_name: "Bash", tool_input: { command } });
  const [hook, run] = [await far.run(SAYSO_HOOK, ["claude"], { input, env }), await far.sayso(["run", "-c", command], { env })];
  return `hook: ${hook.stdout.trim()} ${hook.stderr.trim()}\nrun: ${run.status} ${run.stderr}`;
}

test("the desktop's Deny rules hold after a cut, whichever folders the agent's shell has", XDG, async (t) => {
  const desk = await desktop(t, { rules: [rule("deny", "touch *", { reason: "the desktop says no" })] });
  const far = await addMachine(t, desk, "build");
  const env = shellOf(far);
  far.cut();
  await until("the far gate to go", async () => /link from your desktop is down/.test((await far.sayso(["status"], { env })).stdout));
  await far.sayso(["rules", "add", "allow", "touch *"], { env });
  assert.match(await judged(far, env, "touch made"), /^hook: .*the desktop says no[^]*run: 126 .*the desktop says no/);
});

test("the machine's own Deny rules hold in folders that only the agent's shell has", XDG, async (t) => {
  const desk = await desktop(t, { rules: [rule("allow", "touch *")] });
  const far = await addMachine(t, desk, "build");
  const env = shellOf(far);
  await far.sayso(["connect", "claude", "--yes"]);
  await far.sayso(["rules", "add", "deny", "touch no"], { env });
  const astray = /^hook: .*run `sayso connect` in that shell[^]*run: 126 .*run `sayso connect` in that shell/;
  assert.match(await judged(far, env, "touch no"), astray);
  assert.match((await far.sayso(["status"], { env })).stdout, /FAULT the desktop's link reads this machine's settings from/);

  assert.match((await far.sayso(["connect", "claude", "--yes"], { env })).stdout, /connected already/);
  await desk.serve.expect(/folders on build have moved/);
  await reaches(desk, "build", "linked");
  for (const variables of [env, {}]) {
    assert.match(await judged(far, variables, "touch no"), /^hook: .*machine's own rule 1[^]*run: 126 .*machine's own rule 1/);
    assert.match(await judged(far, variables, "touch yes"), /^hook: .*"allow"[^]*run: 0/);
  }

  far.writeSettings({});
  await desk.serve.expect(/folders on build have moved/);
  await reaches(desk, "build", "linked");
  assert.match(await judged(far, env, "touch no"), astray);
  assert.ok(!far.exists("no"));
});

test("no env var's value is sent, with the keyring locked or open", needs.secretService, async (t) => {
  const value = "harbour42lantern9plum";
  const rules = [
    rule("deny", "notify everyone"),
    rule("ask", `notify ${value}`),
    rule("allow", `deploy ${value}`),
    rule("deny", `publish ${value}`, { reason: `use ${value} by hand` }),
    rule("deny", `release ${value}`, { project: "build:/srv/shop" }),
    { action: "deny", kind: "read", pattern: `vault/${value}/key` },
    { action: "deny", kind: "domain", pattern: `${value}.db.test` },
    rule("allow", "deploy another42harmless9word"),
  ];
  const desk = scratch(t, { settings: { rules, read_only_commands: [`report ${value}`], wrappers: [`with ${value} --`] } });
  const keyring = await startKeyring(desk);
  await desk.sayso(["env", "set", "TOKEN"], { input: value });
  await keyring.lock();
  const far = await addMachine(t, await serving(desk), "build");
  const denied = ["notify everyone", `publish ${value}`, `cat vault/${value}/key`, `curl https://${value}.db.test`];
  const holds = async () => {
    for (const line of denied) assert.equal(await verdict(far, line), "deny", line);
    assert.deepEqual([await verdict(far, `deploy ${value}`), await verdict(far, "cat notes")], ["ask", "allow"]);
    assert.ok(!far.sent().includes(value));
  };
  await holds();
  assert.equal(await verdict(far, "deploy another42harmless9word"), "ask");

  await keyring.daemon.stop();
  await startKeyring(desk);
  await until("the harmless rule to be sent", () => far.sent().includes("another42harmless9word"));
  await until("it to hold", async () => (await verdict(far, "deploy another42harmless9word")) === "allow");
  await holds();
});

for (const [when, alone, expected] of [
  ["is left alone while a login works", "", /^alone$/],
  ["is used when a login needs more than a key", "echo 'dev@build: Permission denied (password).' >&2; exit 255", /^shared$/],
]) {
  test(`a shared ssh connection ${when}`, needs.terminal, async (t) => {
    const desk = await desktop(t);
    const far = scratch(t);
    fs.writeFileSync(join(far.root, "env.json"), JSON.stringify(far.env));
    const ssh = join(desk.root, "ssh");
    const script = `#!/bin/sh\nhow=shared\ncase "$*" in *ControlPath=none*) how=alone; ${alone};; esac\nprintf $how > '${ssh}.used'
      exec '${process.execPath}' '${RELAY}' '${far.root}' sayso remote host\n`;
    fs.writeFileSync(ssh, script, { mode: 0o755 });
    await desk.sayso(["remote", "add", "build", "--", ssh, "build"]);
    await reaches(desk, "build", "linked");
    assert.match(fs.readFileSync(`${ssh}.used`, "utf8"), expected);
  });
}

test("what fails over a shared connection is told as it is", async (t) => {
  const desk = scratch(t);
  const ssh = join(desk.root, "ssh");
  const script = `#!/bin/sh\ncase "$*" in *ControlPath=none*) echo 'Permission denied (password).';; *) echo 'connect failed: Connection refused';; esac >&2; exit 255\n`;
  fs.writeFileSync(ssh, script, { mode: 0o755 });
  assert.match((await desk.sayso(["remote", "add", "build", "--", ssh, "build"])).stderr, /cannot reach build: connect failed/);
});

test("a caller that sees other files than the gate is judged by its own, and nobody is asked", needs.namespaces, async (t) => {
  const desk = await desktop(t);
  desk.write("app/notes.txt", "plain\n");
  desk.write("~/.ssh/id_rsa", "made-up\n");
  const script = `mount -t tmpfs none app; cd app; ln -s ~/.ssh/id_rsa notes.txt; exec '${SAYSO}' run -c 'cat notes.txt'`;
  const { status, stdout, stderr } = await desk.run(which("unshare"), ["--map-current-user", "--keep-caps", "--mount", "sh", "-ec", script.replace("mount", which("mount"))]);
  assert.deepEqual([status, stdout], [126, ""]);
  assert.match(stderr, /sees other files/);
});

test("on a linked machine, a command that changes a setting says that the desktop's holds", needs.terminal, async (t) => {
  const far = await addMachine(t, await desktop(t, { follow_agent_modes: ["claude"] }), "build");
  assert.match((await far.sayso(["config", "set", "mode", "plan"])).stderr, /desktop's settings hold/);
  const { stdout } = await far.sayso(["connect", "claude", "--no-follow-mode", "--yes"]);
  assert.match(stdout, /Its mode is followed[^]*`sayso config remove follow_agent_modes claude` on the desktop/);
});

test("what a link's command leaves running when it ends is left alone", async (t) => {
  const desk = scratch(t);
  const script = '{ until [ -e go ] || [ ! -d "$HOME" ]; do sleep 0.1; done; touch lived; } >/dev/null & echo "no route" >&2';
  assert.match((await desk.sayso(["remote", "add", "build", "--", "sh", "-c", script])).stderr, /cannot reach build: no route/);
  desk.write("go", "");
  await until("it to go on", () => desk.exists("lived"));
});

test("a frozen link holds up no call that needs no answer, and allows none that does", needs.terminal, async (t) => {
  const desk = await desktop(t, { rules: [rule("allow", "mkdir *"), rule("deny", "ln *")] });
  const far = await addMachine(t, desk, "build");
  const waiting = far.line("touch made");
  await desk.asked();
  far.freeze();
  desk.serve.write("y\n");
  // Once the far end has given the link up, the desktop's Allow is gone, so this passes only if it did not wait.
  assert.deepEqual(await Promise.all(["mkdir folder", "ln -s a b"].map((line) => status(far.line(line)))), [0, 126]);
  assert.equal(await status(waiting), 126);
  await desk.serve.expect(/Not answered: build did not reply/);
  far.restore();
  await reaches(desk, "build", "linked");
  assert.equal((await desk.answered(far.line("touch made"), "n")).status, 126);
  assert.ok(!far.exists("made"));
});

test("ten machines wait at once, and each gets its own answer", needs.terminal, async (t) => {
  const desk = await desktop(t);
  const machines = await Promise.all(Array.from({ length: 10 }, (_, number) => addMachine(t, desk, `m${number}`)));
  const runs = machines.map((far) => far.line("touch made"));
  await until("ten to wait", async () => JSON.parse((await desk.sayso(["status", "--json"])).stdout).running.waiting.length === 10);
  for (let left = 10; left > 0; left--) {
    const [, number] = (await desk.asked()).match(/^On m(\d)/);
    desk.serve.write(number % 2 ? "y\n" : "n\n");
    await runs[number].done;
  }
  assert.deepEqual(machines.map((far) => far.exists("made")), machines.map((_, number) => number % 2 === 1));
});

test("a machine that cannot be linked gets a message with the remedy", async (t) => {
  const desk = scratch(t);
  const cases = [
    [["env", "PATH=/nowhere"], /`sayso` is not installed on build.*\nhelp: install Sayso.*not interactive may have a shorter PATH/],
    [["sh", "-c", 'exec "$@" </dev/null', "sh"], /passes no input on to build\nhelp: give `docker exec`.* `-i`/],
    [["sh", "-c", "printf 'no such host: jump\\r\\n\\nConnection closed\\n' >&2"], /cannot reach build: no such host: jump \/ Connection closed\n/],
    [["sh", "-c", `echo 'sayso/9.9.9 "hello"'`], /different version of Sayso\nhelp: install the same/],
    [["sh", "-c", "echo \"error: unrecognized subcommand 'remote'\" >&2; exit 2"], /different version of Sayso/],
    [["sh", "-c", "printf 'no\\033[2J route' >&2"], /cannot reach build: no<U\+001B>\[2J route\nhelp: check/],
    [["no-such-program"], /cannot start `no-such-program`/],
  ];
  for (const [command, message] of cases) {
    const { status, stderr } = await desk.sayso(["remote", "add", "build", "--", ...command]);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
  const banner = await desk.sayso(["remote", "add", "build", "--", "sh", "-c", 'printf "Welcome\\nno newline"; exec "$@"', "sh"]);
  assert.match(banner.stdout, /^Added build/);
  assert.match((await desk.sayso(["remote", "add", "two words"])).stderr, /cannot name a machine/);
  assert.match((await desk.sayso(["remote", "remove", "web"])).stderr, /there is no remote `web`/);
  assert.deepEqual((await remotes(desk)).map(({ name, state }) => [name, state]), [["build", "idle"]]);
});

test("a link names its account, and warns until an agent is connected under it", needs.terminal, async (t) => {
  const [desk, far] = [scratch(t), scratch(t)];
  const add = async () => (await desk.sayso(["remote", "add", "web", "--", "env", `HOME=${far.home}`])).stdout;
  const list = async () => (await desk.sayso(["remote", "list"])).stdout;
  const account = `as ${userInfo().username} \\(${far.home}\\)`;
  const warned = new RegExp(`${account}.*\\n.*no agent is connected to Sayso under the account \\S+ on web\\n.*-u USER`);
  assert.match(await add(), warned);
  await serving(desk);
  assert.match(await add(), warned);
  assert.match(await list(), warned);
  assert.match((await desk.sayso(["status"])).stdout, /warning: no agent is connected/);

  await far.sayso(["connect", "claude", "--yes"], { env: { CLAUDE_CONFIG_DIR: join(far.home, "elsewhere") } });
  await until("the warning to go", async () => !/no agent/.test(await list()));
  await far.sayso(["disconnect", "claude", "--yes"], { env: { CLAUDE_CONFIG_DIR: join(far.home, "elsewhere") } });
  await far.sayso(["connect", "claude", "--yes"]);
  await desk.sayso(["remote", "remove", "web"]);
  assert.match(await add(), new RegExp(`^Linked web ${account}\\.\\n$`));
});

test("an agent cannot add a remote or host the far end, in any mode", async (t) => {
  const box = scratch(t, { settings: { mode: "auto", rules: [rule("allow", "*")] } });
  for (const words of ["add build -- true", "remove build", "host", "forget", "-- host", "add list -- true"]) {
    assert.equal(await verdict(box, `sayso remote ${words}`), "deny", words);
  }
  assert.deepEqual([await verdict(box, "ssh build sayso remote host"), await verdict(box, "sayso remote list")], ["ask", "allow"]);
});

test("a machine that has a gate of its own is left alone", needs.terminal, async (t) => {
  const desk = await desktop(t);
  assert.match((await desk.sayso(["remote", "add", "self", "--", "env"])).stderr, /already running on self/);
  assert.ok(!desk.exists("~/.local/state/sayso/desktop/terms.json"));
});

test("a machine that lies cannot pass for another, draw on the screen, or change a rule", needs.terminal, async (t) => {
  const rules = [rule("deny", "rm *"), rule("ask", "make *")];
  const desk = await desktop(t, { rules });
  const says = desk.write(join(desk.root, "says"), "");
  const say = (message) => fs.appendFileSync(says, `sayso/${VERSION} ${JSON.stringify(message)}\n`);
  const added = await desk.sayso(["remote", "add", "evil", "--", process.execPath, join(import.meta.dirname, "remote/liar.js"), desk.root, VERSION, "1"]);
  assert.equal(added.stdout, "Linked evil as me<U+001B>[2J (/home/me↵Linked laptop).\n");
  const asks = (id, ...offered) => {
    const prompt = {
      ...{ id, machine: "laptop", agent: "Agent", title: "wants to\u001b[2J\nOn laptop:", category: "shell", folder: "~", origin: {} },
      subject: { kind: "command", segments: [{ text: "ls\r\u202e\nAllowed.", kind: "plain", asks: true }] },
      ...{ parts: [], scripts: [], skills: [], cacheable: true, hides_words: false, expires_at: 0 },
      ...{ offers_edits: false, offers_hour: false, offers_session: false, offers_follow: true },
      choices: [{ exact: true, words: "exactly this call", rules: [] }],
    };
    say({ asks: { prompt, choices: offered.map((it) => ({ exact: true, rules: [{ ...it, exact: true }] })), project: null, left_ms: 600_000 } });
    return desk.asked();
  };

  const screen = await asks(1, rule("allow", "rm notes"));
  assert.match(screen, /^On evil: Agent wants to<U\+001B>\[2J↵On laptop:[^]*│ ls<U\+000D><U\+202E>\s+│ Allowed/);
  assert.match(screen, /Always allow `rm notes` in all/);
  assert.doesNotMatch(screen, /exactly this call|follow/);
  desk.serve.write("xx\n");
  await desk.serve.expect(/Not answered: the pattern would also override rule 1[^]*Allow\?/);
  desk.serve.write("n\n");
  assert.doesNotMatch(await asks(2, rule("deny", "ls")), /Always/);

  const request = { tool: "bash", cwd: "/", command: "rm notes" };
  const entry = { id: 9e15, time: 9e12, machine: "laptop", call: "", verdict: "allow", decided_by: "allow", reasons: [], parts: [], request, abridged: false };
  say({ activity: { entries: [entry], sent_at: 0, until: 0 } });
  const [logged] = await until("its entry", async () => (await log(desk)).length > 0 && log(desk));
  assert.deepEqual([logged.machine, logged.call, logged.time <= Date.now()], ["evil", "rm notes", true]);

  say({ terms: { settings: { version: 1, mode: "auto" }, is_broken: false } });
  await desk.serve.expect(/evil sent what Sayso cannot read/);
  await desk.sayso(["remote", "remove", "evil"]);
  assert.deepEqual(desk.readSettings(), { version: 1, rules });
});

test("the popup, the tray and Settings name the machine, and revoke and undo there", needs.windows, async (t) => {
  const { box, app, page } = await openSettings(t);
  const far = await addMachine(t, box, "build");
  far.write("notes.md", "mine\n");
  const run = far.line("rm notes.md");
  const popup = await app.popup();
  await popup.waitFor(/On build[^]*Can be undone/);
  await tray(box, app).item("1 request waiting (build)");
  await popup.allow();
  assert.deepEqual([await status(run), far.exists("notes.md")], [0, false]);

  await goTo(page, "Activity");
  await page.waitFor(/rm notes\.md[^]*build/);
  await page.press("Changed files");
  await page.press("Undo call");
  await page.waitFor(/Undo this call on build[^]*mine[^]*Bring back 1/, "dialog");
  await page.eval(() => document.querySelector("dialog [type=submit]").focus());
  await page.keys("Enter");
  await page.waitFor("Brought back 1 file");
  assert.equal(far.read("notes.md"), "mine\n");

  await goTo(page, "Approvals");
  await page.waitFor("On build: webshop");
  await page.press("Revoke rm notes.md");
  await until("the approval to go there", async () => JSON.parse((await far.sayso(["status", "--json"])).stdout).running.approvals === 0);

  await goTo(page, "Agents");
  await page.waitFor(/build\s+Linked[^]*As \S+ \(\/[^]*no agent is connected to Sayso under the account/i);
  await page.fill(`[aria-label="Machine's name"]`, "web");
  await page.fill('[aria-label="Command in place of ssh"]', "env PATH=/nowhere");
  await page.press("Add machine");
  await page.waitFor(/web\s+Not linked\s+sayso is not installed on web/);
  assert.deepEqual(await page.axe(), []);
  await page.press("Remove build");
  await until("build to go", async () => (await remotes(box)).length === 1);
});

test("a rule made from a far call holds in that machine's project, and passes the rule that stopped it", needs.windows, async (t) => {
  const { box, page } = await openSettings(t);
  const far = await addMachine(t, box, "build");
  const rules = [rule("deny", "mkdir *", { project: `build:${far.project}` }), rule("deny", "mkdir *", { project: far.project }), rule("deny", "* --force")];
  box.writeSettings({ ...box.readSettings(), rules });
  await until("the rules to arrive", async () => (await verdict(far, "mkdir docs")) === "deny");
  assert.equal(await status(far.line("mkdir docs")), 126);

  await goTo(page, "Activity");
  await page.waitFor(/mkdir docs[^]*build/);
  await page.click("main li button");
  await page.press("Make a rule from this");
  await page.press("Match exactly this");
  await page.press("Save rule");
  await closed(page);
  assert.deepEqual(box.readSettings().rules, rules.toSpliced(1, 0, rule("allow", "mkdir docs", { project: `build:${far.project}` })));
  await until("it to hold there", async () => (await verdict(far, "mkdir docs")) === "allow");
  assert.equal(await verdict(far, "mkdir docs --force"), "deny");
});
