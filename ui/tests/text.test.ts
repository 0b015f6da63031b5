import { expect, test, vi } from "vitest";
import { ago, count, fromHome, sentence, splitFileName } from "../src/settings/format";
import { pieces, spelt } from "../src/settings/hidden";
import { toLines } from "../src/shared/lines";

test("every character that Unicode calls invisible is spelt out, and no other", () => {
  const invisible = /(?![ \t])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u;
  const all = Array.from({ length: 0xf0000 }, (_, code) => String.fromCodePoint(code));
  expect(all.filter((character) => invisible.test(character) !== pieces(character).length > 1)).toEqual([]);
  expect(spelt("a\u202Eb\n\u{1BCA0}")).toBe("a<U+202E>b↵<U+1BCA0>");
});

test("a path's last name is set apart, so that it is not the part that is cut off", () => {
  expect(splitFileName("write_file src/pages/My Page.tsx")).toEqual(["write_file src/pages", "/My Page.tsx"]);
  expect(splitFileName(`rm a/${"x".repeat(40)}.rs`)).toEqual([`rm a/${"x".repeat(15)}`, `${"x".repeat(25)}.rs`]);
  for (const text of ["cargo test", "ls src/", "rg x src/a --hidden"]) expect(splitFileName(text)).toEqual([text, ""]);
});

test("numbers, times and paths read as a person would write them", () => {
  vi.setSystemTime(10_000_000);
  expect([count(1, "rule"), count(5000, "rule")]).toEqual(["1 rule", "5,000 rules"]);
  expect([ago(9_990_000), ago(2_000_000)]).toEqual(["just now", "2 hr. ago"]);
  expect([sentence("it is read-only"), sentence("why?")]).toEqual(["It is read-only.", "Why?"]);
  expect(["/home/dev/a", "/home/devil"].map((path) => fromHome(path, "/home/dev"))).toEqual(["~/a", "/home/devil"]);
  vi.useRealTimers();
});

test("a long line is drawn as several, and nothing of it is lost", () => {
  const text = `${"x".repeat(9000)}\n\nend\n`;
  const lines = toLines([{ text, kind: "plain", asks: false }]);
  expect(lines.map(({ length }) => length)).toEqual([4000, 4000, 1000, 0, 3]);
});
