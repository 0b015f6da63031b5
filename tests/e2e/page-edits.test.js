// No edit in the Settings window loses, widens or misdescribes a rule.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { needs, until, xdotool } from "../support/index.js";
import { addTo, closed, goTo, inOrder, labelled, openRules, openSettings, pickFile, pointAt, put, rule, saved, verdict } from "./settings/window.js";

const GIT = [rule("allow", "git *"), rule("deny", "git push")];

test("a deleted Deny comes back after its Allow, whatever the CLI and a popup have added", needs.windows, async (t) => {
  const window = await openRules(t, GIT);
  const { box, page } = window;
  await page.press("Delete git push");
  await page.waitFor("Deleted Deny", "aside");
  await box.sayso(["rules", "add", "allow", "make lint", "--at", "1"]);
  await put(window, "cargo test", (popup) => popup.always());
  await page.press("Undo");
  await inOrder(box, "cargo test *", "make lint", "git *", "git push");
  assert.equal(await verdict(box, "git push"), "deny");
});

test("a double click on a bin, a pattern's X or Revoke takes one item", needs.windows, async (t) => {
  const rules = ["aa", "bb", "cc"].map((pattern) => rule("allow", pattern));
  const window = await openRules(t, rules);
  const { box, page } = window;
  await page.eval(() => addEventListener("click", ({ detail }) => (window.clicks = detail), true));
  const doubleClick = async (label) => {
    await page.eval(() => (window.clicks = 0));
    await pointAt(box, page, label);
    await xdotool(box, "click", "--repeat", 2, "--delay", 250, 1);
    await until("both clicks", () => page.eval(() => window.clicks === 2));
  };

  // Each change waits for the one before it, so the rule that is added shows how many went.
  await doubleClick("Delete aa");
  await page.fill('[aria-label="Pattern"]', "dd");
  await page.press("Add rule");
  await inOrder(box, "bb", "cc", "dd");

  await goTo(page, "General");
  await doubleClick("Remove bb");
  await addTo(page, "pattern", "ee");
  await inOrder(box, "ee", "cc", "dd");

  await goTo(page, "Approvals");
  for (const name of ["zod", "yup"]) await put(window, `npm install ${name}`, (popup) => popup.allow());
  await page.waitFor(/yup.*zod/s, "main");
  await doubleClick("Revoke npm install yup");
  await put(window, "npm install joi", (popup) => popup.allow());
  await page.waitFor(/^(?!.*yup).*joi.*zod/s, "main ul");
});

test("giving an exact tool rule a reason changes nothing else about it", needs.windows, async (t) => {
  const exact = rule("allow", "mcp__db__query", { kind: "tool", exact: true, args: { sql: "select * from t" } });
  const { box, page } = await openRules(t, [exact]);
  await page.press("Edit mcp__db__query");
  await page.fill("dialog input[placeholder=Optional]", "For reports");
  await page.press("Save rule");
  await closed(page);
  assert.deepEqual(box.readSettings().rules, [{ ...exact, reason: "For reports" }]);
  assert.equal(await verdict(box, { tool: "mcp__db__query", args: { sql: "select 1; drop table t; select 1 from t" } }), "ask");
});

test("an imported Allow cancels no Deny, and replacing the rules names the Deny that goes", needs.windows, async (t) => {
  const { box, page } = await openRules(t, [rule("deny", "git push")]);
  await page.press("Import");
  await pickFile(box, "Import rules", box.write("~/theirs.json", JSON.stringify({ version: 1, rules: [rule("allow", "git *")] })));
  await page.waitFor(/git push still wins/, "dialog");
  await page.press("Replace my 1 rule");
  await page.waitFor(/removes your Deny git push/, "dialog");
  await page.press("Replace my 1 rule");
  await page.press("Import rules");
  await inOrder(box, "git *", "git push");
});

test("an Allow that is added again on General stays where it is", needs.windows, async (t) => {
  const rules = [rule("deny", "make *"), rule("allow", "make docs")];
  const { box, page } = await openSettings(t, { settings: { rules } });
  await page.fill('[aria-label="New pattern"]', "make docs");
  await page.waitFor(/^(?!.*no effect).*there already, as rule 2/s, "main");
  await page.press("Add pattern");
  await page.waitFor("there already", "aside");
  assert.deepEqual(box.readSettings().rules, rules);
});

