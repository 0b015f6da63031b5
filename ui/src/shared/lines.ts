import type { Segment } from "../generated/Segment";

export interface Line {
  segments: Segment[];
  length: number;
}

/** A longer line is drawn as several, since laying out megabytes as one would freeze the window. */
const MAX_LENGTH = 4000;
const PIECES = new RegExp(`\\n|[^\\n]{1,${MAX_LENGTH}}`, "gu");

export function toLines(segments: Segment[]): Line[] {
  let line: Line = { segments: [], length: 0 };
  const lines = [line];
  for (const segment of segments) {
    for (const text of segment.text.match(PIECES) ?? []) {
      if (text === "\n" || line.length >= MAX_LENGTH) lines.push((line = { segments: [], length: 0 }));
      if (text === "\n") continue;
      line.segments.push({ ...segment, text });
      line.length += text.length;
    }
  }
  if (line.length === 0 && lines.length > 1) lines.pop();
  return lines;
}

/** About how tall a line of code is once it has wrapped, in pixels. */
export function wrappedHeight(length: number): number {
  return 20 * Math.max(1, Math.ceil(length / 62));
}
