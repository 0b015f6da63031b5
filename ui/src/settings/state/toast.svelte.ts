import { explain } from "./failure";

interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => Promise<unknown>;
  /** Comes back once this one is undone, so that a run of changes can be undone in turn. */
  earlier?: Toast;
}

/** The one message at the foot of the window. */
class Toaster {
  shown = $state.raw<Toast>();

  say(text: string, undo?: () => Promise<unknown>): void {
    this.shown = { text, undo, earlier: this.shown?.undo && this.shown };
  }

  dismiss(): void {
    this.shown = undefined;
  }

  undo(): void {
    const { undo, earlier } = this.shown ?? {};
    if (!undo) return;
    this.shown = earlier;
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
