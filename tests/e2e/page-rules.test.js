import assert from "node:assert/strict";
import { test } from "node:test";
import { needs, until, xdotool } from "../support/index.js";
import { closed, inOrder, openRules, pickFile, pointAt, put, rule, verdict } from "./settings/window.js";

const FORECAST = '[aria-label="What this would do"]';
const COMMAND_RULES = 'ol[aria-label="Command rules"]';

test("a rule is added, changed, moved by keyboard, deleted and brought back", needs.windows, async (t) => {
  const { box, page } = await openRules(t);
  await page.waitFor("No command rules yet");
  for (const [action, pattern] of [["Allow", "make *"], ["Deny", "make deploy"]]) {
    await page.select('[aria-label="Action"]', action);
    await page.fill('[aria-label="Pattern"]', pattern);
    await page.press("Add rule");
    await page.waitFor(pattern, COMMAND_RULES);
  }
  assert.deepEqual([await verdict(box, "make docs"), await verdict(box, "make deploy")], ["allow", "deny"]);

  await page.select('[aria-label="Action of make deploy"]', "Ask");
  await page.waitFor("is now Ask", "aside");
  assert.equal(await verdict(box, "make deploy"), "ask");

  await page.press("Move make deploy");
  await page.keys("ArrowUp");
  await inOrder(box, "make deploy", "make *");
  await page.waitFor("Shadowed by rule 2", COMMAND_RULES);
  assert.equal(await verdict(box, "make deploy"), "allow");
  await until("the focus to follow", () => page.count('[aria-label="Move make deploy"]:focus'));
  await page.keys("ArrowDown");
  await page.waitFor(/make \*.*make deploy/s, COMMAND_RULES);

  await page.press("Delete make *");
  await page.waitFor("Deleted Allow", "aside");
  await page.press("Delete make deploy");
  await page.waitFor("Deleted Ask", "aside");
  await page.press("Undo");
  await page.keys("Control+z");
  await inOrder(box, "make *", "make deploy");
  assert.deepEqual(box.readSettings().rules, [rule("allow", "make *"), rule("ask", "make deploy")]);
});

test("a rule is dragged past its neighbours, and other kinds keep to their own blocks", needs.windows, async (t) => {
  const rules = [rule("allow", "one"), rule("deny", "mcp__db__*", { kind: "tool" }), rule("allow", "two"), rule("ask", "three")];
  const { box, page } = await openRules(t, rules);
  await page.waitFor(/Command rules.*one.*two.*three.*Tool rules.*mcp__db__\*.*Built-in guards/s, "main");

  await pointAt(box, page, "Move one");
  await xdotool(box, "mousedown", 1);
  await until("the row to lift", () => page.count(".lifted"));
  await pointAt(box, page, "Move three");
  await until("the rows to make room", () => page.eval(() => document.querySelector(".lifted").style.top === "80px"));
  await xdotool(box, "mouseup", 1);
  await inOrder(box, "mcp__db__*", "two", "three", "one");

  await page.press("Delete mcp__db__*");
  await page.waitFor(/^(?!.*Tool rules)/s, "main");
});

test("a pattern is checked as it is typed, and a rule's details are edited", needs.windows, async (t) => {
  const { box, page } = await openRules(t, [rule("deny", "git push")]);

  await page.fill('[aria-label="Pattern"]', "git *");
  await page.waitFor(/would override an earlier rule.*git push/s, "form");
  await page.select('[aria-label="Kind"]', "Read");
  await page.fill('[aria-label="Pattern"]', "src/[a");
  await page.waitFor("The rule", "form [role=alert]");
  await page.press("Add rule");
  await page.press("Edit git push");
  await page.fill("dialog input[placeholder=Optional]", "Open a pull request");
  await page.press("Save rule");
  await closed(page);

  assert.deepEqual(box.readSettings().rules, [rule("deny", "git push", { reason: "Open a pull request" })]);
  assert.match((await box.sayso(["run", "-c", "git push"])).stderr, /Open a pull request/);
});

test("the workbench explains each part, leads to its rule, and runs nothing", needs.windows, async (t) => {
  const { box, page } = await openRules(t, [rule("allow", "touch *"), rule("deny", "npm publish")]);

  await page.fill('[aria-label="Command to try"]', "touch made && npm install && npm publish");
  await page.waitFor(/Allow\s+touch made.*Ask\s+npm install.*Deny\s+npm publish/s, '[aria-label="Parts of the call"]');
  await page.waitFor("Would be refused");
  await page.press("Show rule 2");
  await until("the rule to get the focus", () => page.count('[aria-label="Move npm publish"]:focus'));

  await page.select('[aria-label="Action of npm publish"]', "Allow");
  await page.waitFor("Would ask");
  assert.equal(box.exists("made"), false);
});

test("past calls give a preview, a suggestion and hits", needs.windows, async (t) => {
  const window = await openRules(t);
  const { box, page } = window;
  await put(window, "docker rmi webshop", (popup) => popup.skip());
  await put(window, "docker compose up", (popup) => popup.allowOnce());
  for (let times = 0; times < 3; times += 1) await put(window, "cargo test", (popup) => popup.allowOnce());
  await page.waitFor(/You allowed cargo test.* 3 times/);

  await page.fill('[aria-label="Pattern"]', "docker *");
  await page.waitFor(/change 2 of your 3 past calls.*1 call that you skipped.*docker rmi webshop.*docker compose up/s, FORECAST);
  assert.deepEqual(box.readSettings().rules, []);

  await page.press("Always allow cargo test");
  await page.waitFor("change 1 of your 3 past calls", `dialog ${FORECAST}`);
  await page.press("Save rule");
  await page.waitFor(/cargo test.*Not used yet/s, COMMAND_RULES);
  assert.ok("approved" in (await put(window, "cargo test")));
  await page.waitFor(/1 hit\s·\sjust now/, COMMAND_RULES);
});

