import assert from "node:assert/strict";
import { ask } from "../support/index.js";
import { residentMiB } from "./processes.js";
import { count, table } from "./report.js";

const CLIENTS = 64;
const WAITING = 200;
const STAGES = 5;

export async function measure(fixtures) {
  const box = fixtures.box();
  const app = await fixtures.startApp(box);
  const waiting = Array.from({ length: WAITING }, (_, n) => ask(box, { tool: "bash", command: `frobnicate ${n}` }));

  const each = Math.ceil(fixtures.size(100_000) / STAGES / CLIENTS);
  const client = async (_, n) => {
    for (let call = 0; call < each; call += 1) {
      const outcome = await ask(box, { tool: "bash", command: `cargo test case_${n}_${call}` }).outcome;
      assert.ok(outcome.approved, JSON.stringify(outcome));
    }
  };
  const rows = [];
  for (let stage = 1; stage <= STAGES; stage += 1) {
    await Promise.all(Array.from({ length: CLIENTS }, client));
    rows.push({ name: `after ${count(stage * each * CLIENTS)} calls`, samples: [residentMiB(app.pid)] });
  }
  for (const call of waiting) call.leave();
  table("MiB", rows);
}
