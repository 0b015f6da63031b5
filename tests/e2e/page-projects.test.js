import assert from "node:assert/strict";
import { test } from "node:test";
import { needs } from "../support/index.js";
import { closed, goTo, openSettings, rule } from "./settings/window.js";

const VARIABLES = '[aria-label="Variables of webshop"]';

async function openProject(t, options) {
  const window = await openSettings(t, { settings: { rules: [rule("allow", "sh show.sh")] }, ...options });
  const { page } = window;
  await goTo(page, "Projects");
  await page.waitFor("No projects yet");
  await page.press("Add project");
  await page.fill('[aria-label="Project folder"]', "~/code/nowhere");
  await page.press("Add");
  await page.waitFor("There is no folder", "dialog");
  await page.fill('[aria-label="Project folder"]', "~/code/webshop");
  await page.press("Add");
  await closed(page);
  return window;
}

async function addVariable(page, name, value) {
  await page.press("Add variable to webshop");
  await page.fill("dialog input.mono", name);
  await page.fill("dialog textarea", value);
  await page.press("Save variable");
}

test("a variable is added, masked, revealed, edited and deleted, and commands get it", needs.windows, async (t) => {
  const { box, page } = await openProject(t, { keyring: true });
  box.write("show.sh", 'printf %s "$TOKEN" > seen');
  const seen = async () => (await box.sayso(["run", "-c", "sh show.sh"])) && box.read("seen");

  await addVariable(page, "TOKEN", "first-value");
  await page.waitFor("TOKEN", VARIABLES);
  assert.doesNotMatch(await page.eval(() => document.body.innerHTML), /first-value/);
  assert.equal(await seen(), "first-value");
  await page.press("Reveal TOKEN");
  await page.waitFor("first-value", VARIABLES);

  await page.press("Edit TOKEN");
  await page.waitFor("Edit TOKEN", "dialog:has(textarea:read-write)");
  await page.fill("dialog textarea", "second-value");
  await page.press("Save variable");
  await closed(page);
  await page.waitFor("•••", VARIABLES);
  assert.equal(await seen(), "second-value");

  await page.press("Delete TOKEN");
  await page.press("Delete variable");
  await page.waitFor("no variables", "main");
  assert.equal(await seen(), "");
});

test("a .env file is imported after its names are shown", needs.windows, async (t) => {
  const { box, page } = await openProject(t, { keyring: true });
  box.write(".env", "\uFEFFHOST=db.example.test\r\nexport PASSWORD='two words'\r\n");
  box.write("show.sh", 'printf %s "$HOST/$PASSWORD" > seen');

  await page.press("Import .env into webshop");
  assert.doesNotMatch(await page.waitFor(/HOST\s+PASSWORD/, "dialog"), /two words/);
  await page.press("Import 2 variables");
  await page.waitFor(/HOST.*PASSWORD/s, VARIABLES);
  await box.sayso(["run", "-c", "sh show.sh"]);
  assert.equal(box.read("seen"), "db.example.test/two words");
});

test("with no keyring, saving a variable says so and keeps what was typed", needs.windows, async (t) => {
  const { page } = await openProject(t);
  await addVariable(page, "TOKEN", "a-value");
  await page.waitFor(/keyring.*never keeps values in plain text/s, "dialog [role=alert]");
  assert.equal(await page.eval(() => document.querySelector("dialog textarea").value), "a-value");
});

test("skills are listed with their policies, and one that cannot be read says why", needs.windows, async (t) => {
  const prepare = (box) => {
    box.write("~/.agents/skills/notes/SKILL.md", "---\nname: notes\ntool_policy:\n  allowed: [read_file]\n  denied: [fetch]\n---\n");
    box.write("~/.claude/skills/odd/SKILL.md", "---\nname: odd\ntool_policy: [\n---\n");
  };
  const { page } = await openSettings(t, { prepare });
  await goTo(page, "Skills");
  await page.waitFor(/notes.*Only\s+read_file\s+Never\s+fetch.*odd\s+Refuses every call.*SKILL\.md, line/s, "main");
});
