// `sayso rules`, `config`, `completions` and `man`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { MAC, needs, SAYSO, scratch } from "../support/index.js";

const rule = (action, pattern, more) => ({ action, kind: "command", pattern, ...more });

async function output(box, ...args) {
  const { status, stdout, stderr } = await box.sayso(args);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function verdict(box, command, env) {
  const input = JSON.stringify({ tool: "bash", cwd: box.project, command });
  return JSON.parse((await box.sayso(["check", "--json"], { input, env })).stdout).verdict;
}

test("rules are added, changed, moved and deleted, and each change decides the next call", async (t) => {
  const box = scratch(t);
  assert.equal(await output(box, "rules", "add", "deny", "make"), "Added rule 1: deny command `make`\n");
  assert.equal(await verdict(box, "make"), "deny");
  assert.match(await output(box, "rules", "add", "ALLOW", "make"), /It overrides rule 1: deny command `make`/);
  assert.equal(await verdict(box, "make"), "allow");
  assert.equal(await output(box, "rules"), "1  deny   command  make  (shadowed by rule 2)\n2  allow  command  make\n");
  await output(box, "rules", "move", "2", "1");
  assert.equal(await verdict(box, "make"), "deny");
  await output(box, "rules", "set", "2", "ask");
  assert.equal(await verdict(box, "make"), "ask");
  await output(box, "rules", "delete", "2");
  assert.deepEqual(JSON.parse(await output(box, "rules", "list", "--json")), [rule("allow", "make")]);
});

test("a rule takes a kind, a project, a reason and arguments", async (t) => {
  const box = scratch(t);
  box.write("src/main.rs", "");
  const flags = ["--kind", "tool", "--project", "src", "--reason", "Ask first", "--arg", "repo=shop", "--arg", "force=true"];
  await output(box, "rules", "add", "deny", "mcp__git__push", ...flags);
  const more = { kind: "tool", args: { repo: "shop", force: true }, project: box.project, reason: "Ask first" };
  assert.deepEqual(box.readSettings().rules, [rule("deny", "mcp__git__push", more)]);
});

test("rules go from one home to another by export and import", async (t) => {
  const rules = [rule("allow", "git *"), rule("deny", "git push")];
  const [from, to] = [scratch(t, { settings: { rules } }), scratch(t, { settings: { rules: [rule("ask", "make")] } })];
  const file = to.write("rules.json", await output(from, "rules", "export"));
  await output(to, "rules", "import", file);
  await output(to, "rules", "import", file);
  assert.deepEqual(to.readSettings().rules, [rules[0], rule("ask", "make"), rules[1]]);
  await to.sayso(["rules", "import", "-", "--replace"], { input: to.read(file) });
  assert.deepEqual(to.readSettings().rules, rules);
});

test("an imported Allow cancels no Deny, and the import says so", async (t) => {
  const box = scratch(t, { settings: { rules: [rule("deny", "git push")] } });
  const file = box.write("rules.json", JSON.stringify({ version: 1, rules: [rule("allow", "git *")] }));
  assert.match(await output(box, "rules", "import", file), /Deny `git push` still wins/);
  assert.deepEqual([await verdict(box, "git push"), await verdict(box, "git commit")], ["deny", "allow"]);
});

test("an entry that could never work is put right, or refused with the remedy", async (t) => {
  const box = scratch(t, { settings: {} });
  for (const [args, help] of [
    [["rules", "add", "deny", ".github.com", "--kind", "domain"], "`*.github.com`"],
    [["rules", "add", "deny", "a.com,b.com", "--kind", "domain"], "each domain by itself"],
    [["rules", "add", "allow", "Bash(touch:*)"], "`touch *`"],
    [["rules", "add", "deny", "git push —force"], "plain `-`"],
    [["config", "add", "listed_programs", "go build"], "`go`"],
    [["config", "set", "classifier.endpoint", "localhost:11434"], "the whole address"],
    [["config", "set", "focus_shortcut", "Ctrl+C"], "two modifiers"],
    [["config", "add", "read_only_commands", "*"], "one program's name"],
    [["config", "set", "wrappers", "with-env --,*"], "one program's name"],
  ]) {
    const { status, stderr } = await box.sayso(args);
    assert.ok(status === 1 && stderr.split("help: ")[1].includes(help), `${args}: ${stderr}`);
  }
  assert.deepEqual(box.readSettings(), { version: 1 });
  assert.match(await output(box, "rules", "add", "deny", '"keys/**"', "--kind", "read"), /deny read `keys\/\*\*`/);
  assert.equal(await output(box, "config", "add", "allowed_outside_paths", "~/notes/*"), 'allowed_outside_paths = ["~/notes"]\n');
});

test("such an entry that is stored already loads, is pointed out, and stays", async (t) => {
  const rules = [rule("deny", ".github.com", { kind: "domain" }), rule("deny", "ls")];
  const box = scratch(t, { settings: { rules, listed_programs: ["go build"] } });
  box.write("~/.agents/skills/review/SKILL.md", "---\ntool_policy:\n  denied: [bahs]\n---\n");
  assert.equal(await verdict(box, "ls"), "deny");
  assert.match(await output(box, "rules"), /\.github\.com\n +warning: `\.github\.com` starts with a dot/);
  assert.match((await box.sayso(["config"])).stderr, /warning: in rule 1, .*\nwarning: in `listed_programs`, `go build`/);
  assert.match(await output(box, "doctor"), /in rule 1.*`go build`.*in the skill review, `bahs` is taken to mean `bash`/s);
  assert.match(await output(box, "check", "--skill", box.path("~/.agents/skills/review"), "pwd"), /denies bash/);

  await output(box, "rules", "set", "1", "ask");
  await output(box, "config", "add", "listed_programs", "go");
  const file = box.write("rules.json", await output(box, "rules", "export"));
  assert.match(await output(box, "rules", "import", file, "--replace"), /Imported 2 rules\n`\.github\.com` starts with a dot/);
  const { rules: kept, listed_programs } = box.readSettings();
  assert.deepEqual([kept, listed_programs], [[{ ...rules[0], action: "ask" }, rules[1]], ["go build", "go"]]);
});

test("a team's Allow counts only while the reviewed content is there, and its Deny at once", async (t) => {
  const box = scratch(t);
  const commit = (...rules) => box.write(".sayso/rules.json", JSON.stringify({ version: 1, rules }));
  commit(rule("allow", "make"), rule("deny", "ls"));
  assert.deepEqual([await verdict(box, "make"), await verdict(box, "ls")], ["ask", "deny"]);
  const [, hash] = (await output(box, "rules", "review")).match(/--accept (\w+)/);
  await output(box, "rules", "review", "--accept", hash);
  assert.equal(await verdict(box, "make"), "allow");
  commit(rule("allow", "make"));
  assert.equal(await verdict(box, "make"), "ask");
  assert.match((await box.sayso(["rules", "review", "--accept", hash])).stderr, /changed in the meantime/);
});

test("settings are set by words, and read back", async (t) => {
  const box = scratch(t);
  for (const line of [
    "set mode Plan",
    "set confirm-commands off",
    "set sandbox.network on",
    "set presets build,git",
    "remove presets build",
    "add allowed_outside_paths ~/a,b",
    "set activity_days 7",
    "reset activity_days",
  ]) {
    await output(box, "config", ...line.split(" "));
  }
  const { mode, confirm_commands, sandbox, presets, allowed_outside_paths, activity_days } = box.readSettings();
  assert.deepEqual(
    [mode, confirm_commands, sandbox.network, presets, allowed_outside_paths, activity_days],
    ["plan", false, "on", ["git"], ["~/a,b"], 30],
  );
  assert.equal(await output(box, "config", "get", "mode"), "plan\n");
  assert.match(await output(box, "config"), /^sandbox\.network = "on"$/m);
  assert.equal(JSON.parse(await output(box, "config", "list", "--json")).mode, "plan");
  assert.equal(await output(box, "config", "path"), `${box.settingsFile}\n`);
});

test("a mistake is named, with a remedy, and changes nothing", async (t) => {
  const box = scratch(t, { settings: { rules: [rule("deny", "rm")] } });
  const before = box.read(box.settingsFile);
  for (const [args, message] of [
    [["rules", "add", "allow", " "], /empty pattern\nhelp: /],
    [["rules", "delete", "2"], /there is no rule 2: the list has 1 rule\nhelp: /],
    [["rules", "import", box.write("bad.json", '{"version": 1,\n"rules": [{}]}')], /bad\.json, line 2: missing field/],
    [["config", "set", "mood", "plan"], /there is no setting `mood`\nhelp: /],
    [["config", "set", "mode", "yolo"], /`yolo` is not one of auto, build, plan/],
    [["config", "set", "confirm_commands", "maybe"], /help: write `on` or `off`/],
    [["config", "set", "sandbox", "on"], /help: set one of `sandbox\.enabled`/],
  ]) {
    const { status, stderr } = await box.sayso(args);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
  assert.equal(box.read(box.settingsFile), before);
});

test("rules kept under XDG_CONFIG_HOME hold for a caller that lacks the variable", { skip: MAC && "macOS has no XDG folders" }, async (t) => {
  const box = scratch(t);
  const env = { XDG_CONFIG_HOME: join(box.root, "elsewhere") };
  await box.sayso(["rules", "add", "deny", "ls"], { env });
  assert.equal((await box.sayso(["connect", "claude", "--yes"], { env })).status, 0);
  assert.equal(await verdict(box, "ls"), "deny");
  box.write("~/.config/sayso/.keep", "");
  assert.equal(await verdict(box, "ls"), "deny");
  box.writeSettings({});
  assert.equal(await verdict(box, "ls"), "allow");
});

test("colour is for a terminal, and a pattern cannot steer one", needs.terminal, async (t) => {
  const box = scratch(t, { settings: { rules: [rule("deny", "rm", { reason: "\x1b[2J" })] } });
  assert.equal(await output(box, "rules"), '1  deny   command  rm  ("<U+001B>[2J")\n');
  const { stdout } = await box.terminal(["rules"]).done;
  assert.ok(stdout.includes("\x1b[31mdeny") && !stdout.includes("\x1b[2J"), stdout);
});

test("a closed pipe ends a listing quietly", async (t) => {
  const box = scratch(t, { settings: { rules: [rule("deny", "rm")] } });
  for (const args of ["rules", "rules export", "config", "log --csv", "man", "completions bash"]) {
    const script = `{ read -r; "$0" ${args}; echo "status $?" >&2; } | { exec <&-; echo closed >&2; }`;
    const shell = box.spawn("bash", ["-c", script, SAYSO], { input: null });
    await shell.expect(/closed/, "stderr");
    shell.write("\n");
    assert.equal((await shell.done).stderr, "closed\nstatus 0\n", args);
  }
});

test("bash completes a subcommand, and the man page covers them all", async (t) => {
  const box = scratch(t);
  const script = 'source <(sayso completions bash); COMP_WORDS=(sayso rules ex); COMP_CWORD=2; _sayso sayso ex rules; echo "${COMPREPLY[@]}"';
  assert.equal((await box.run("bash", ["-c", script])).stdout, "export\n");
  const page = await output(box, "man");
  const listed = (await output(box, "--help")).match(/(?<=^ {2})[a-z]+(?= {2})/gm).filter((name) => name !== "help");
  assert.ok(listed.length > 10);
  for (const name of listed) assert.ok(page.includes(`.SS "sayso ${name}"`), name);
});
