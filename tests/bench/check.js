import assert from "node:assert/strict";
import { SAYSO } from "../support/index.js";
import { rules, USUAL_LINE } from "./fixtures.js";
import { race } from "./processes.js";
import { count, table } from "./report.js";

export async function measure(fixtures) {
  const box = fixtures.box();
  const usual = { lines: fixtures.size(1000), ruleCount: 100, repeats: 1 };
  const entry = (name, { lines, ruleCount, repeats }, row) => {
    const config = box.write(`~/rules-${ruleCount}.json`, JSON.stringify({ version: 1, rules: rules(ruleCount) }));
    // No two lines are alike, so that no cache could answer.
    const command = (line) =>
      Array.from({ length: repeats }, (_, part) => USUAL_LINE.replace("--workspace", `case${line}_${part}`)).join(" && ");
    const request = (_, line) => `${JSON.stringify({ tool: "bash", cwd: box.project, command: command(line) })}\n`;
    const check = ({ stdout }) => {
      const verdicts = stdout.trimEnd().split("\n").map((line) => JSON.parse(line).verdict);
      assert.deepEqual(verdicts, Array(lines).fill("allow"));
    };
    const input = Array.from({ length: lines }, request).join("");
    return { name, box, command: [SAYSO, "check", "--json", "--config", config], input, check, ...row };
  };

  const first = entry(`${count(usual.lines)} lines of 3 commands, 100 rules`, usual, { short: "the first" });
  const target = { against: first, atMost: 12 };
  const entries = [
    first,
    entry("ten times the line length", { ...usual, repeats: 10 }, target),
    entry("ten times the rules", { ...usual, ruleCount: 1000 }, target),
    entry("ten times the lines", { ...usual, lines: usual.lines * 10 }, target),
  ];
  table("ms", await race(entries));
}
