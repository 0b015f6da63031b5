import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { needs, until } from "../support/index.js";
import { addTo, flip, goTo, labelled, openSettings, put, rule, saved, verdict } from "./settings/window.js";

test("Confirm Commands decides whether the next command waits, and a Deny holds either way", needs.windows, async (t) => {
  const { box, app, page } = await openSettings(t, { settings: { rules: [rule("deny", "touch denied")] } });

  await flip(page, "Confirm Commands");
  assert.equal((await box.sayso(["run", "-c", "touch unasked"])).status, 0);
  assert.equal((await box.sayso(["run", "-c", "touch denied"])).status, 126);

  await flip(page, "Confirm Commands");
  const asked = box.start(["run", "-c", "touch skipped"]);
  await page.waitFor("1 waiting", "nav");
  await (await app.popup()).skip();
  assert.equal((await asked.done).status, 126);
  assert.deepEqual(["unasked", "denied", "skipped"].map((name) => box.exists(name)), [true, false, false]);
});

test("an allowed pattern is an Allow rule that overrides no Deny", needs.windows, async (t) => {
  const { box, page } = await openSettings(t, { settings: { rules: [rule("deny", "npm publish")] } });

  await addTo(page, "pattern", "npm *");
  assert.deepEqual(box.readSettings().rules, [rule("allow", "npm *"), rule("deny", "npm publish")]);
  assert.deepEqual([await verdict(box, "npm install"), await verdict(box, "npm publish")], ["allow", "deny"]);

  await page.fill('[aria-label="New pattern"]', "npm publish --tag next");
  await page.waitFor("This would have no effect");
  await page.press("Remove npm *");
  await saved(box, "the removal", ({ rules }) => rules.length === 1);
  assert.equal(await verdict(box, "npm install"), "ask");
});

test("the modes take effect, and Plan lists what was wanted", needs.windows, async (t) => {
  const window = await openSettings(t);
  const { box, page } = window;

  await page.press("Auto");
  await saved(box, "Auto", ({ mode }) => mode === "auto");
  assert.equal(await verdict(box, "mkdir build"), "allow");

  await page.press("Plan");
  await page.waitFor("Plan: only reads", "nav");
  assert.ok("refused" in (await put(window, "mkdir build")));
  await page.waitFor(/mkdir build.*Claude Code/s, '[aria-label="What agents wanted to do"]');
  await page.press("Clear list");
  await page.waitFor("Nothing yet", '[aria-label="What agents wanted to do"]');
});

test("each switch and list changes the decision that it speaks of", needs.windows, async (t) => {
  const { box, page } = await openSettings(t);
  const changes = async (call, from, to, act) => {
    assert.equal(await verdict(box, call), from, JSON.stringify(call));
    await act();
    await until(`${JSON.stringify(call)} to be ${to}`, async () => (await verdict(box, call)) === to);
  };
  const notes = box.write("~/notes/todo.md", "");

  await changes("cargo test", "ask", "allow", () => flip(page, "Tests and builds"));
  await changes({ tool: "write_file", path: "a.txt" }, "ask", "allow", () => flip(page, "Edits in the project"));
  await changes("git add .", "ask", "allow", () => flip(page, "Everyday git"));
  const unattended = { tool: "bash", command: "frobnicate", unattended: true };
  await changes(unattended, "deny", "allow", async () => page.select(await labelled(page, "Unattended runs"), "Allow it"));

  await goTo(page, "Web and files");
  await changes({ tool: "fetch", url: "https://docs.example.test/a" }, "ask", "allow", () => addTo(page, "domain", "*.example.test"));
  await changes({ tool: "read_file", path: notes }, "ask", "allow", () => addTo(page, "path", "~/notes"));

  await goTo(page, "Programs");
  await changes("mytool status", "ask", "allow", () => addTo(page, "read-only command", "mytool status"));
  await changes("with-env -- ls", "ask", "allow", () => addTo(page, "wrapper", "with-env --"));
  await changes("frobnicate", "ask", "deny", () => flip(page, "Only listed programs"));
  await changes("frobnicate", "deny", "ask", () => addTo(page, "program", "frobnicate"));
  await changes("ls", "allow", "deny", () => page.press("Remove ls"));
  await changes("ls", "deny", "allow", () => page.press("Undo"));

  await goTo(page, "General");
  await changes("ls", "allow", "ask", () => flip(page, "Reads"));
});

test("the timeout, the shortcut and start at login are saved, and Quit ends the app", needs.windows, async (t) => {
  const { box, app, page } = await openSettings(t);

  await page.select(await labelled(page, "Popup timeout"), "2 minutes");
  await saved(box, "the timeout", (settings) => settings.ask_timeout_seconds === 120);
  await page.click(await labelled(page, "Shortcut to the popup"));
  await page.keys("k", "Control+Alt+j");
  await saved(box, "the shortcut", (settings) => settings.focus_shortcut === "Ctrl+Alt+J");
  await flip(page, "Start at login");
  assert.match((await box.run("/bin/sh", ["-c", "cat ~/.config/autostart/*"])).stdout, /sayso-app.*--background/);

  await page.eval(() => void setTimeout(() => document.querySelector("nav .quit").click(), 200));
  assert.equal((await app.child.done).status, 0);
});

