// Control, zero-width and direction characters could hide or reorder what a person reads.

import { HIDDEN } from "../generated/hiddenCharacters";

/** On one line, a newline is hidden too. */
const SPELT_OUT = new RegExp(`(\\n|${HIDDEN.source})`, "u");

function name(character: string): string {
  const code = character.codePointAt(0)?.toString(16).toUpperCase() ?? "";
  return character === "\n" ? "↵" : `<U+${code.padStart(4, "0")}>`;
}

/** `text` in pieces, of which every second is the name of a hidden character. */
export function pieces(text: string): string[] {
  return text.split(SPELT_OUT).map((piece, index) => (index % 2 === 1 ? name(piece) : piece));
}

export function spelt(text: string): string {
  return pieces(text).join("");
}
