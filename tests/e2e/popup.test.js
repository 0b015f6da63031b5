import assert from "node:assert/strict";
import { test } from "node:test";
import { findWindow, needs, POPUP, scratch, startApp, until, xdotool } from "../support/index.js";

const lines = (box, file) => box.read(file).split("\n").length - 1;

test("Allow runs the command, and is remembered for that project until the app quits", needs.windows, async (t) => {
  const box = scratch(t);
  let app = await startApp(box);
  const args = ["run", "-c", "echo ran >> log"];

  const first = box.start(args);
  const popup = await app.popup();
  assert.match(await popup.text("header"), /wants to run a command\s+webshop\s+~\/code\/webshop/);
  assert.equal((await popup.text("[aria-label=Command]")).trim(), "echo ran >> log");
  assert.equal(box.exists("log"), false);
  await popup.allow();
  assert.equal((await first.done).status, 0);
  await until("the popup to hide", async () => !(await findWindow(box, POPUP)));

  assert.equal((await box.sayso(args)).status, 0);
  assert.equal(lines(box, "log"), 2);

  const elsewhere = box.start(args, { cwd: box.addProject("blog") });
  await (await app.popup()).skip();
  assert.equal((await elsewhere.done).status, 126);
  assert.equal(box.exists("~/code/blog/log"), false);

  await app.kill();
  app = await startApp(box);
  const afterRestart = box.start(args);
  await (await app.popup()).skip();
  assert.equal((await afterRestart.done).status, 126);
  assert.equal(lines(box, "log"), 2);
});

test("Allow once remembers nothing, and Skip passes its note on", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const args = ["run", "-c", "echo ran >> log"];

  const once = box.start(args);
  await (await app.popup()).allowOnce();
  assert.equal((await once.done).status, 0);

  const again = box.start(args);
  await (await app.popup()).skip("Use the logger instead");
  const { status, stderr } = await again.done;
  assert.equal(status, 126);
  assert.match(stderr, /Use the logger instead/);
  assert.equal(lines(box, "log"), 1);
});

test("Always allow saves the rule that it shows", needs.windows, async (t) => {
  const box = scratch(t, { settings: { first_run_done: true } });
  const app = await startApp(box);
  const rules = () => box.readSettings().rules;
  const allow = { action: "allow", kind: "command" };

  await t.test("as suggested, for this project", async () => {
    const run = box.start(["run", "--", "mkdir", "one"]);
    const popup = await app.popup();
    const pattern = await popup.text(".always code");
    await popup.always();
    assert.equal((await run.done).status, 0);
    assert.deepEqual(rules(), [{ ...allow, pattern, project: box.project }]);
    assert.equal((await box.sayso(["run", "--", "mkdir", "two"])).status, 0);
    assert.ok(box.exists("one") && box.exists("two"));
    await (await app.settings()).waitFor(pattern);
  });

  await t.test("edited, for all projects, once the pattern covers the call", async () => {
    const run = box.start(["run", "--", "touch", "a.md"]);
    const popup = await app.popup();
    await popup.editRule({ pattern: "cargo *" });
    await popup.text(".always [role=alert]");
    assert.equal(await popup.count(".always [data-answer]:disabled"), 1);
    await popup.always({ pattern: "touch *.md", scope: "everywhere" });
    assert.equal((await run.done).status, 0);
    assert.deepEqual(rules()[0], { ...allow, pattern: "touch *.md" });
  });

  await t.test("for exactly this call", async () => {
    const run = box.start(["run", "--", "touch", "b.txt"]);
    await (await app.popup()).always({ exact: true });
    assert.equal((await run.done).status, 0);
    assert.deepEqual(rules()[0], { ...allow, pattern: "touch b.txt", exact: true, project: box.project });
  });
});

test("a rule that would allow a skipped call says so before it is saved", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  box.start(["run", "--", "mkdir", "unwanted"]);
  await (await app.popup()).skip();
  await until("the skip to be logged", async () => (await box.sayso(["log"])).stdout.includes("unwanted"));

  box.start(["run", "--", "mkdir", "wanted"]);
  const popup = await app.popup();
  await popup.waitFor(/would allow 1 past call that you skipped\s+mkdir unwanted/);
  await popup.editRule({ pattern: "mkdir wanted" });
  await popup.waitFor("changes none of your past calls");
});

test("the queue is counted, and loses a request whose caller has gone", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const leaving = box.start(["run", "--", "touch", "left"]);
  let popup = await app.popup();
  const twins = [1, 2].map(() => box.start(["run", "-c", "echo ran >> log"]));
  await popup.waitFor("2 more waiting");

  leaving.kill("SIGKILL");
  popup = await app.popup();
  assert.match(await popup.text(), /1 more waiting[^]*echo ran/);
  await popup.allow();
  for (const twin of twins) assert.equal((await twin.done).status, 0);
  assert.equal(box.exists("left"), false);
});

test("closing the popup, or leaving it unanswered, is a Skip", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const args = ["run", "--", "touch", "made"];

  const byButton = box.start(args);
  await (await app.popup()).answer("Close and skip");
  assert.equal((await byButton.done).status, 126);

  const byWindowManager = box.start(args);
  await app.popup();
  await xdotool(box, "windowactivate", "--sync", await findWindow(box, POPUP));
  await xdotool(box, "key", "alt+F4");
  assert.equal((await byWindowManager.done).status, 126);

  box.writeSettings({ ask_timeout_seconds: 1 });
  const { status, stderr } = await box.sayso(args);
  assert.equal(status, 126);
  assert.match(stderr, /in time|timed out/i);
  await until("the popup to hide", async () => !(await findWindow(box, POPUP)));
  assert.equal(box.exists("made"), false);
});

test("a typed note goes to the agent however the popup is closed", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const byWindowManager = async () => {
    await xdotool(box, "windowactivate", "--sync", await findWindow(box, POPUP));
    await xdotool(box, "key", "alt+F4");
  };
  for (const close of [(popup) => popup.answer("Close and skip"), byWindowManager]) {
    const run = box.start(["run", "--", "touch", "made"]);
    const popup = await app.popup();
    await popup.armed();
    await popup.press("Add a note");
    await popup.fill("[name=note]", "Use the script");
    await popup.settle();
    await close(popup);
    assert.match((await run.done).stderr, /Use the script/);
  }
});
