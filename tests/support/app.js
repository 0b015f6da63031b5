import { once } from "node:events";
import { connect } from "node:net";
import { startDesktop } from "./desktop.js";
import { Driver, freePort } from "./driver.js";
import { Page } from "./page.js";
import { Popup } from "./popup.js";
import { SAYSO_APP, which } from "./programs.js";
import { until } from "./until.js";

/**
 * Starts `sayso-app --background` on the box's desktop, and resolves once its gate and popup are up.
 * `env` and `command` (`[program, args]`) change how it starts; the rest goes to `startDesktop`.
 */
export async function startApp(box, { env, command = [SAYSO_APP, ["--background"]], ...desktop } = {}) {
  await startDesktop(box, desktop);
  const port = await freePort();
  const automation = { TAURI_WEBVIEW_AUTOMATION: "true", WEBKIT_INSPECTOR_SERVER: `127.0.0.1:${port}` };
  const child = box.spawn(...command, { cwd: box.home, env: { TERM: "dumb", ...automation, ...env } });
  await until(
    () => `the app to start:\n${child.stderr}`,
    async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      return once(socket.end().resume(), "close");
    },
  );
  const driver = await Driver.attach(box, `127.0.0.1:${port}`);
  return new App(box, child, driver, await driver.findWindow(/^Sayso request$/));
}

class App {
  #box;
  #driver;
  #popup;
  #lastRequest;

  constructor(box, child, driver, popup) {
    this.#box = box;
    this.#driver = driver;
    this.#popup = popup;
    this.child = child;
    this.pid = child.pid;
  }

  /** Waits for the next request that the popup paints. */
  async popup() {
    const popup = await new Popup(this.#driver, this.#popup).next(this.#lastRequest);
    this.#lastRequest = popup.id;
    return popup;
  }

  /** Opens Settings, by a second launch. */
  async settings() {
    const { status, stderr } = await this.#box.run(SAYSO_APP, [], { env: { TERM: "dumb" } });
    if (status !== 0) throw new Error(stderr);
    const page = new Page(this.#driver, await this.#driver.findWindow(/^(?!Sayso request$)./));
    await until("Settings to load", () => page.count("body *"));
    return page;
  }

  /** Announces "light" or "dark" as the desktop's settings portal does. */
  async theme(name) {
    const signal = ["--object-path", "/org/freedesktop/portal/desktop", "--signal", "org.freedesktop.portal.Settings.SettingChanged"];
    const change = ["'org.freedesktop.appearance'", "'color-scheme'", `<uint32 ${name === "dark" ? 1 : 2}>`];
    await this.#box.run(which("gdbus"), ["emit", "--session", ...signal, ...change]);
    const matches = (name) => matchMedia(`(prefers-color-scheme: ${name})`).matches;
    for (const window of await this.#driver.send("GET", "/window/handles")) {
      await until(`the ${name} theme`, () => new Page(this.#driver, window).eval(matches, name));
    }
  }

  /** Resolves once the app has ended. */
  async kill(signal = "SIGTERM") {
    await this.#driver.process.stop();
    this.child.kill(signal);
    await this.child.exited;
  }
}