test("Undo outlasts an add, an export and an error, and ends with the page", needs.windows, async (t) => {
  const { box, page } = await openRules(t, GIT);
  await page.press("Delete git push");
  await page.waitFor("Deleted Deny", "aside");
  await page.fill('[aria-label="Pattern"]', "make");
  await page.press("Add rule");
  await page.waitFor("Added Allow", "aside");
  await page.press("Export");
  await pickFile(box, "Export rules", box.path("~/mine.json"));
  await until("the file", () => box.exists("~/mine.json"));
  await page.press("Import");
  await pickFile(box, "Import rules", box.write("~/broken.json", "{"));
  await page.waitFor("broken.json", "aside");

  await page.press("Undo");
  await inOrder(box, "git *");
  await page.keys("Control+z");
  await inOrder(box, "git *", "git push");

  await page.select('[aria-label="Action of git push"]', "Ask");
  await page.waitFor("Undo", "aside");
  await goTo(page, "General");
  await page.waitFor(/^$/, "aside");
});

test("a deleted settings file is named, its rules hold, and it can be restored", needs.windows, async (t) => {
  const { box, page } = await openRules(t, GIT);
  for (const lost of [box.settingsFile, dirname(box.settingsFile), box.settingsFile]) {
    rmSync(lost, { recursive: true });
    await page.waitFor(/has been deleted.*last good settings apply/s, "main");
    assert.equal(await verdict(box, "git push"), "deny");
    await page.eval(() => [...document.querySelectorAll("button")].find((button) => /Restore/.test(button.innerText)).click());
    await page.waitFor(/^(?!.*has been deleted)/s, "main");
    assert.deepEqual(box.readSettings().rules, GIT);
  }
  rmSync(box.settingsFile);
  await page.press("Start afresh");
  await page.waitFor("their 2 rules", "dialog");
  await page.press("Use the defaults");
  await page.waitFor("No command rules yet");
});

test("an entry that could never work is refused or put right, and a stored one is pointed out", needs.windows, async (t) => {
  const settings = { rules: [rule("deny", "Bash(rm:*)")], wrappers: ["*"], classifier: { endpoint: "my model" } };
  const prepare = (box) => box.write("~/.agents/skills/review/SKILL.md", "---\ntool_policy:\n  denied: [wirte_file]\n---\n");
  const { box, page } = await openSettings(t, { settings, prepare });
  const refuses = async (noun, text, remedy) => {
    await page.fill(`[aria-label="New ${noun}"]`, text);
    await page.press(`Add ${noun}`);
    await page.waitFor(remedy, "main");
  };

  await refuses("pattern", "git push —force", "typographic dash");
  await page.click(await labelled(page, "Shortcut to the popup"));
  await page.keys("Control+c");
  await page.waitFor("Ctrl+C is needed by other programs", "main");
  await goTo(page, "Rules");
  await page.press("Never matches");
  await page.waitFor(/would never match.*rm \*/s, "dialog");
  await page.press("Cancel");
  await goTo(page, "Web and files");
  await refuses("domain", ".github.com", "*.github.com for its subdomains");
  await refuses("path", "~/notes/*", /~\/notes\n/);
  await goTo(page, "Programs");
  await refuses("program", "go build", "such as go;");
  await page.waitFor("* stands for any program", '[aria-label="Wrappers"]');
  await page.press("Remove *");
  await saved(box, "the removal", ({ wrappers }) => wrappers.length === 0);
  await page.press("Undo");
  await saved(box, "the undo", ({ wrappers }) => wrappers.length === 1);
  await goTo(page, "Classifier");
  await page.waitFor("my model is not an http or https URL", "main");
  await page.fill(await labelled(page, "Endpoint"), "localhost:1");
  await page.keys("Enter");
  await page.waitFor("Not saved", "main");
  await goTo(page, "Skills");
  await page.waitFor("wirte_file is taken to mean write_file", "main");

  const { rules, focus_shortcut, listed_programs, allowed_outside_paths, classifier } = box.readSettings();
  assert.deepEqual(
    [rules, focus_shortcut, listed_programs.includes("go build"), allowed_outside_paths, classifier.endpoint],
    [settings.rules, "CmdOrCtrl+Alt+Y", false, ["~/notes"], "my model"],
  );
});
