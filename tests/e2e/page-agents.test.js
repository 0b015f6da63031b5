import assert from "node:assert/strict";
import { test } from "node:test";
import { needs } from "../support/index.js";
import { closed, flip, goTo, openSettings, saved, verdict } from "./settings/window.js";

const CLAUDE = '[role=group][aria-label="Claude Code"]';
const CLAUDE_FILE = "~/.claude/settings.json";
const claudeWith = (permissions) => `${JSON.stringify({ theme: "dark", permissions }, null, 2)}\n`;

test("the first run connects, imports, sets up and ends with a trial that saves nothing", needs.windows, async (t) => {
  const prepare = (box) => box.write(CLAUDE_FILE, claudeWith({ allow: ["Bash(go vet:*)"] }));
  const { box, app, page } = await openSettings(t, { settings: { first_run_done: false }, prepare });
  await page.waitFor(/Welcome to Sayso.*Claude Code/s);

  await page.press("Connect Claude Code");
  await page.press("Connect");
  await page.waitFor("Connected", CLAUDE);
  await page.press("Import rules from Claude Code");
  await page.press("Import");
  await closed(page);
  await page.press("Continue");
  await flip(page, "Tests and builds");
  await page.press("Continue");
  await flip(page, "Sandbox");
  await page.press("Continue");
  await flip(page, "Start at login");
  await page.press("Show the popup");
  await (await app.popup()).allow();
  await page.waitFor("You chose Allow");
  await page.press("Finish");

  await goTo(page, "Approvals");
  await page.waitFor("Nothing approved yet");
  const { first_run_done, presets, sandbox, rules } = box.readSettings();
  assert.deepEqual([first_run_done, presets, sandbox.enabled, rules.length], [true, ["build"], true, 1]);
  assert.match(rules[0].pattern, /^go vet/);
  assert.match(box.read(CLAUDE_FILE), /hook claude/);
});

test("skipping the first run changes nothing else", needs.windows, async (t) => {
  const { box, page } = await openSettings(t, { settings: { first_run_done: false } });
  await page.waitFor("No agent found");
  await page.press("Skip setup");
  await page.waitFor("Confirm Commands");
  assert.equal(await verdict(box, "cargo test"), "ask");
});

test("connecting shows the change first, a project that switches it off is told, and disconnecting restores", needs.windows, async (t) => {
  const original = claudeWith({});
  const prepare = (box) => {
    box.write(CLAUDE_FILE, original);
    box.write(".claude/settings.json", '{ "disableAllHooks": true }');
    box.writeSettings({ first_run_done: true, projects: [box.project] });
  };
  const { box, page } = await openSettings(t, { prepare });
  await goTo(page, "Agents");
  await page.waitFor("Not connected", CLAUDE);

  await page.press("Connect Claude Code");
  await page.waitFor(/~\/\.claude\/settings\.json.*\+.*hook claude/s, "dialog");
  assert.equal(box.read(CLAUDE_FILE), original);
  await page.press("Connect");
  await page.waitFor(/Connected.*No call seen yet/s, CLAUDE);

  const payload = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" }, cwd: box.project };
  await box.sayso(["hook", "claude"], { input: JSON.stringify(payload) });
  await page.waitFor("Last call just now", CLAUDE);

  await page.select('[aria-label="Project to check"]', "~/code/webshop");
  await page.waitFor(/Needs attention.*disableAllHooks/s, "main");

  await page.press("Disconnect Claude Code");
  await page.press("Disconnect");
  await page.waitFor("Not connected", CLAUDE);
  assert.equal(box.read(CLAUDE_FILE), original);
});

test("Gemini's own prompt stays unless the person turns it off", needs.windows, async (t) => {
  const { box, page } = await openSettings(t, { prepare: (box) => box.write("~/.gemini/settings.json", "{}\n") });
  await goTo(page, "Agents");
  await page.press("Connect Gemini CLI");
  await page.press("Connect");
  await closed(page);
  assert.equal(box.exists("~/.gemini/policies"), false);

  await page.press("Options for Gemini CLI");
  await page.press("Turn off Gemini CLI's own prompt");
  await page.waitFor(".gemini/policies", "dialog figure");
  await page.press("Connect");
  await closed(page);
  assert.equal(box.exists("~/.gemini/policies"), true);
});

test("an import saves only what its preview showed", needs.windows, async (t) => {
  const prepare = (box) => box.write(CLAUDE_FILE, claudeWith({ allow: ["Bash(go vet:*)"] }));
  const { box, page } = await openSettings(t, { prepare });
  await goTo(page, "Agents");

  await page.press("Import rules from Claude Code");
  await page.waitFor("go vet", "dialog");
  box.write(CLAUDE_FILE, claudeWith({ allow: ["Bash(go generate:*)"] }));
  await page.press("Import");
  await page.waitFor(/go generate.*changed in the meantime/s, "dialog");
  assert.equal(await verdict(box, "go generate"), "ask");
  await page.press("Import");
  await closed(page);
  assert.equal(await verdict(box, "go generate"), "allow");

  box.write("~/toporic/config.json", JSON.stringify({ permissions: { safe_commands: ["just fmt"], auto_approve_reads: false } }));
  await page.press("Import from Toporic");
  await page.fill("dialog input", "~/toporic/config.json");
  await page.waitFor("just fmt", "dialog");
  await page.press("Import");
  await saved(box, "the import", (settings) => settings.auto_approve_reads === false);
  assert.equal(await verdict(box, "just fmt"), "allow");
});

test("the first run says why an agent needs attention, and leaves no trial waiting", needs.windows, async (t) => {
  const prepare = (box) => box.write(CLAUDE_FILE, '{\n  // mine\n  "model": "opus"\n}\n');
  const { app, page } = await openSettings(t, { settings: { first_run_done: false }, prepare });
  await page.press("Connect Claude Code");
  await page.waitFor("hook claude", "dialog");
  await page.press("Connect");
  await closed(page);
  await page.waitFor(/Needs attention.*line 2 is not plain JSON/s, "main");

  for (const next of ["What may run", "Turn on the sandbox", "See it ask"]) {
    await page.press("Continue");
    await page.waitFor(next, "h1");
  }
  await page.press("Show the popup");
  const popup = await app.popup();
  await page.press("Finish");
  await popup.gone();
});
