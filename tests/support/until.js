import { setTimeout as pause } from "node:timers/promises";

/** Long enough for a loaded machine. Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.SAYSO_TEST_PATIENCE_MS ?? 60_000);

/**
 * Resolves with the first truthy value that `probe` gives. A probe that throws is tried again.
 * @template T
 * @param {string | (() => string)} what
 * @param {() => T | Promise<T>} probe
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, probe, patience = PATIENCE_MS) {
  const deadline = Date.now() + patience;
  for (;;) {
    let cause;
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) {
      throw new Error(`gave up waiting for ${typeof what === "function" ? what() : what}`, { cause });
    }
    await pause(25);
  }
}
