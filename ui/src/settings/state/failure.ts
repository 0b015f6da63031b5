import { BackendError } from "../../shared/backend";
import { sentence } from "../format";

/** What went wrong and what to do about it, as sentences. */
export function explain(error: unknown): string {
  const words = error instanceof BackendError ? [error.message, error.help] : [String(error)];
  return words.flatMap((text) => (text ? [sentence(text)] : [])).join(" ");
}
