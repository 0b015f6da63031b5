// `sayso env` and the classifier's key, on a real gnome-keyring.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needs, scratch, startApp, startBus, startKeyring } from "../support/index.js";

const VALUE = "plum-Harbour42 lantern";

const set = (box, name, input, ...flags) => box.sayso(["env", "set", name, ...flags], { input });
const reveal = async (box, name, options) => (await box.sayso(["env", "reveal", name], options)).stdout;
const list = async (box, options) => JSON.parse((await box.sayso(["env", "list", "--json"], options)).stdout);

function filesHolding(box, text) {
  const files = fs.readdirSync(box.home, { recursive: true }).map((name) => join(box.home, name));
  return files.filter((file) => fs.lstatSync(file).isFile() && fs.readFileSync(file).includes(text));
}

test("a variable is set, listed, revealed and deleted, in its project alone", needs.keyring, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  await set(box, "TOKEN", `${VALUE}\n`);
  await set(box, "LEVEL", "two\r\nlines \n\n", "--plain");
  const below = { cwd: join(box.write("src/main.rs", ""), "..") };
  assert.deepEqual(await list(box, below), [{ name: "LEVEL", secret: false }, { name: "TOKEN", secret: true }]);
  assert.equal(await reveal(box, "TOKEN", below), `${VALUE}\n`);
  assert.equal(await reveal(box, "LEVEL"), "two\r\nlines \n\n");
  assert.deepEqual(await list(box, { cwd: box.addProject("blog") }), []);
  assert.deepEqual(filesHolding(box, VALUE), []);

  for (const blank of ["", "\n", " \r\n"]) assert.match((await set(box, "TOKEN", blank)).stderr, /standard input is empty/);
  assert.match((await set(box, "TOKEN", "x".repeat(200_000))).stderr, /limit of 120 KiB/);
  assert.match((await set(box, "TOKEN", "x", "hunter2")).stderr, /^sayso: a value on the command line/);
  assert.doesNotMatch((await set(box, "TOKEN=hunter2", "x")).stderr, /hunter2/);
  assert.equal(await reveal(box, "TOKEN"), `${VALUE}\n`);

  for (const name of ["TOKEN", "LEVEL"]) await box.sayso(["env", "delete", name]);
  assert.deepEqual(await list(box), []);
  assert.match((await box.sayso(["env", "reveal", "TOKEN"])).stderr, /has no variable `TOKEN`/);
  assert.match((await box.sayso(["env", "list"], { cwd: box.home })).stderr, /is in no project\nhelp: /);
});

test("a terminal asks for the value and does not show it", needs.keyring, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  const terminal = box.terminal(["env", "set", "TOKEN"]);
  await terminal.expect(/Value of TOKEN/);
  terminal.write(`${VALUE}\n`);
  assert.doesNotMatch((await terminal.done).stdout, /plum/);
  assert.equal(await reveal(box, "TOKEN"), `${VALUE}\n`);
});

test("a paste that the prompt would cut short is refused", needs.keyring, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  await set(box, "TOKEN", VALUE);
  for (const [pasted, why] of [
    ["first\nsecond\nthird\n", /several lines[^]*< FILE/],
    ["first\nsecond", /several lines/],
    [`${"x".repeat(5000)}\n`, /longer than a terminal's line/],
    ["\n", /empty/],
  ]) {
    const terminal = box.terminal(["env", "set", "TOKEN"]);
    await terminal.expect(/Value of TOKEN/);
    terminal.write(pasted);
    const { stdout } = await terminal.done;
    assert.match(stdout, why);
    assert.doesNotMatch(stdout, /first|second/);
  }
  assert.equal(await reveal(box, "TOKEN"), `${VALUE}\n`);
});

test("variables kept under XDG_DATA_HOME are found by a caller that lacks it", needs.secretService, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  const env = { XDG_DATA_HOME: join(box.root, "elsewhere") };
  await box.sayso(["log"]);
  fs.mkdirSync(join(box.home, ".local/share/sayso/env"), { recursive: true });
  await box.sayso(["env", "set", "TOKEN"], { input: VALUE, env });
  assert.equal((await box.sayso(["connect", "claude", "--yes"], { env })).status, 0);
  assert.deepEqual(await list(box), [{ name: "TOKEN", secret: true }]);
});

test("a .env file is imported whole, or not at all", needs.keyring, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  const imported = (text) => box.sayso(["env", "import", box.write(".env", text)]);
  assert.match((await imported('A=1\nB="open\n')).stderr, /\.env, line 2: this quote is never closed/);
  assert.deepEqual(await list(box), []);
  await imported('\ufeffA=pa$WORD\r\n\r\nexport B="one\r\ntwo"\r\n');
  assert.deepEqual([await reveal(box, "A"), await reveal(box, "B")], ["pa$WORD\n", "one\ntwo\n"]);
});

test("variables set at the same time are all kept", needs.keyring, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  const names = [..."ABCDEF"];
  await Promise.all(names.map((name) => set(box, name, name)));
  for (const name of names) assert.equal(await reveal(box, name), `${name}\n`);
});

test("with no keyring there is a clear error, and nothing is written", needs.secretService, async (t) => {
  const box = scratch(t);
  const refusesAll = async () => {
    for (const args of [["env", "set", "TOKEN"], ["config", "set-key"]]) {
      const { status, stderr } = await box.sayso(args, { input: VALUE });
      assert.match(stderr, /cannot use the keyring: no Secret Service is running\nhelp: .*never keeps values in plain text/);
      assert.equal(status, 1);
    }
  };
  await refusesAll();
  await startBus(box);
  await refusesAll();
  assert.deepEqual([await list(box), filesHolding(box, VALUE)], [[], []]);
});

test("an app that started before the keyring finds it on the next try", needs.windows, async (t) => {
  const box = scratch(t);
  const page = await (await startApp(box)).settings();
  const save = () => page.invoke("set_variable", { project: box.project, name: "TOKEN", value: VALUE, secret: true });
  assert.equal((await save()).error.code, "keyring");
  await startKeyring(box);
  assert.equal((await save()).error, undefined);
  assert.equal(await reveal(box, "TOKEN"), `${VALUE}\n`);
});

test("a locked keyring is an error that loses nothing, and names are still listed", needs.secretService, async (t) => {
  const box = scratch(t, { settings: { mode: "auto" } });
  const keyring = await startKeyring(box);
  await set(box, "TOKEN", VALUE);
  await keyring.lock();
  for (const line of ["env reveal TOKEN", "env set OTHER", "env delete TOKEN", "run -- touch ran"]) {
    const { status, stderr } = await box.sayso(line.split(" "), { input: "x" });
    assert.match(stderr, /the keyring is locked/, line);
    assert.notEqual(status, 0);
  }
  assert.ok(!box.exists("ran"));
  assert.deepEqual(await list(box), [{ name: "TOKEN", secret: true }]);

  await keyring.daemon.stop();
  await startKeyring(box);
  assert.equal(await reveal(box, "TOKEN"), `${VALUE}\n`);
});

test("a project's secret that an agent types out is kept out of the activity", needs.keyring, async (t) => {
  const box = scratch(t, { settings: { mode: "plan" } });
  await startKeyring(box);
  await set(box, "TOKEN", VALUE);
  await box.sayso(["run", "-c", `deploy '${VALUE}' ${encodeURIComponent(VALUE)}`]);
  assert.deepEqual(filesHolding(box, VALUE), []);
  assert.equal(JSON.parse((await box.sayso(["log", "--json"])).stdout).call, "deploy '[secret]' [secret]");
});
