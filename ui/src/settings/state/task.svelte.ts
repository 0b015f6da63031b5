import { explain } from "./failure";

/** An action whose progress and failure are shown where it was started. */
export class Task {
  busy = $state(false);
  error = $state<string>();

  /** Does nothing while the last run is still going. */
  async run(action: () => Promise<unknown>): Promise<void> {
    if (this.busy) return;
    [this.busy, this.error] = [true, undefined];
    try {
      await action();
    } catch (error) {
      this.error = explain(error);
    } finally {
      this.busy = false;
    }
  }
}
