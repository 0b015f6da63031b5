import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import * as support from "../support/index.js";
import { tray } from "../support/tray.js";

const { findWindow, needs, POPUP, SAYSO_APP, scratch, SETTINGS, startApp, until, which, xdotool } = support;

async function webProcesses(box, app) {
  const { stdout } = await box.run(which("pgrep"), ["--parent", `${app.pid}`, "--full", "WebKitWebProcess"]);
  return stdout.split("\n").filter(Boolean).map(Number);
}

async function close(box, window) {
  await xdotool(box, "windowactivate", "--sync", window);
  await xdotool(box, "key", "alt+F4");
}

test("the tray counts what waits, changes the settings and follows them, and quits", needs.windows, async (t) => {
  const box = scratch(t, { settings: {} });
  const app = await startApp(box);
  const { item, click } = tray(box, app);
  await item("Nothing waiting");

  await until("the toggle to be on", async () => (await item("Confirm Commands")).checked);
  await click("Confirm Commands");
  await until("the toggle to be saved", () => box.readSettings().confirm_commands === false);
  assert.equal((await box.sayso(["run", "--", "touch", "unasked"])).status, 0);

  await click("Plan");
  await item("Mode: Plan");
  await click("Sandbox");
  await item("Mode: Plan, sandboxed");
  assert.deepEqual([box.readSettings().mode, box.readSettings().sandbox.enabled], ["plan", true]);

  box.writeSettings({});
  await item("Mode: Build");
  const ticks = () => Promise.all(["Auto", "Build", "Plan"].map(async (mode) => (await item(mode)).checked));
  await until("only Build to be ticked", async () => `${await ticks()}` === "false,true,false");

  await click("Settings…");
  await until("Settings", () => findWindow(box, SETTINGS));

  const waiting = ["a", "b"].map((name) => box.start(["run", "--", "touch", name]));
  await item("2 requests waiting");
  await click("Quit Sayso").catch(() => "It may quit before it replies.");
  for (const run of waiting) assert.match((await run.done).stderr, /quit/);
  assert.equal(box.exists("a") || box.exists("b"), false);
  await app.child.exited;
});

test("Settings is freed when closed, the gate stays, and the window returns to its place", needs.windows, async (t) => {
  const box = scratch(t);
  await support.startDesktop(box);
  const launch = () => box.spawn(SAYSO_APP, [], { env: { TERM: "dumb" } });
  const place = async () => (await xdotool(box, "getwindowgeometry", await findWindow(box, SETTINGS))).replace(/.*\n/, "");
  const placed = async (what, holds) => {
    let now;
    await until(() => `${what}, not ${now}`, async () => holds((now = await place())));
    return now;
  };
  // A window is on the screen before the app listens to it. A popup shows that the app has caught up.
  const caughtUp = async () => {
    const { leave } = support.ask(box, { tool: "bash", command: "touch made" });
    await until("the popup", () => findWindow(box, POPUP));
    leave();
    await until("the popup to go", async () => !(await findWindow(box, POPUP)));
  };
  const remembered = "~/.local/share/sayso/window.v1.json";
  const closeSettings = async () => {
    rmSync(box.path(remembered), { force: true });
    await close(box, await findWindow(box, SETTINGS));
    await until("the place to be remembered", () => JSON.parse(box.read(remembered)));
  };

  const app = launch();
  const window = await until("Settings", () => findWindow(box, SETTINGS));
  await caughtUp();
  await until("both pages", async () => (await webProcesses(box, app)).length === 2);
  // The window manager takes these in order, so the new size shows that both are done.
  await xdotool(box, "windowmove", window, 120, 90, "windowsize", window, 800, 500);
  await placed("800x500", (now) => now.includes("800x500"));
  await caughtUp();
  const left = await place();
  await closeSettings();
  await until("its page to be freed", async () => (await webProcesses(box, app)).length === 1);
  await caughtUp();

  assert.equal((await launch().done).status, 0);
  await placed(left, (now) => now === left);
  await caughtUp();
  await closeSettings();
  app.kill();
  await app.exited;
  launch();
  await placed(left, (now) => now === left);
});

test("with the app closed, an Ask starts it", needs.windows, async (t) => {
  const box = scratch(t);
  await support.startDesktop(box);
  const run = box.start(["run", "--", "touch", "made"]);
  await allowByKeyboard(box, run);
  assert.ok(box.exists("made"));
  assert.equal(await findWindow(box, SETTINGS), "");
});

