import assert from "node:assert/strict";
import { test } from "node:test";
import { needs, until } from "../support/index.js";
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

test("a .env file is imported after its secrets are shown, and the person's choice is kept", needs.windows, async (t) => {
  const { box, page } = await openProject(t, { keyring: true });
  const ticked = () => page.eval(() => [...document.querySelectorAll("dialog input:checked")].map((input) => input.ariaLabel));
  const write = (password) => box.write(".env", `\uFEFFHOST=db.example.test\r\nexport PASSWORD='${password}'\r\nPORT=1\r\nDATA=$HOME/data\r\n`);
  write("two words");
  box.write("show.sh", 'printf %s "$HOST/$PASSWORD" > seen; echo "$HOST:$PORT"');
  await page.press("Import .env into webshop");
  assert.doesNotMatch(await page.waitFor(/1 line will be left out.*Line 4: DATA needs.*PASSWORD\s+HOST\s+PORT/s, "dialog"), /two words/);
  assert.deepEqual(await ticked(), ["PASSWORD is a secret"]);
  await page.click('[aria-label="HOST is a secret"]');
  await page.press("Import 3 variables");
  await page.waitFor(/HOST.*PASSWORD/s, VARIABLES);
  assert.equal((await box.sayso(["run", "-c", "sh show.sh"])).stdout, "[secret]:1\n");
  assert.equal(box.read("seen"), "db.example.test/two words");

  await page.press("Reveal PASSWORD");
  await page.waitFor("two words", VARIABLES);
  write("other words");
  await page.press("Import .env into webshop");
  await page.waitFor("replaces its value", "dialog");
  assert.deepEqual(await ticked(), ["HOST is a secret", "PASSWORD is a secret"]);
  await page.press("Import 3 variables");
  await until("the old value to go", async () => !(await page.eval(() => document.body.innerText)).includes("two words"));
});

test("a secret is bound in its dialog, on import, and from ~/.npmrc", needs.windows, async (t) => {
  const prepare = (box) => {
    box.write("package.json", "{}");
    box.write("~/.npmrc", "//npm.shop.test/:_authToken=npm-7c41d09be2f6\n");
    box.write(".env", "STRIPE_API_KEY=stripe-7c41d09be2f6\nGITHUB_TOKEN=github-7c41d09be2f6\n");
  };
  const { box, page } = await openProject(t, { keyring: true, prepare, settings: { sandbox: { enabled: true } } });
  await page.press("Add variable to webshop");
  await page.fill("dialog input.mono", "OPENAI_API_KEY");
  await page.fill("dialog textarea", "openai-7c41d09be2f6");
  await page.press("Use api.openai.com");
  await page.press("Save variable");
  await page.waitFor("Bound to api.openai.com", VARIABLES);
  await addVariable(page, "OPENAI_API_KEY", "rotated-7c41d09be2f6");
  await closed(page);

  await page.press("Import .env into webshop");
  await page.click('[aria-label="Bind STRIPE_API_KEY"]');
  await page.press("Import 2 variables");
  await closed(page);
  await page.press("Bind npm token in webshop");
  await page.press("Bind token");
  await page.waitFor("Bound to npm.shop.test", VARIABLES);
  assert.doesNotMatch(await page.eval(() => document.body.innerHTML), /7c41d09|Bind npm token/);
  const hosts = async () => JSON.parse((await box.sayso(["env", "list", "--json"])).stdout).map(({ hosts }) => hosts?.[0]);
  assert.deepEqual(await hosts(), [undefined, "npm.shop.test", "api.openai.com", "api.stripe.com"]);

  await page.press("Edit OPENAI_API_KEY");
  await page.waitFor("Edit OPENAI_API_KEY", "dialog:has(textarea:read-write)");
  await page.fill("dialog input.mono", "http://api.shop.test");
  await page.press("Save variable");
  await page.waitFor("only sent over HTTPS", "dialog");
  await page.fill("dialog input.mono", " ");
  await page.press("Save variable");
  await closed(page);
  assert.deepEqual(await hosts(), [undefined, "npm.shop.test", undefined, "api.stripe.com"]);
});

test("Enter in the masked field saves the value, with no line break", needs.windows, async (t) => {
  const { box, page } = await openProject(t, { keyring: true });
  await page.press("Add variable to webshop");
  await page.fill("dialog input.mono", "TOKEN");
  await page.fill("dialog textarea", "a-value\uE007");
  await closed(page);
  assert.equal((await box.sayso(["env", "reveal", "TOKEN"])).stdout, "a-value\n");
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
