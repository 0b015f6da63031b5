// Keys and clicks here come through the X server, as a person's do, unless timing is the point.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findWindow, needs, POPUP, SAYSO_APP, scratch, startApp, until, which, xdotool, xprop } from "../support/index.js";

const hasKeyboard = async (box, window) => (await xdotool(box, "getwindowfocus")) === window;

async function openOtherWindow(box) {
  const program = box.spawn(which("xev"), ["-name", "editor", "-event", "keyboard"]);
  const window = await until("another window", () => findWindow(box, "editor"));
  await until("it to have the keyboard", () => hasKeyboard(box, window));
  return { program, window };
}

/** Presses keys until the popup takes them: for a moment after it gets the keyboard, it does not. */
function pressUntilAnswered(box, run, ...keys) {
  return until(`${keys} to answer`, async () => !run.running || void (await xdotool(box, "key", ...keys)));
}

async function pointAtAllow(box, popup) {
  const centre = () => {
    const { x, y, width, height } = document.querySelector("button.allow").getBoundingClientRect();
    return [x + width / 2, y + height / 2].map(Math.round);
  };
  await popup.settle();
  await xdotool(box, "mousemove", "--window", await findWindow(box, POPUP), ...(await popup.eval(centre)));
}

test("the popup is on top, and leaves the keyboard where it was", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const editor = await openOtherWindow(box);

  for (const time of ["first", "second"]) {
    const run = box.start(["run", "--", "touch", time]);
    const popup = await app.popup();
    await popup.armed();
    assert.match(await xprop(box, "-id", await findWindow(box, POPUP), "_NET_WM_STATE"), /_ABOVE/);
    await xdotool(box, "key", "ctrl+Return");
    await editor.program.expect(/KeyRelease[^]*Return/);
    assert.ok(run.running);

    await pointAtAllow(box, popup);
    await xdotool(box, "click", 1);
    assert.equal((await run.done).status, 0);
    await until("the keyboard to go back", () => hasKeyboard(box, editor.window));
  }
});

test("once it is focused, the keyboard does everything", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  await openOtherWindow(box);

  async function focused(name, focus) {
    const run = box.start(["run", "--", "touch", name]);
    const popup = await app.popup();
    await popup.armed();
    const window = await findWindow(box, POPUP);
    await until("the popup to have the keyboard", async () => (await hasKeyboard(box, window)) || void (await focus()));
    return { run, popup };
  }
  const byShortcut = () => xdotool(box, "key", "ctrl+alt+y");
  const byCommand = () => box.run(SAYSO_APP, ["--focus-popup"]);

  let { run, popup } = await focused("allowed", byShortcut);
  await popup.waitFor(/Esc\s*Skip/);
  await pressUntilAnswered(box, run, "ctrl+Return");
  assert.equal((await run.done).status, 0);

  ({ run } = await focused("skipped", byCommand));
  await pressUntilAnswered(box, run, "Escape");
  assert.equal((await run.done).status, 126);

  ({ run, popup } = await focused("always", byShortcut));
  const reached = [];
  while (!reached.at(-1)?.startsWith("Always allow")) {
    await xdotool(box, "key", "Tab");
    const moved = (from) => {
      const name = document.activeElement.ariaLabel ?? document.activeElement.innerText;
      return document.activeElement !== document.body && name !== from && name;
    };
    reached.push(await until(`focus to move on from ${reached}`, () => popup.eval(moved, reached.at(-1) ?? "")));
  }
  assert.deepEqual(reached.slice(0, -1), ["Command", "Skip", "Add a note", "Allow once", "Allow", "For a while"]);
  await pressUntilAnswered(box, run, "Return");
  assert.equal((await run.done).status, 0);
  assert.equal(box.readSettings().rules.length, 1);
});

