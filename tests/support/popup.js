import { Page } from "./page.js";
import { until } from "./until.js";

/** The popup, while it shows the request `id`. An answer resolves once that request has gone. */
export class Popup extends Page {
  /** Waits for a request other than `previous` to be painted. */
  async next(previous) {
    const shown = () => document.querySelector("main[data-painted-at]")?.dataset;
    await until("a request in the popup", async () => {
      const { request, paintedAt } = await this.eval(`() => ({ ...(${shown})() })`);
      Object.assign(this, { id: Number(request), paintedAt: Number(paintedAt) });
      return request !== undefined && this.id !== previous;
    });
    return this;
  }

  armed() {
    return until("the popup to arm", () => this.count(`[data-request="${this.id}"][data-armed="true"]`));
  }

  gone() {
    return until("the request to go", async () => (await this.count(`[data-request="${this.id}"]`)) === 0);
  }

  async answer(button) {
    await this.armed();
    await this.settle();
    await this.pressWithoutReply(button, `[data-request="${this.id}"]`);
    await this.gone();
  }

  allow() {
    return this.answer("Allow");
  }

  allowOnce() {
    return this.answer("Allow once");
  }

  /** Opens the rule's editor, and sets what is given. `scope` is "project" or "everywhere". */
  async editRule({ pattern, scope, exact } = {}) {
    await this.armed();
    if (await this.count(".always [aria-expanded=false]")) await this.press("Edit", ".always");
    if (exact) await this.#choose("Exactly this call");
    if (scope) await this.#choose(scope === "project" ? "This project" : "All projects");
    if (pattern !== undefined) await this.fill("[name=pattern]", pattern);
  }

  /** A click can miss while the window is still growing to hold the editor. */
  #choose(option) {
    const isChosen = (option) => [...document.querySelectorAll("label:has(:checked)")].some((label) => label.innerText === option);
    return until(`${option} to be chosen`, () => this.press(option).then(() => this.eval(isChosen, option)));
  }

  async always(rule) {
    if (rule) await this.editRule(rule);
    await this.answer("Always allow");
  }

  async skip(note) {
    if (note) {
      await this.armed();
      await this.press("Add a note");
      await this.fill("[name=note]", note);
    }
    await this.answer("Skip");
  }
}
