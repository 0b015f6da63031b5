// Numbers, times and paths as a person would write them.

const NUMBER = new Intl.NumberFormat("en");
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });
const CLOCK = new Intl.DateTimeFormat("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const FULL = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export const number = (value: number): string => NUMBER.format(value);
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function megabytes(size: number): string {
  const round = (value: number): string => number(value < 10 ? Math.round(value * 10) / 10 : Math.round(value));
  return size >= 1000 ? `${round(size / 1000)} GB` : `${round(size)} MB`;
}

// A `time` is in milliseconds since 1970.
export const clock = (time: number): string => CLOCK.format(time);
export const day = (time: number): string => DAY.format(time);
export const moment = (time: number): string => FULL.format(time);

export function ago(time: number): string {
  const passed = Date.now() - time;
  const unit = UNITS.find(([, length]) => passed >= length);
  return unit ? RELATIVE.format(-Math.floor(passed / unit[1]), unit[0]) : "just now";
}

/** The backend's lowercase line as a sentence. */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

export function folderName(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}

export function fromHome(path: string, home: string): string {
  return path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

const FILE_NAME = /\/(?!.*\s[-&|>;])[^/\n]{1,100}$/u;
/** Of a name, few enough characters to leave room for the start of the line. */
const MAX_KEPT = 28;

/** `text` before and from the last name of the path that it ends in. The second is empty if it ends in none. */
export function splitFileName(text: string): [string, string] {
  const name = [...(FILE_NAME.exec(text.slice(-200))?.[0] ?? "")].slice(-MAX_KEPT).join("");
  return [text.slice(0, text.length - name.length), name];
}
