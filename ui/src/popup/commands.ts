import type { Always } from "../generated/Always";
import type { Answer } from "../generated/Answer";
import type { PopupSetup } from "../generated/PopupSetup";
import type { PopupUpdate } from "../generated/PopupUpdate";
import type { Preview } from "../generated/Preview";
import type { Queued } from "../generated/Queued";
import { call, channel } from "../shared/backend";

export function attach(onUpdate: (update: PopupUpdate) => void): Promise<PopupSetup> {
  return call("popup_attach", { updates: channel(onUpdate) });
}

/**
 * Sizes the window to content whose height over its width is `shape`, and shows it.
 * Resolves with the tallest shape that the screen holds, if that is known.
 */
export function fit(id: number, shape: number): Promise<number | null> {
  return call("popup_fit", { id, shape });
}

export function painted(id: number): Promise<void> {
  return call("popup_painted", { id });
}

export function note(id: number, note: string | undefined): Promise<void> {
  return call("popup_note", { id, note });
}

export function answer(id: number, answer: Answer): Promise<void> {
  return call("popup_answer", { id, answer });
}

export function preview(id: number, always: Always, onProgress: (soFar: Preview) => void): Promise<Preview> {
  return call("popup_preview", { id, always, progress: channel(onProgress) });
}

export function queue(): Promise<Queued[]> {
  return call("popup_queue");
}

export function pick(id: number): Promise<void> {
  return call("popup_pick", { id });
}
