import assert from "node:assert/strict";

import { needs, scratch } from "../../support/index.js";

/** Options for a test that runs a real agent. */
export const REAL = { ...needs.agents, timeout: 240_000 };
/** The same, for one that also answers popups. */
export const WITH_APP = { ...REAL, ...needs.windows };

export const rule = (action, pattern, more) => ({ action, kind: "command", pattern, ...more });

/** A popup that no test expects ends as a Skip, well before the test would time out. */
export const configure = (box, settings) => box.writeSettings({ ask_timeout_seconds: 45, ...settings });

/** A scratch home where `agent` is set up for the mock model, and connected. */
export async function connected(t, agent, settings) {
  const box = scratch(t);
  configure(box, settings);
  agent.prepare(box);
  await succeed(box, ["connect", agent.id, ...(agent.connect ?? [])]);
  return box;
}

/** Resolves to what `sayso` printed. */
export async function succeed(box, args, options) {
  const { status, stdout, stderr } = await box.sayso(args, options);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

/** Makes a call that must raise a popup, and resolves to the popup's text and the model's result. */
export async function answered(app, call, answer) {
  const [result, shown] = await Promise.all([
    call,
    app.popup().then(async (popup) => {
      const text = await popup.text();
      await answer(popup);
      return text;
    }),
  ]);
  return { result, shown };
}
