// Every page and sheet, for everyone: by axe-core, at 200% zoom, by keyboard, and with hostile text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findWindow, needs, SETTINGS, until, xdotool } from "../support/index.js";
import { furnish } from "./settings/sample.js";
import { closed, goTo, idle, openSettings, PAGES, put, rule, saved } from "./settings/window.js";

/** What opens each sheet of a page. */
const SHEETS = {
  General: ["Clear Undo’s store"],
  Activity: ["Export", "Clear", "Undo call"],
  Rules: ["Edit npm run *", "Always allow cargo test", "Review the rules of webshop"],
  Agents: ["Connect Gemini CLI", "Disconnect Claude Code", "Import rules from Claude Code", "Import from Toporic"],
  Projects: ["Add project", "Add variable to webshop", "Import .env into webshop", "Delete STRIPE_KEY"],
};

/** Also has a call whose files Undo shows in each way: one to bring back, one changed later, one stuck and one made. */
async function furnishWithUndo(window) {
  const { box } = window;
  await furnish(window);
  const settings = box.readSettings();
  box.writeSettings({ ...settings, mode: "auto" });
  for (const name of ["notes.md", "cart.js", "prices"]) box.write(name, "before\n");
  box.write("tidy.sh", "rm notes.md prices; echo after > cart.js; touch tidy.log\n");
  assert.equal((await box.sayso(["run", "--unattended", "--", "sh", "tidy.sh"])).status, 0);
  box.write("cart.js", "later\n");
  box.write("prices/list.csv", "");
  box.writeSettings(settings);
}

const unfold = (page) => page.eval(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));

/** Calls `look` on each page, with all that it can show unfolded, and on each sheet. */
async function tour(page, look) {
  const visit = async (name) => {
    await idle(page);
    await look(name);
  };
  const visitSheet = async (name) => {
    await until(`the sheet of ${name}`, () => page.count("dialog:modal"));
    if (name === "Undo call") await page.waitFor("notes.md", "dialog").then(() => unfold(page)).then(() => page.waitFor("after", "dialog"));
    await visit(name);
    await page.keys("Escape");
    await closed(page);
  };
  for (const name of PAGES) {
    await goTo(page, name);
    if (name === "Rules") {
      await page.fill('[aria-label="Command to try"]', "npm run build && npm publish | tee log");
      await page.fill('[aria-label="Pattern"]', "docker *");
      await page.waitFor(/Would be refused.*You skipped this/s);
    }
    await idle(page);
    await unfold(page);
    await visit(name);
    for (const button of SHEETS[name] ?? []) await page.press(button).then(() => visitSheet(button));
    if (name === "Activity") await page.click("main li button").then(() => visitSheet("an entry"));
  }
}

async function tourFirstRun(box, page, look) {
  box.writeSettings({ ...box.readSettings(), first_run_done: false });
  for (const title of ["Welcome", "What may run", "Turn on the sandbox", "See it ask"]) {
    await page.waitFor(title, "h1");
    await idle(page);
    await look(title);
    await page.press(title === "See it ask" ? "Finish" : "Continue");
  }
}

for (const theme of ["light", "dark"]) {
  test(`axe-core finds nothing serious on any page or sheet in the ${theme} theme`, needs.windows, async (t) => {
    const window = await openSettings(t, { keyring: true });
    const { box, app, page } = window;
    await furnishWithUndo(window);
    await app.theme(theme);
    const found = [];
    const look = async (name) => found.push(...(await page.axe()).map((fault) => `${name}: ${fault}`));

    await tour(page, look);
    await tourFirstRun(box, page, look);
    await goTo(page, "General");
    box.write(box.settingsFile, "{");
    await page.waitFor("cannot be used");
    await page.press("Plan");
    await page.waitFor("line 1", "aside");
    await look("a broken file");
    assert.deepEqual(found, []);
  });
}

