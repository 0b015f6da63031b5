import assert from "node:assert/strict";
import { test } from "node:test";
import { needs, until } from "../support/index.js";
import { closed, goTo, idle, labelled, openSettings, pickFile, put, rule, saved, verdict } from "./settings/window.js";

const calls = (page) => page.eval(() => [...document.querySelectorAll("main li .call")].map((call) => call.innerText));

async function shows(page, ...wanted) {
  let shown;
  await until(
    () => `${wanted}, not ${shown}`,
    async () => (shown = await calls(page)).join("\n") === wanted.join("\n"),
  );
}

test("it says how many calls a full disk kept from being recorded", needs.windows, async (t) => {
  const { page } = await openSettings(t, { prepare: (box) => box.write("~/.local/share/sayso/activity/lost-calls-1", Buffer.alloc(3)) });
  await goTo(page, "Activity");
  await page.waitFor(/Some calls are missing\s+Sayso could not record at least 3 calls/, "main");
});

test("decisions appear live, with those made while the app was closed, and are searched and filtered", needs.windows, async (t) => {
  const settings = { rules: [rule("deny", "npm publish")] };
  const window = await openSettings(t, { settings, prepare: (box) => box.sayso(["run", "-c", "pwd"]) });
  const { box, page } = window;
  await goTo(page, "Activity");
  await shows(page, "pwd");

  await put(window, "npm publish");
  await put(window, "npm install", (popup) => popup.skip(), { agent: "Codex", cwd: box.addProject("api") });
  await shows(page, "npm install", "npm publish", "pwd");
  await page.waitFor(/Refused\s+npm install\s+You skipped\s+Codex · api/, "main");
  await page.waitFor(/Allowed\s+1\s+Refused\s+2\s+Of these, asked\s+1/, "main dl");
  await page.select('[aria-label="Verdict"]', "Refused");
  await shows(page, "npm install", "npm publish");
  await page.select('[aria-label="Verdict"]', "Any verdict");

  await page.fill('[aria-label="Search activity"]', "NPM");
  await shows(page, "npm install", "npm publish");
  await page.select('[aria-label="Verdict"]', "Asked");
  await shows(page, "npm install");
  await page.select('[aria-label="Agent"]', "Claude Code");
  await page.press("Show everything");
  await shows(page, "npm install", "npm publish", "pwd");
  await page.select('[aria-label="Decided by"]', "Rule");
  await shows(page, "npm publish");
  await page.select('[aria-label="Decided by"]', "Any decider");
  await page.select('[aria-label="Project"]', "~/code/api");
  await shows(page, "npm install");
});

test("an entry shows its details, and a rule is made from it", needs.windows, async (t) => {
  const window = await openSettings(t);
  const { box, page } = window;
  await goTo(page, "Activity");
  await page.waitFor("Nothing yet");
  await put(window, "ls && npm install left-pad", (popup) => popup.skip("Use padStart"));

  await page.click("main li button");
  await page.waitFor(/You skipped.*Use padStart.*~\/code\/webshop.*Allow\s+ls.*Ask\s+npm install left-pad/s, "dialog");
  await page.press("Make a rule from this");
  await page.waitFor("change 1 of your 1 past call", "dialog");
  await page.press("Save rule");
  await closed(page);
  assert.equal(await verdict(box, "npm install left-pad"), "deny");
});

test("an Allow made from an entry goes no later in the list than it must", needs.windows, async (t) => {
  const rules = [rule("deny", "make *"), rule("deny", "* --force")];
  const window = await openSettings(t, { settings: { rules } });
  const { box, page } = window;
  await goTo(page, "Activity");
  await put(window, "make docs");

  await page.click("main li button");
  await page.press("Make a rule from this");
  await page.press("Match exactly this");
  await page.press("Save rule");
  await closed(page);
  assert.deepEqual(box.readSettings().rules, rules.toSpliced(1, 0, rule("allow", "make docs", { project: box.project })));
  assert.deepEqual([await verdict(box, "make docs"), await verdict(box, "make docs --force")], ["allow", "deny"]);
});

