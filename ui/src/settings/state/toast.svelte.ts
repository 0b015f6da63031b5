import { BackendError } from "../../shared/backend";
import { explain } from "./failure";

interface Message {
  text: string;
  failed: boolean;
}

interface Change {
  text: string;
  /** What the person may not expect of it. */
  warnings: string[];
  undo: () => Promise<unknown>;
  /** Orders the changes. */
  serial: number;
}

/** What the foot of the window shows: the last change that can be undone, and one message. */
export class Toaster {
  message = $state.raw<Message>();
  #changes = $state.raw<Change[]>([]);
  #changesHidden = $state(false);
  #serial = 0;

  get change(): Change | undefined {
    return this.#changesHidden ? undefined : this.#changes.at(-1);
  }

  say(text: string): void {
    this.message = { text, failed: false };
  }

  fail(error: unknown): void {
    this.message = { text: explain(error), failed: true };
  }

  changed(text: string, undo: () => Promise<unknown>, warnings: string[] = []): void {
    this.#changes = [...this.#changes, { text, warnings, undo, serial: (this.#serial += 1) }];
    [this.message, this.#changesHidden] = [undefined, false];
  }

  /** The changes can still be undone by the keyboard. */
  hideChange(): void {
    this.#changesHidden = true;
  }

  clear(): void {
    [this.message, this.#changes] = [undefined, []];
  }

  async undo(): Promise<void> {
    const change = this.#changes.at(-1);
    if (!change) return;
    this.#changes = this.#changes.slice(0, -1);
    [this.message, this.#changesHidden] = [undefined, false];
    try {
      await change.undo();
    } catch (error) {
      if (error instanceof BackendError && error.code === "stale") {
        return this.fail("that cannot be undone any more, as the rules that it was about have changed since");
      }
      // It may work once the disk has room, or the settings file is corrected.
      this.#changes = [...this.#changes, change].sort((a, b) => a.serial - b.serial);
      this.fail(error);
    }
  }
}

export const toast = new Toaster();

/** Runs an action that has no place of its own to show a failure. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast.fail(error);
  }
}
