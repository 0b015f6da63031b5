// The only module that talks to the backend.

import { Channel, invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";

export class BackendError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** The remedy. */
    readonly help: string | null = null,
  ) {
    super(message);
  }
}

/** Runs one of this window's commands. Rejects with a `BackendError`. */
export async function call<T = void>(command: string, args?: Record<string, unknown>): Promise<T> {
  try {
    return await invoke<T>(command, args);
  } catch (error) {
    // Tauri's own refusals are plain strings.
    const { code = "failed", message = String(error), help } = error as Partial<BackendError>;
    throw new BackendError(code, message, help);
  }
}

/** Listens for an event until the returned function is called. */
export function on<T = void>(event: string, handler: (payload: T) => void): () => void {
  const listening = listen<T>(event, ({ payload }) => handler(payload));
  return () => void listening.then((stop) => stop());
}

/** An argument through which a command sends messages, in order, to this window alone. */
export function channel<T>(handler: (message: T) => void): Channel<T> {
  return new Channel<T>(handler);
}