test("at 200% zoom nothing is cut off or scrolls sideways", needs.windows, async (t) => {
  const window = await openSettings(t, { keyring: true });
  const { box, page } = window;
  await furnishWithUndo(window);
  const width = () => page.eval(() => innerWidth);
  const full = await width();
  const frame = await findWindow(box, SETTINGS);
  await xdotool(box, "windowactivate", "--sync", frame);
  for (let now = full; now > full / 2; now = await width()) {
    await xdotool(box, "key", "ctrl+equal");
    await until("the zoom", async () => (await width()) < now);
  }

  // WebDriver's clicks miss on a zoomed page, so the tour is of a window with that same room.
  await xdotool(box, "key", "ctrl+0", "windowsize", frame, full / 2, 400);
  await until("the small window", () => page.eval((half) => innerWidth === half && outerWidth === half, full / 2));

  const found = [];
  const beyond = () =>
    [...document.querySelectorAll("button, input, select, textarea, h1, h2, p")]
      .filter((element) => element.getBoundingClientRect().right > innerWidth)
      .concat([...document.querySelectorAll("main, dialog .body")].filter((area) => area.scrollWidth > area.clientWidth))
      .map((element) => element.outerHTML.slice(0, 120));
  const look = async (name) => found.push(...(await page.eval(beyond)).map((element) => `${name}: ${element}`));
  await tour(page, look);
  await tourFirstRun(box, page, look);
  assert.deepEqual(found, []);
});

test("a mode is chosen and a rule is added and edited by keyboard alone", needs.windows, async (t) => {
  const { box, page } = await openSettings(t);
  const tabTo = async (css) => {
    for (let tabs = 0; (await page.count(`${css}:focus`)) === 0; tabs += 1) {
      assert.ok(tabs < 80, `Tab does not reach ${css}`);
      await page.keys("Tab");
    }
  };

  await tabTo('nav [title="Rules"]');
  await page.keys("Enter");
  await tabTo('[aria-label="Pattern"]');
  await page.keys("g", "o", "Enter");
  await page.waitFor("go", "main ol");
  await tabTo('[aria-label="Edit go"]');
  await page.keys("Enter");
  await tabTo("dialog [type=checkbox]");
  await page.keys("Space");
  await tabTo("dialog [type=submit]");
  await page.keys("Enter");
  await closed(page);
  assert.deepEqual(box.readSettings().rules, [rule("allow", "go", { exact: true })]);
  await until("the focus to return to the rule", () => page.count("main ol li:focus-within"));

  await goTo(page, "General");
  await tabTo("[name=mode]");
  await page.keys("ArrowRight");
  await saved(box, "Plan", ({ mode }) => mode === "plan");
});

test("markup and hidden characters in a command, path, URL, rule or skill show as text", needs.windows, async (t) => {
  const hostile = "<img src=x>\u202Eb";
  const shown = "<img src=x><U+202E>b";
  const settings = { rules: [rule("allow", `say '${hostile}'`)], allowed_outside_paths: [`/${hostile}`] };
  const window = await openSettings(t, { settings });
  const { box, page } = window;
  const cwd = box.addProject(hostile);
  box.write("~/.agents/skills/odd/SKILL.md", `---\nname: odd\ndescription: "${hostile}"\n---\n`);
  await put(window, `frobnicate '${hostile}'`, (popup) => popup.allow(), { cwd, agent: hostile });
  await put(window, undefined, (popup) => popup.skip(), { tool: "fetch", url: `https://example.test/${hostile}` });

  const check = async (css) => {
    await page.waitFor(shown, css);
    await idle(page);
    assert.doesNotMatch(await page.eval((css) => document.querySelector(css).textContent, css), /\u202E/);
    assert.equal(await page.count(`${css} img`), 0);
  };
  for (const name of ["General", "Approvals", "Rules", "Web and files", "Projects", "Skills", "Activity"]) {
    await goTo(page, name);
    await check("main");
  }
  await page.click("main li:last-child button");
  await check("dialog");
});