test("the buttons stay put when the popup already fills the screen and more unfolds", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  box.start(["run", "-c", Array.from({ length: 30 }, (_, index) => `mkdir ${"d".repeat(index + 1)}`).join("\n")]);
  const popup = await app.popup();
  await popup.armed();
  const place = () => document.querySelector("button.allow").getBoundingClientRect().bottom;
  const before = await popup.eval(place);
  await popup.press("Add a note");
  await popup.editRule();
  await popup.settle();
  assert.equal(await popup.eval(place), before);
  assert.ok(before < (await popup.eval(() => innerHeight)));
});

test("what was meant for one request does not answer the next", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);

  async function twoWaiting(name) {
    const first = box.start(["run", "--", "touch", `${name}-1`]);
    const popup = await app.popup();
    const second = box.start(["run", "--", "touch", `${name}-2`]);
    await popup.waitFor("1 more waiting");
    await popup.armed();
    return { first, second, popup };
  }

  async function stillWaits(run, popup) {
    await popup.skip("It was still there");
    assert.match((await run.done).stderr, /It was still there/);
  }

  await t.test("a press that ends after the request was withdrawn", async () => {
    const { first, second, popup } = await twoWaiting("press");
    await pointAtAllow(box, popup);
    await xdotool(box, "mousedown", 1);
    await until("the press", () => popup.count("button:active"));
    first.kill("SIGKILL");
    const next = await app.popup();
    await next.armed();
    await xdotool(box, "mouseup", 1);
    await stillWaits(second, next);
  });

  await t.test("a key that is held down", async () => {
    const { first, second, popup } = await twoWaiting("hold");
    await xdotool(box, "windowactivate", "--sync", await findWindow(box, POPUP));
    await popup.eval(() => new Promise((resolve) => setTimeout(resolve, 1000)));
    await popup.eval(() => {
      window.repeats = 0;
      window.addEventListener("keydown", () => window.repeats++, true);
    });
    await xdotool(box, "keydown", "ctrl+Return");
    assert.equal((await first.done).status, 0);
    const next = await app.popup();
    await until("the key to repeat for longer than the delay", () => next.eval(() => window.repeats > 40));
    await xdotool(box, "keyup", "ctrl+Return");
    await stillWaits(second, next);
  });

  const approve = ["KeyboardEvent", "keydown", { key: "Enter", ctrlKey: true }];
  const click = (detail) => [["PointerEvent", "pointerdown"], ["MouseEvent", "click", { detail }]];
  for (const [name, events, approves] of [
    ["the second half of a double click", click(2), false],
    ["the Enter that ends a sentence typed for another window", [["KeyboardEvent", "keydown", { key: "k" }], approve], false],
    ["a key in the moment that the keyboard falls to the popup", [["FocusEvent", "focus"], approve], false],
    ["while a plain click does", click(1), true],
  ]) {
    await t.test(name, async () => {
      const run = box.start(["run", "--", "touch", name]);
      const popup = await app.popup();
      await popup.armed();
      await popup.eval((events) => {
        const allow = document.querySelector("button.allow");
        for (const [kind, type, init] of events) allow.dispatchEvent(new window[kind](type, { ...init, bubbles: true }));
      }, events);
      if (approves) assert.equal((await run.done).status, 0);
      else await stillWaits(run, popup);
    });
  }

  await t.test("a click, a key or a call from the page, in the moment that it appears", async () => {
    const { first, second, popup } = await twoWaiting("instant");
    await popup.eval((before) => {
      window.early = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          const id = Number(document.querySelector("main")?.dataset.request ?? before);
          if (id === before) return;
          observer.disconnect();
          document.querySelector("button.allow").click();
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
          const allow = (id) => window.__TAURI_INTERNALS__.invoke("popup_answer", { id, answer: { kind: "allow" } });
          resolve(Promise.all([before, id].map((id) => allow(id).catch(({ code }) => code))));
        });
        observer.observe(document.body, { childList: true });
      });
    }, popup.id);
    first.kill("SIGKILL");
    assert.deepEqual(await popup.eval(() => window.early), ["too_soon", "too_soon"]);
    const next = await app.popup();
    await next.armed();
    assert.equal(await next.count("footer [role=alert]"), 0);
    await stillWaits(second, next);
  });
});