test("of 5,000 rules only those in sight are drawn, and any can be found or moved to", needs.windows, async (t) => {
  const { box, page } = await openRules(t, Array.from({ length: 5000 }, (_, index) => rule("allow", `tool${index} run`)));
  await page.waitFor("tool0 run", COMMAND_RULES);
  assert.ok((await page.count(`${COMMAND_RULES} li`)) < 40);

  await page.press("Move tool0 run");
  await page.keys("End");
  await page.waitFor(/tool4999 run.*tool0 run/s, COMMAND_RULES);
  assert.equal(box.readSettings().rules.at(-1).pattern, "tool0 run");

  await page.fill('[aria-label="Search rules"]', "TOOL4321");
  await page.waitFor("tool4321 run", COMMAND_RULES);
  assert.equal(await page.count(`${COMMAND_RULES} li`), 1);
});

test("rules are exported to a file, and imported after a preview", needs.windows, async (t) => {
  const rules = [rule("allow", "make lint"), rule("deny", "secrets/**", { kind: "read" })];
  const { box, page } = await openRules(t, rules);
  const file = box.path("~/mine.json");

  await page.press("Export");
  await pickFile(box, "Export rules", file);
  await until("the file", () => box.exists(file));
  assert.deepEqual(JSON.parse(box.read(file)), { version: 1, rules });

  box.writeSettings({ first_run_done: true, rules: [rule("ask", "make *")] });
  await page.waitFor("make *", COMMAND_RULES);
  await page.press("Import");
  await pickFile(box, "Import rules", file);
  await page.waitFor(/Import 2 rules.*would have no effect.*make lint.*secrets/s, "dialog");
  await page.press("Import rules");
  await inOrder(box, "make lint", "make *", "secrets/**");
  await closed(page);
  await page.press("Undo");
  await inOrder(box, "make *");
});

test("the workbench and a forecast follow the CLI, and name the projects that differ", needs.windows, async (t) => {
  const prepare = (box) => {
    box.write(".sayso/rules.json", JSON.stringify({ version: 1, rules: [rule("allow", "make docs")] }));
    box.writeSettings({ first_run_done: true, rules: [rule("deny", "make docs", { project: box.addProject("api") })] });
  };
  const window = await openRules(t, [], { prepare });
  const { box, page } = window;
  const ELSEWHERE = '[aria-label="Projects whose own rules decide otherwise"]';
  await page.waitFor(/Team rules.*webshop.*1 Allow rule to review/s, "main");
  await put(window, "make docs", (popup) => popup.allowOnce());
  await until("the call to be recorded", async () => (await box.sayso(["log"])).stdout.includes("make docs"));

  await page.fill('[aria-label="Command to try"]', "make docs");
  await page.waitFor(/^But in api.*Would be refused\s*$/s, ELSEWHERE);
  await page.fill('[aria-label="Pattern"]', "make *");
  await page.waitFor("change 1 of your 1 past call", FORECAST);

  const { hash } = JSON.parse((await box.sayso(["rules", "review", "--json"])).stdout);
  await box.sayso(["rules", "review", "--accept", hash]);
  await page.waitFor(/webshop.*Would run/s, ELSEWHERE);
  await page.waitFor("change none of your 1 past call", FORECAST);
  await page.press("webshop", ELSEWHERE);
  await page.waitFor("Allowed by the project's rule 1", '[aria-label="Parts of the call"]');

  await box.sayso(["rules", "add", "ask", "make docs"]);
  await page.waitFor("change 1 of your 1 past call", FORECAST);
  await page.waitFor("Held for approval", '[aria-label="Parts of the call"]');
});

test("a team's Allow rules count only for the content that was reviewed", needs.windows, async (t) => {
  const team = (box, pattern) => box.write(".sayso/rules.json", JSON.stringify({ version: 1, rules: [rule("allow", pattern)] }));
  const prepare = (box) => {
    team(box, "make docs");
    box.writeSettings({ first_run_done: true, projects: [box.project] });
  };
  const { box, page } = await openRules(t, [], { prepare });

  await page.press("Review the rules of webshop");
  await page.waitFor("make docs", "dialog");
  team(box, "make *");
  await page.press("Trust these rules");
  await page.waitFor("changed in the meantime", "dialog");
  assert.equal(await verdict(box, "make docs"), "ask");

  await page.press("Cancel");
  await until("the new content", async () => {
    await page.press("Review the rules of webshop");
    return (await page.text("dialog")).includes("make *") || page.press("Cancel").then(() => false);
  });
  await page.press("Trust these rules");
  await page.waitFor("In force");
  assert.equal(await verdict(box, "make docs"), "allow");

  await page.press("Review the rules of webshop");
  await page.press("Withdraw my review");
  await page.waitFor("1 Allow rule to review");
  assert.equal(await verdict(box, "make docs"), "ask");
});

test("a rule that holds a secret is marked, until a wildcard takes its place", needs.windows, async (t) => {
  const { page } = await openRules(t, [rule("allow", "mysql -pplum7c41 shop")]);
  await page.press("Holds a secret");
  await page.waitFor("This would save a secret", "dialog");
  await page.fill('dialog [aria-label="Pattern"]', "mysql -p* shop");
  await page.press("Save rule");
  await page.waitFor(/^(?!.*Holds a secret).*mysql -p\* shop/s, "main");
});
