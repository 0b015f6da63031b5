// Control, zero-width and direction characters could hide or reorder what a person reads.

const HIDDEN = /((?![ \t])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

function name(character: string): string {
  const code = character.codePointAt(0)?.toString(16).toUpperCase() ?? "";
  return character === "\n" ? "↵" : `<U+${code.padStart(4, "0")}>`;
}

/** `text` in pieces, of which every second is the name of a hidden character. */
export function pieces(text: string): string[] {
  return text.split(HIDDEN).map((piece, index) => (index % 2 === 1 ? name(piece) : piece));
}

export function spelt(text: string): string {
  return pieces(text).join("");
}
