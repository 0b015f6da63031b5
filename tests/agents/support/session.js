// One run of a real agent, with loopback only, that does what the test tells its model to do.

import { mkdtempSync } from "node:fs";
import { join } from "node:path";

import { loopbackOnly } from "../../support/index.js";
import { startModel } from "./model.js";

const PORT = 8099;
export const MODEL_URL = `http://127.0.0.1:${PORT}`;

const RELAY = join(import.meta.dirname, "relay.js");

/** The mock model, and the command and variables that run `words` against it. */
export async function prepareRun(t, box, agent, words) {
  const socket = join(mkdtempSync(join(box.root, "m")), "s");
  const model = await startModel(socket);
  t.after(() => model.close());
  const command = loopbackOnly(process.execPath, [RELAY, String(PORT), socket, ...words]);
  return { model, command, env: { ...agent.env, PWD: box.project, TMPDIR: mkdtempSync(join(box.root, "t")) } };
}

/** Starts `agent` in the box's project. `args` follow its usual ones. */
export async function startSession(t, box, agent, args = agent.args ?? []) {
  const { model, command, env } = await prepareRun(t, box, agent, [...agent.command, ...args]);
  const child = box.spawn(...command, { env });
  const endedEarly = async () => {
    await child.exited;
    throw new Error(`${agent.name} ended while a call was open:\n${child.stdout}\n${child.stderr}`);
  };
  const call = (step) => Promise.race([model.call(step), endedEarly()]);

  return {
    call,
    shell: (command) => call(agent.shell(command)),
    received: model.received,
    /** Lets the agent finish its turn and save its transcript. Resolves to all that it printed. */
    async finish() {
      model.finish();
      await child.exited;
      return child.stdout + child.stderr;
    },
  };
}
