import assert from "node:assert/strict";
import { test } from "node:test";
import { needs, until } from "../support/index.js";
import { closed, goTo, labelled, openSettings, saved } from "./settings/window.js";
import { calls, DESTROYERS, furnish, roundTrip, UNASKED } from "./undo/project.js";

const run = (box, line) => box.sayso(["run", "-c", line]);

test("Activity undoes each loss to the byte", needs.windows, async (t) => {
  const { box, page } = await openSettings(t, { settings: UNASKED, prepare: furnish });
  await goTo(page, "Activity");
  for (const line of DESTROYERS) {
    await roundTrip(box, () => run(box, line), async () => {
      await page.click(`[aria-label="Undo call ${(await calls(box))[0].id}"]`);
      await page.waitFor(/Bring back \d/, "dialog");
      await page.press("Bring back");
      await closed(page);
    });
  }
  await page.waitFor(/sayso undo.*You undid.*git clean -fdx.*Undone\s+Files: 4 deleted/s);
});

test("the sheet shows the diff, and leaves a later change until its box is ticked", needs.windows, async (t) => {
  const { box, page } = await openSettings(t, { settings: UNASKED, prepare: furnish });
  await run(box, "echo '<img src=x>' > README.md");
  await run(box, "cat README.md");
  box.write("README.md", "mine\n");
  await goTo(page, "Activity");
  await page.waitFor("cat README.md");
  await page.press("Changed files");
  await until("the read to go", async () => !(await page.text("main")).includes("cat README.md"));
  await page.press("Undo call");
  await page.waitFor(/README\.md\s+Changed later.*−\s+shop.*\+\s+<img src=x>/s, "dialog");
  assert.deepEqual([await page.count("dialog [type=submit]:enabled"), await page.count("dialog img"), await page.axe()], [0, 0, []]);
  const button = () => page.eval(() => document.querySelector("dialog [type=submit]").offsetTop);
  const unfolded = await button();
  await page.click("dialog summary");
  await until("the diff to go", async () => !(await page.text("dialog")).includes("shop"));
  assert.equal(await button(), unfolded);
  await page.press("Also bring back");
  await page.press("Bring back 1 file");
  await page.waitFor("Brought back 1 file");
  assert.equal(box.read("README.md"), "shop\n");
});

test("General shows the store's size, changes its limits and clears it", needs.windows, async (t) => {
  const prepare = async (box) => {
    furnish(box);
    box.write("shop.db", Buffer.alloc(3_000_000, 1));
    await run(box, "rm shop.db");
  };
  const { box, page } = await openSettings(t, { settings: UNASKED, prepare });
  await page.waitFor("It takes 3 MB now");
  await page.select(await labelled(page, "Size limit"), "500 MB");
  await saved(box, "the limit", ({ undo }) => undo?.max_mb === 500);
  await page.press("Clear Undo’s store");
  await page.press("Clear", "dialog");
  await page.waitFor("It takes 0 MB now");
  assert.deepEqual(await calls(box), []);
});

test("the popup says what is at stake", needs.windows, async (t) => {
  const { box, app } = await openSettings(t, { prepare: furnish });
  await roundTrip(box, async () => {
    const running = run(box, "rm -r src");
    const popup = await app.popup();
    await popup.waitFor(/Deletes 6 files, 3 of them not in git\s+Can be undone/);
    await popup.allow();
    await running;
  });
});
