import assert from "node:assert/strict";
import { test } from "node:test";
import { scratch } from "../support/index.js";

const rules = [
  { action: "allow", kind: "command", pattern: "make *" },
  { action: "deny", kind: "command", pattern: "rm *" },
];
const decisions = (stdout) => stdout.trimEnd().split("\n").map(JSON.parse);

test("a line is explained part by part, and nothing runs", async (t) => {
  const box = scratch(t, { settings: { rules } });
  const { status, stdout } = await box.sayso(["check", "make a && touch made && rm -r src"]);
  assert.equal(status, 0);
  assert.match(stdout, /^deny: [^]*allow +make a[^]*ask +touch made[^]*deny +rm -r src[^]*rule 2, `rm \*`/);
  assert.ok(!stdout.includes("\x1b"), "colour is for terminals");
  assert.ok(!box.exists("made"));
});

test("an Ask shows what Always allow would save, and hidden characters", async (t) => {
  const box = scratch(t);
  assert.match((await box.sayso(["check", "cargo", "test", "--all"])).stdout, /allow command cargo test \*/);
  const { stdout } = await box.sayso(["check", "frob '\x1b[2J\u202e'"]);
  assert.match(stdout, /<U\+001B>\[2J<U\+202E>/);
  assert.ok(!stdout.includes("\x1b") && !stdout.includes("\u202e"));
});

test("--json answers each request as it comes, with the keys of its verdict", async (t) => {
  const box = scratch(t, { settings: { rules } });
  const check = box.start(["check", "--json"], { input: null });
  const decide = async (request) => {
    check.write(`${JSON.stringify({ tool: "bash", cwd: box.project, ...request })}\n`);
    return JSON.parse((await check.expect(/.*\n/))[0]);
  };
  assert.deepEqual(Object.keys(await decide({ command: "make a" })), ["verdict", "reasons", "parts"]);
  const asked = await decide({ command: "cargo test" });
  assert.deepEqual(
    [asked.verdict, asked.cacheable, asked.always],
    ["ask", true, [{ action: "allow", kind: "command", pattern: "cargo test *" }]],
  );
  assert.equal((await decide({ command: "cargo test", unattended: true })).verdict, "deny");
  box.writeSettings({ confirm_commands: false });
  assert.equal((await decide({ command: "cargo test" })).verdict, "allow");
});

test("a line that cannot be read is denied, and the stream goes on", async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  const good = JSON.stringify({ tool: "bash", cwd: box.project, command: "ls" });
  const bad = ["{", "", "[]", '{"tool": "bash"}', '{"tool": "bash", "cwd": "here", "command": "ls"}'];
  const input = Buffer.concat([
    Buffer.from(`\ufeff${good}\r\n${bad.join("\n")}\n`),
    Buffer.from([0xff, 10]),
    Buffer.alloc(65 << 20, "a"),
    Buffer.from(`\n${good}`),
  ]);
  const found = decisions((await box.sayso(["check", "--json"], { input })).stdout);
  assert.deepEqual(
    found.map(({ verdict }) => verdict),
    ["allow", ...Array(7).fill("deny"), "allow"],
  );
  assert.match(found.at(-2).reasons[0], /limit of 64 MiB/);
});

test("--config replaces the person's settings, and a broken or missing one allows nothing", async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  const check = (line) => box.sayso(["check", "--json", "--config", "other.json", line]);
  assert.equal(JSON.parse((await check("ls")).stdout).verdict, "ask");
  box.write("other.json", JSON.stringify({ version: 1, rules }));
  assert.equal(JSON.parse((await check("rm a")).stdout).verdict, "deny");
  box.write("other.json", '{"version": 1,\n"rules": [}');
  const { stdout, stderr } = await check("ls");
  assert.equal(JSON.parse(stdout).verdict, "ask");
  assert.match(stderr, /other\.json, line 2/);
});
