import type { Flaw } from "../../generated/Flaw";
import { BackendError } from "../../shared/backend";
import { sentence } from "../format";

const sentences = (...words: (string | null)[]): string => words.flatMap((text) => (text ? [sentence(text)] : [])).join(" ");

/** What went wrong and what to do about it, as sentences. */
export function explain(error: unknown): string {
  return error instanceof BackendError ? sentences(error.message, error.help) : sentences(String(error));
}

export function explainFlaw(flaw: Flaw | undefined): string | undefined {
  return flaw && sentences(flaw.problem, flaw.help);
}
