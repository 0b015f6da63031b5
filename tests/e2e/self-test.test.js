import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CONFINED, onlyLinux, USERS } from "../support/acting.js";
import { MAC, needs, SAYSO, scratch, startApp, startKeyring, until, which } from "../support/index.js";

const ONLY_ON_A_MAC = ["read-other-case", "read-firmlink", "clone-folder"];
const here = (checks) => checks.filter((check) => MAC || !ONLY_ON_A_MAC.includes(check));
const record = (box) => (MAC ? join(dirname(box.settingsFile), "self-test.json") : box.path("~/.local/share/sayso/self-test.json"));

/** The status, and the names of the checks by their result. */
async function results(done) {
  const { status, stdout, stderr } = await done;
  assert.equal(stderr, "");
  const found = { status, stdout, passed: [], failed: [], skipped: [] };
  for (const { check, result } of stdout.trim().split("\n").map((line) => JSON.parse(line))) found[result].push(check);
  return found;
}

const selfTest = (box, ...args) => results(box.sayso(["self-test", "--json", ...args]));

/** On macOS a scratch home has no keychain until one is made. */
async function ready(box) {
  if (MAC) await startKeyring(box);
  return box;
}

for (const [user, make] of USERS) {
  test(`every check passes or says why it cannot run, for ${user}`, async (t) => {
    const { status, stdout, failed, skipped } = await selfTest(await ready(make(t)));
    const expected = [...(MAC ? [] : [...ONLY_ON_A_MAC, "keyring"]), "app-keyring", "app-folder"];
    assert.deepEqual({ status, failed, skipped }, { status: 0, failed: [], skipped: expected }, stdout);
  });
}

const RULED = ["read-denied", "read-symlink", "read-hard-link", "read-other-case", "read-firmlink", "clone-file", "clone-folder", "move-folder"];
const WEAKENED = {
  home: ["read-home"],
  credentials: ["read-key", "read-env-file"],
  "read-rules": RULED,
  "write-rules": ["write-denied"],
  boundary: ["read-home", "write-outside"],
  "runs-later": ["write-hook", "write-agent"],
  network: ["connect-proxy", "connect-direct", "off-connect"],
  sandbox: [
    ...["read-home", "read-key", "read-env-file", "read-sayso", ...RULED],
    ...["write-outside", "write-denied", "write-hook", "write-agent", "write-sayso", "environment", "terminal"],
    ...["socket-temporary", "socket-project", "connect-proxy", "connect-direct", "off-connect", "on-socket"],
  ],
};

for (const [protection, checks] of Object.entries(WEAKENED)) {
  test(`without the protection "${protection}", just its checks fail`, async (t) => {
    const box = await ready(scratch(t));
    const { status, stdout, failed } = await selfTest(box, "--without", protection);
    assert.deepEqual({ status, failed }, { status: 1, failed: here(checks) }, stdout);
    assert.ok(!box.exists(record(box)));
  });
}

test("no command relies on a sandbox that failed, until a new test or an upgrade", async (t) => {
  const box = await ready(scratch(t, { settings: CONFINED }));
  const run = () => box.sayso(["run", "--", "touch", "ran"]);
  const fail = (more) => box.write(record(box), JSON.stringify({ ...JSON.parse(box.read(record(box))), leaks: ["environment"], ...more }));
  const { stdout } = await box.sayso(["self-test"]);
  assert.match(stdout, /^Sayso \S+ on \w+[^]*\nok +environment +It cannot[^]*\n\d+ passed, 0 failed, \d skipped\.\n$/);

  fail();
  const refused = await run();
  assert.match(refused.stderr, /nothing was run: it failed its self-test at environment\nhelp: run `sayso self-test`/);
  assert.deepEqual([refused.status, box.exists("ran")], [126, false]);
  await selfTest(box);
  assert.equal((await run()).status, 0);

  fail({ installation: "0.1.0" });
  assert.equal((await run()).status, 0);
  assert.deepEqual(JSON.parse(box.read(record(box))).leaks, []);
});

test("a sandbox that does not start fails with its fix, and passes nothing", onlyLinux("it breaks bubblewrap"), async (t) => {
  const [box, bwrap] = [scratch(t), fs.realpathSync(which("bwrap"))];
  const around = ["--dev-bind", "/", "/", "--ro-bind", "/dev/null", bwrap];
  const { status, stdout, passed } = await results(box.run(bwrap, [...around, SAYSO, "self-test", "--json"]));
  assert.match(stdout, /"starts-ask".*not installed.*apt install bubblewrap/);
  assert.deepEqual([status, passed], [1, ["place", "settings"]]);
});

test("the app tests the sandbox once it is turned on, and is tested itself", needs.windows, async (t) => {
  const box = scratch(t, { settings: {} });
  const keyring = await startKeyring(box);
  await startApp(box);
  box.writeSettings(CONFINED);
  await until("the app's test", () => box.exists(record(box)) && JSON.parse(box.read(record(box))).installation);
  const { status, stdout, skipped } = await selfTest(box);
  assert.deepEqual([status, skipped], [0, ONLY_ON_A_MAC], stdout);
  await keyring.lock();
  assert.deepEqual((await selfTest(box)).failed, ["keyring"]);
});
