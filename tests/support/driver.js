import { once } from "node:events";
import { createServer } from "node:net";
import { which } from "./programs.js";
import { PATIENCE_MS, until } from "./until.js";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A WebDriver session with an app whose inspector listens on `target`. */
export class Driver {
  #url;
  #window;

  static async attach(box, target) {
    const port = await freePort();
    const driver = new Driver();
    driver.process = box.spawn(which("WebKitWebDriver"), [`--port=${port}`, `--target=${target}`]);
    driver.#url = `http://127.0.0.1:${port}`;
    await until("WebKitWebDriver", () => driver.send("GET", "/status"));
    const capabilities = { alwaysMatch: { pageLoadStrategy: "none", timeouts: { script: PATIENCE_MS } } };
    const { sessionId } = await until("a WebDriver session", () => driver.send("POST", "/session", { capabilities }));
    driver.#url += `/session/${sessionId}`;
    return driver;
  }

  async send(method, path, body) {
    const options = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
    const { value } = await (await fetch(this.#url + path, options)).json();
    if (value?.error) throw new Error(`${value.error}: ${value.message} (${path})`);
    return value;
  }

  async sendTo(window, method, path, body) {
    if (this.#window !== window) await this.send("POST", "/window", { handle: window });
    this.#window = window;
    return this.send(method, path, body);
  }

  /** The handle of the window whose page has this title. */
  findWindow(title) {
    return until(`the window "${title}"`, async () => {
      for (const window of await this.send("GET", "/window/handles")) {
        if (title.test(await this.sendTo(window, "GET", "/title"))) return window;
      }
    });
  }
}