test("a rule made from a call covers all of its parts, and one from a write covers that file alone", needs.windows, async (t) => {
  const window = await openSettings(t);
  const { box, page } = window;
  await goTo(page, "Activity");
  const write = (path, cwd = box.project) => ({ tool: "write_file", path, cwd });
  const makeRules = async (command, more, shown) => {
    await put(window, command, (popup) => popup.allow(), more);
    await page.waitFor(shown, "main li");
    await page.click("main li button");
    await page.press("Make a rule from this");
    await page.waitFor("It would change", "dialog");
    await idle(page);
    await page.press("Save rule");
    await closed(page);
  };

  await makeRules("touch a && mkdir b", {}, "touch a");
  assert.equal(await verdict(box, "touch a && mkdir b"), "allow");
  await makeRules(undefined, write("notes.md"), "notes.md");
  const others = [write("notes.md"), write("other.md"), write("notes.md", box.addProject("api"))];
  assert.deepEqual(await Promise.all(others.map((call) => verdict(box, call))), ["allow", "ask", "ask"]);
});

test("a long path keeps its file's name in sight, and Clear leaves no filter on", needs.windows, async (t) => {
  const window = await openSettings(t);
  const { box, page } = window;
  await goTo(page, "Activity");
  await put(window, undefined, null, { tool: "read_file", path: box.write(`${"some-long-folder/".repeat(12)}invoice.rs`, "") });
  await page.waitFor("invoice.rs", "main li");
  const overflow = () => {
    const call = document.querySelector("main li .call");
    const text = document.createRange();
    text.selectNodeContents([call, ...call.querySelectorAll("*")].findLast((each) => each.textContent.includes("invoice.rs")));
    return text.getBoundingClientRect().right - call.getBoundingClientRect().right;
  };
  assert.ok((await page.eval(overflow)) < 1);

  await page.select('[aria-label="Agent"]', "Claude Code");
  await page.press("Clear");
  await page.press("Clear activity");
  await page.waitFor("Nothing yet");
  await put(window, "pwd", null, { agent: "Codex" });
  await shows(page, "pwd");
});

test("a long record is read a page at a time, exported, kept for less, and cleared", needs.windows, async (t) => {
  const window = await openSettings(t);
  const { box, page } = window;
  await goTo(page, "Activity");
  for (let index = 0; index < 120; index += 1) await put(window, `ls folder${index}`);
  const latestFirst = await until("all to be recorded", async () => {
    const { entries } = (await page.invoke("activity", { query: { limit: 200 } })).value;
    return entries.length === 120 && entries.map(({ call }) => call);
  });
  await until("the last call", async () => (await calls(page))[0] === latestFirst[0]);
  await goTo(page, "General");
  await goTo(page, "Activity");
  for (const shown of [50, 100]) {
    await shows(page, ...latestFirst.slice(0, shown));
    await idle(page);
    await page.press("Show older");
  }
  await shows(page, ...latestFirst);

  await page.fill('[aria-label="Search activity"]', "folder11");
  await page.press("Export");
  await page.select("dialog select", "JSON, one decision a line");
  await page.press("Save as");
  await pickFile(box, "Export activity", box.path("~/calls.jsonl"));
  await closed(page);
  const exported = box.read("~/calls.jsonl").trim().split("\n").map((line) => JSON.parse(line).call);
  assert.deepEqual(exported, latestFirst.filter((line) => line.includes("folder11")));

  await page.select(await labelled(page, "Keep for"), "7 days");
  await page.press("Erase older activity");
  await saved(box, "the retention", (settings) => settings.activity_days === 7);
  await closed(page);

  await page.press("Clear");
  await page.press("Clear activity");
  await shows(page);
  assert.doesNotMatch((await box.sayso(["log", "--json"])).stdout, /folder/);
});
