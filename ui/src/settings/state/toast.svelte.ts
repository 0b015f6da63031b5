import { explain } from "./failure";

interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => Promise<unknown>;
}

/** The one message at the foot of the window. */
class Toaster {
  shown = $state.raw<Toast>();

  say(text: string, undo?: () => Promise<unknown>): void {
    this.shown = { text, undo };
  }

  dismiss(): void {
    this.shown = undefined;
  }

  undo(): void {
    const undo = this.shown?.undo;
    if (!undo) return;
    this.dismiss();
    void attempt(undo);
  }
}

export const toast = new Toaster();

/** Runs an action that has no place of its own to show a failure. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast.shown = { text: explain(error), failed: true };
  }
}
