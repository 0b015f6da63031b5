import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { until } from "./until.js";

const KEYS = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE006",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: " ",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  Delete: "\uE017",
};

/** One window's page. Whatever acts on an element first waits for it. */
export class Page {
  #driver;
  #window;

  constructor(driver, window) {
    this.#driver = driver;
    this.#window = window;
  }

  #send(method, path, body) {
    return this.#driver.sendTo(this.#window, method, path, body);
  }

  #act(what, find, ...steps) {
    return until(what, async () => {
      const [id] = Object.values(await find());
      for (const [action, body = {}] of steps) await this.#send("POST", `/element/${id}/${action}`, body);
      return true;
    });
  }

  #find(css) {
    return () => this.eval((css) => document.querySelector(css), css);
  }

  /** Runs `fn` in the page, and gives what it returns or resolves with. */
  eval(fn, ...args) {
    return this.#send("POST", "/execute/sync", { script: `return (${fn})(...arguments)`, args });
  }

  /** Calls a backend command as the page itself would: `{ value }` or `{ error }`. */
  invoke(command, args = {}) {
    const call = (command, args) =>
      window.__TAURI_INTERNALS__.invoke(command, args).then(
        (value) => [{ value }],
        (error) => [{ error }],
      );
    return this.eval(call, command, args).then(([outcome]) => outcome);
  }

  count(css) {
    return this.eval((css) => document.querySelectorAll(css).length, css);
  }

  async text(css = "body") {
    const read = (css) => document.querySelector(css) && [document.querySelector(css).innerText];
    return (await until(css, () => this.eval(read, css)))[0];
  }

  /** Waits for a string or a pattern in the text of `css`. */
  async waitFor(wanted, css = "body") {
    let text;
    await until(
      () => `${wanted} in:\n${text}`,
      async () => {
        text = await this.text(css);
        return typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
      },
    );
    return text;
  }

  click(css) {
    return this.#act(`${css} to click`, this.#find(css), ["click"]);
  }

  /** Clicks the control with this name, or else the first whose name starts with it. */
  press(name, within = "body") {
    return this.#act(`a control named "${name}"`, this.#control(name, within), ["click"]);
  }

  /** For a click that hides the window, to which WebKit sometimes never replies. */
  async pressWithoutReply(name, within) {
    const [id] = Object.values(await until(`a control named "${name}"`, this.#control(name, within)));
    this.#send("POST", `/element/${id}/click`, {}).catch(() => {});
  }

  #control(name, within) {
    const find = (name, within) => {
      const scope = document.querySelector(within);
      const controls = [...(scope.querySelector("dialog:modal") ?? scope).querySelectorAll(
        "button, a, label, summary, input[aria-label], [role=tab], [role=switch], [role=radio], [role=menuitem]",
      )].filter((control) => control.getClientRects().length > 0 && !control.disabled);
      const named = (control) => (control.getAttribute("aria-label") ?? control.innerText).replace(/\s+/g, " ").trim();
      return controls.find((each) => named(each) === name) ?? controls.find((each) => named(each).startsWith(name));
    };
    return () => this.eval(find, name, within);
  }

  /** Types `text` over what the field holds. */
  fill(css, text) {
    const selected = (css) => {
      const field = document.querySelector(css);
      field.focus();
      field.select();
      return field;
    };
    return this.#act(`${css} to type in`, () => this.eval(selected, css), ["value", { text: text || KEYS.Backspace }]);
  }

  /** Picks from a dropdown, by the option's label. */
  select(css, label) {
    const option = (css, label) => [...document.querySelector(css).options].find((each) => each.label === label);
    return this.#act(`"${label}" in ${css}`, () => this.eval(option, css, label), ["click"]);
  }

  /** Presses each chord in turn: `keys("Tab", "Control+Enter", "a")`. */
  keys(...chords) {
    const actions = chords.flatMap((chord) => {
      const values = chord.split(/\+(?=.)/).map((key) => KEYS[key] ?? key);
      const down = values.map((value) => ({ type: "keyDown", value }));
      return [...down, ...values.reverse().map((value) => ({ type: "keyUp", value }))];
    });
    return this.#send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** Waits for transitions to end, and for a frame with the result. */
  settle() {
    return this.eval(async () => {
      const frame = () => new Promise(requestAnimationFrame);
      await frame();
      const ending = document.getAnimations().filter((each) => each.effect.getTiming().iterations !== Infinity);
      await Promise.allSettled(ending.map((each) => each.finished));
      await frame();
    });
  }

  /** What axe-core finds serious or critical, one line each. */
  async axe() {
    const source = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
    if (!(await this.eval(() => "axe" in window))) await this.eval(`function () { ${source} }`);
    await this.settle();
    return this.eval(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary}`));
    });
  }

  async screenshot(file) {
    await this.settle();
    // Without a GPU, WebKit takes it at the next repaint, so keep causing ones that change nothing.
    const repaints = await this.eval(() => {
      const { style } = document.body;
      return setInterval(() => (style.outline = style.outline ? "" : "1px solid transparent"), 30);
    });
    writeFileSync(file, Buffer.from(await this.#send("GET", "/screenshot"), "base64"));
    await this.eval((repaints) => clearInterval(repaints), repaints);
  }
}