test("a crashed popup allows nothing, and the request is shown again", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const run = box.start(["run", "--", "touch", "made"]);
  await (await app.popup()).armed();

  const crash = async () => {
    const [page] = await webProcesses(box, app);
    process.kill(page, "SIGKILL");
    return page;
  };
  const crashed = await crash();
  await until("a new page", async () => (await webProcesses(box, app)).some((page) => page !== crashed));
  assert.ok(run.running && !box.exists("made"));
  await allowByKeyboard(box, run);

  await crash();
  await allowByKeyboard(box, box.start(["run", "--", "touch", "after-an-idle-crash"]));
});

test("all works with no session bus, and so with no tray", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box, { bus: false, env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${box.root}/none` } });
  const run = box.start(["run", "--", "touch", "made"]);
  await (await app.popup()).allow();
  assert.equal((await run.done).status, 0);
  await (await app.settings()).waitFor("Sayso");
  assert.match(app.child.stderr, /cannot show the tray icon/);
});

test("with no display, the app points to `sayso serve`", needs.windows, async (t) => {
  const { status, stderr } = await scratch(t).run(SAYSO_APP);
  assert.equal(status, 1);
  assert.match(stderr, /no display[^]*sayso serve/);
});

test("a notification is sent only when the popup may be out of sight", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const monitor = box.spawn(which("dbus-monitor"), ["member=Notify"]);
  await monitor.expect(/NameLost/);
  support.ask(box, { tool: "bash", command: "touch a", agent: "In sight" });
  await (await app.popup()).skip();

  box.spawn(which("xev"), ["-name", "film"]);
  const film = await until("a window", () => findWindow(box, "film"));
  await xdotool(box, "windowunmap", "--sync", film);
  await until("it to be withdrawn", async () => !(await support.xprop(box, "-id", film, "WM_STATE")).includes("Normal"));
  await support.xprop(box, "-id", film, "-f", "_NET_WM_STATE", "32a", "-set", "_NET_WM_STATE", "_NET_WM_STATE_FULLSCREEN");
  await xdotool(box, "windowmap", "--sync", film, "windowactivate", "--sync", film);
  support.ask(box, { tool: "bash", command: "touch private-name", agent: "Covered" });
  await monitor.expect(/Covered wants to run a command[^]*waiting for your answer/);
  assert.doesNotMatch(monitor.stdout, /In sight|private-name/);
});

test("started from an icon, the app takes the login shell's PATH", needs.windows, async (t) => {
  const box = scratch(t);
  box.write("~/.bash_profile", 'export PATH="$HOME/tools:$PATH"\n');
  const app = await startApp(box, { env: { TERM: undefined } });
  assert.ok(readFileSync(`/proc/${app.pid}/environ`, "utf8").includes(box.path("~/tools")));
});

test("each window may call only its own commands, and load nothing from outside", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const run = box.start(["run", "--", "touch", "made"]);
  const popup = await app.popup();
  const settings = await app.settings();
  await popup.armed();

  const commands = (window) => readFileSync(`${support.ROOT}/src-tauri/app/${window}/commands.txt`, "utf8").match(/\S+/g);
  for (const [page, others] of [[popup, commands("settings")], [settings, commands("popup")]]) {
    for (const command of others) {
      const { error } = await page.invoke(command, { id: popup.id, answer: { kind: "allow" } });
      assert.match(error, /not allowed/, command);
    }
    const blocked = async () => {
      const seen = new Set();
      return new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
          if (seen.add(effectiveDirective.split("-")[0]).size === 2) resolve([...seen].sort());
        });
        document.head.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
        fetch("data:,elsewhere").catch(() => {});
      });
    };
    assert.deepEqual(await page.eval(blocked), ["connect", "script"]);
  }
  assert.ok(run.running);
});

/** For a popup that WebDriver is not attached to. A key before it is armed starts the delay again. */
async function allowByKeyboard(box, run) {
  await until("the popup to take an Allow", async () => {
    const window = await findWindow(box, POPUP);
    if (window) await xdotool(box, "windowactivate", window, "sleep", 1, "key", "ctrl+Return");
    return !run.running;
  });
  assert.equal((await run.done).status, 0);
}
