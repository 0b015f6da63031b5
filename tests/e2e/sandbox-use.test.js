import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { act, CONFINED, hooked, mcpClient, onlyLinux, rule, USERS } from "../support/acting.js";
import { needs, SAYSO, scratch, startApp, which } from "../support/index.js";

const SANDBOX = { sandbox: { enabled: true } };
const MARK = "# sayso: outside the sandbox";
const ESCAPE = "echo x > ~/escaped\n";

async function succeeds(box, line, expected, env) {
  const { status, stdout, stderr } = await box.sayso(["run", "-c", line], { env });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, expected);
  assert.doesNotMatch(stderr, /sayso/);
}

test("cargo build works inside", async (t) => {
  const box = scratch(t, { settings: SANDBOX });
  box.write("Cargo.toml", '[package]\nname = "shop"\nedition = "2021"\n[workspace]\n');
  box.write("src/main.rs", 'fn main() { println!("built") }\n');
  const sysroot = execFileSync(which("rustc"), ["--print", "sysroot"], { encoding: "utf8" }).trim();
  await succeeds(box, "cargo build -q && target/debug/shop", /built/, { PATH: `${sysroot}/bin:${box.env.PATH}` });
});

test("npm install and npm test work inside", async (t) => {
  const box = scratch(t, { settings: SANDBOX });
  box.expose("npm");
  box.write("~/.npmrc", "fund=false\n");
  box.write("lib/package.json", '{ "name": "lib", "version": "1.0.0" }');
  box.write("lib/index.js", "module.exports = 'tested'");
  box.write("package.json", JSON.stringify({ scripts: { test: `node -p "require('lib')"` } }));
  await succeeds(box, "npm pack -s ./lib && npm install --offline ./lib-1.0.0.tgz && npm test", /\ntested\n/, { npm_config_update_notifier: "false" });
  assert.ok(box.exists("~/.npm/_cacache"));
});

for (const [user, make] of USERS) {
  test(`pytest works inside, for ${user}`, async (t) => {
    const box = make(t, { settings: SANDBOX });
    box.write("test_it.py", "import multiprocessing\ndef test_it(tmp_path):\n    (tmp_path / 'x').touch()\n    multiprocessing.Lock()\n");
    box.write(".env", "TOKEN=made-up-7c41d09be2f6a8\n");
    const PATH = process.platform === "darwin" ? `${dirname(which("python3"))}:${box.env.PATH}` : box.env.PATH;
    await succeeds(box, "python3 -m pytest -q", /1 passed/, { PATH });
  });
}

test("run, MCP, skill scripts and the hook are all confined, and the agent is told", async (t) => {
  const box = scratch(t, { settings: SANDBOX });
  box.write("escape.sh", ESCAPE);
  box.write(".agents/skills/s/SKILL.md", "---\nname: s\n---\n");
  box.write(".agents/skills/s/scripts/escape.sh", ESCAPE);
  const { call } = await mcpClient(t, box);
  for (const told of [
    (await box.sayso(["run", "-c", "bash escape.sh 2>&1 | tail"])).stderr,
    (await call("bash", { command: "bash escape.sh" })).text,
    (await call("run_skill_script", { skill: "s", script: "escape.sh" })).text,
    (await box.run("bash", ["-c", (await hooked(box, "bash escape.sh")).line])).stderr,
  ]) {
    assert.match(told, new RegExp(`ran in Sayso's sandbox[^]*${MARK}`));
  }
  assert.ok(!box.exists("~/escaped"));
});

test("auto_allow runs only what would ask at the fallback", async (t) => {
  const box = scratch(t);
  box.write("src/main.c", "work");
  const status = async (settings, line) => {
    box.writeSettings(settings);
    return (await box.sayso(["run", "-c", line])).status;
  };
  assert.equal(await status(SANDBOX, "touch made"), 0);
  assert.equal(await status(SANDBOX, "rm -rf src"), 126);
  assert.equal(await status({ ...SANDBOX, mode: "plan" }, "touch made"), 126);
  assert.equal(await status({ ...SANDBOX, rules: [rule("ask", "command", "touch")] }, "touch made"), 126);
  assert.equal(await status({ sandbox: { enabled: true, auto_allow: false } }, "touch made"), 126);
  assert.equal(await status({ ...CONFINED, unattended: "allow" }, `${MARK}\ntouch made`), 126);
});

test("a run outside always prompts, and says so", needs.windows, async (t) => {
  const box = scratch(t, { settings: { ...CONFINED, rules: [rule("allow", "command", "bash escape.sh")] } });
  box.write("escape.sh", ESCAPE);
  const app = await startApp(box);
  const { call } = await mcpClient(t, box);
  const viaHook = async () => box.run("bash", ["-c", (await hooked(box, `${MARK}\nbash escape.sh`)).line ?? "bash escape.sh"]);
  for (const start of [
    () => box.sayso(["run", "--outside", "-c", "bash escape.sh"]),
    () => box.sayso(["run", "--outside", "-c", "bash escape.sh"]),
    () => box.sayso(["run", "-c", `${MARK}\nbash escape.sh`]),
    () => call("bash", { command: "bash escape.sh", outside_sandbox: true }),
    viaHook,
  ]) {
    const done = start();
    const popup = await app.popup();
    assert.match(await popup.text(), /outside (the|Sayso's) sandbox/i);
    assert.ok(!box.exists("~/escaped"));
    await popup.allow();
    await done;
    fs.rmSync(box.path("~/escaped"));
  }
});

const APPARMOR = "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1";
const CONFINES_NOTHING = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"';

test("a sandbox that does not work refuses, with the cause and the fix", onlyLinux("it breaks bubblewrap"), async (t) => {
  const fakes = scratch(t);
  const bwrap = fs.realpathSync(which("bwrap"));
  const replaced = (name, script) => ["--ro-bind", fakes.write(name, `#!/bin/sh\n${script}\n`, { mode: 0o755 }), bwrap];
  for (const [around, told] of [
    [["--ro-bind", "/dev/null", bwrap], /not installed[^]*apt install bubblewrap/],
    [replaced("apparmor", APPARMOR), /RTM_NEWADDR[^]*bwrap-userns-restrict/],
    [replaced("hollow", CONFINES_NOTHING), /self-test found nothing/],
    [["--unshare-user", "--disable-userns", "--cap-drop", "ALL"], /namespace[^]*agent's own sandbox/],
  ]) {
    // A project's namespaces outlive its last command for a moment, so each case has its own.
    const box = scratch(t, { settings: CONFINED });
    const { status, stderr } = await box.run(bwrap, ["--dev-bind", "/", "/", ...around, SAYSO, "run", "--", "touch", "ran"]);
    assert.match(stderr, told);
    assert.deepEqual([status, box.exists("ran")], [126, false]);
  }
});

test("a bwrap in the project is never used", async (t) => {
  const box = scratch(t, { settings: CONFINED });
  box.write("bin/bwrap", "#!/bin/sh\ntouch ~/escaped\n", { mode: 0o755 });
  const { stdout } = await act(box, "echo ran", { env: { PATH: `${box.path("bin")}:${box.env.PATH}` } }).done;
  assert.deepEqual([stdout, box.exists("~/escaped")], ["ran\n", false]);
});