test("an edit from outside shows at once, and a broken file is named by its line and left alone", needs.windows, async (t) => {
  const { box, page } = await openSettings(t);

  await box.sayso(["rules", "add", "allow", "make lint"]);
  await page.waitFor("make lint", '[aria-label="Allowed command patterns"]');

  const broken = '{\n  "version": 1,\n  "mode": "build",,\n}\n';
  box.write(box.settingsFile, broken);
  await page.waitFor(/line 3.*last good settings apply/s, "main [role=alert]");
  await page.press("Auto");
  await page.waitFor("line 3", "aside");
  await until("Build to be shown again", () => page.count("input[value=build]:checked"));
  assert.equal(box.read(box.settingsFile), broken);

  box.writeSettings({ first_run_done: true, mode: "plan" });
  await until("the banner to go", async () => (await page.count("main [role=alert]")) === 0);
  await until("Plan to be shown", () => page.count("input[value=plan]:checked"));
});

test("a session approval is listed, and once revoked the command asks again", needs.windows, async (t) => {
  const window = await openSettings(t);
  const { page } = window;
  await goTo(page, "Approvals");
  await page.waitFor("Nothing approved yet");

  await put(window, "npm install zod", (popup) => popup.allow());
  await put(window, "npm install yup", (popup) => popup.allow());
  await page.waitFor(/webshop.*npm install yup.*npm install zod/s, "main");

  await page.press("Revoke npm install zod");
  await page.waitFor(/^(?!.*zod)/s, "main ul");
  assert.ok("refused" in (await put(window, "npm install zod", (popup) => popup.skip())));
  assert.ok("approved" in (await put(window, "npm install yup")));

  await page.press("Revoke all");
  await page.waitFor("Nothing approved yet");
});

test("the Sandbox page tests the sandbox, and its switches confine the next command", needs.windows, async (t) => {
  const { box, page } = await openSettings(t, { settings: { rules: [rule("deny", "~/vault/**", { kind: "read" })] } });
  box.write("~/vault/key", "");
  await goTo(page, "Sandbox");
  await page.waitFor("The sandbox works on this computer");
  await page.waitFor(/Can change.*Can only read.*Cannot see.*deny reading/s, "main");

  await flip(page, "Sandbox");
  box.write("try.sh", 'touch inside; touch "$HOME/outside"');
  await box.sayso(["run", "-c", "sh try.sh"]);
  assert.deepEqual([box.exists("inside"), box.exists("~/outside")], [true, false]);

  await flip(page, "Run sandboxed commands without asking");
  assert.equal(await verdict(box, "sh try.sh"), "ask");
  await page.select(await labelled(page, "Network"), "Off");
  await saved(box, "the network", ({ sandbox }) => sandbox.network === "off");
});

test("the Sandbox page lists a project's team Deny rules, reviewed or not", needs.windows, async (t) => {
  const team = [rule("deny", "vault/**", { kind: "read" }), rule("deny", "locked/**", { kind: "write" }), rule("allow", "open/**", { kind: "read" })];
  const prepare = (box) => box.write(".sayso/rules.json", JSON.stringify({ version: 1, rules: team }));
  const { page } = await openSettings(t, { settings: { projects: ["~/code/webshop"] }, prepare });
  await goTo(page, "Sandbox");
  await page.waitFor(/^(?!.*team's deny).*Cannot see/s, "main");
  await page.select('[aria-label="Project to describe"]', "~/code/webshop");
  await page.waitFor(/team rules deny writing\s+1 path.*team rules deny reading\s+1 path/s, "main");
  await page.eval(() => document.querySelectorAll("main details:not([open]) > summary").forEach((summary) => summary.click()));
  await page.waitFor(/Can only read.*locked\/\*\*.*Cannot see.*vault\/\*\*/s, "main");
});

test("the classifier is set up, tested and used, and its key stays out of the settings", needs.windows, async (t) => {
  const keys = [];
  const model = createServer((request, response) => {
    keys.push(request.headers.authorization);
    request.resume().on("end", () => response.end(JSON.stringify({ choices: [{ message: { content: "SAFE: it only prints" } }] })));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  t.after(() => model.close());
  const endpoint = `http://127.0.0.1:${model.address().port}/v1`;
  const window = await openSettings(t, { keyring: true });
  const { box, page } = window;
  await goTo(page, "Classifier");

  await page.fill(await labelled(page, "Endpoint"), endpoint);
  await page.press("Test");
  await page.waitFor("No model is set");
  await page.fill(await labelled(page, "Model name"), "tiny");
  await page.fill(await labelled(page, "API key"), "key-for-the-test");
  await page.press("Save key");
  await page.waitFor("In the keyring");
  await page.select(await labelled(page, "Time to answer"), "30 seconds");
  await page.press("Test");
  await page.waitFor(/answered SAFE.*it only prints/s);

  await flip(page, "Use the classifier");
  assert.ok("approved" in (await put(window, "frobnicate --list")));
  assert.deepEqual(keys, ["Bearer key-for-the-test", "Bearer key-for-the-test"]);
  assert.doesNotMatch(box.read(box.settingsFile), /key-for-the-test/);
});
