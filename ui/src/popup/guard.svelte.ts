// Keeps a key or a click that was meant for something else from answering a request.

const MODIFIERS = new Set(["Shift", "Control", "Alt", "Meta", "Super"]);
const ANSWERING_KEYS = new Set(["Enter", " ", "Escape"]);
const TYPING_PAUSE_MS = 2000;

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** One for each request. It arms once the request has been on screen, untouched, for the delay. */
export class Guard {
  armed = $state(false);
  #delay: number | undefined;
  #timer: number | undefined;
  #pressedWhileArmed = false;
  #keysHeldUntil = 0;

  start(delay: number): void {
    this.#delay = delay;
    this.#restart();
  }

  #restart(): void {
    clearTimeout(this.#timer);
    if (this.#delay !== undefined) this.#timer = setTimeout(() => (this.armed = true), this.#delay);
  }

  #holdKeys(time = this.#delay ?? 0): void {
    this.#keysHeldUntil = Math.max(this.#keysHeldUntil, performance.now() + time);
  }

  pointerDown(): void {
    this.#pressedWhileArmed = this.armed;
    if (!this.armed) this.#restart();
  }

  click(event: MouseEvent): void {
    if (!(event.target instanceof Element) || !event.target.closest("[data-answer]")) return;
    // `detail` is 0 from a key or a screen reader, and 2 for the second half of a double click.
    const meant = event.detail === 0 || (event.detail === 1 && this.#pressedWhileArmed);
    if (!this.armed || !meant) swallow(event);
  }

  keyDown(event: KeyboardEvent): void {
    if (MODIFIERS.has(event.key)) return;
    const inField = event.target instanceof HTMLInputElement;
    // A letter with no field to go to: the person thinks that another window has the keyboard.
    if (!inField && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) this.#holdKeys(TYPING_PAUSE_MS);
    if (!this.armed) {
      swallow(event);
      this.#restart();
    } else if (ANSWERING_KEYS.has(event.key) && !(inField && event.key === " ")) {
      // WebKit reports a held key as newly pressed when another key is let go.
      if (event.repeat) this.#holdKeys();
      if (performance.now() < this.#keysHeldUntil) swallow(event);
    }
  }

  /** The keyboard may have fallen to the popup because another window closed. */
  focus(): void {
    this.#holdKeys();
  }

  blur(): void {
    if (document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
  }
}
