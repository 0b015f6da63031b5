// One run of a real agent, with loopback only, that does what the test tells its model to do.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

import { startModel } from "./model.js";

const PORT = 8099;
export const MODEL_URL = `http://127.0.0.1:${PORT}`;

const RELAY = fileURLToPath(new URL("relay.js", import.meta.url));
const OFFLINE = [
  process.getuid() === 0 ? "-n" : "-rn",
  ...["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"],
];

export async function startSession(agent, { env, project }, args = []) {
  const folder = mkdtempSync(join(tmpdir(), "model-"));
  const socket = join(folder, "socket");
  const model = await startModel(socket);
  const child = spawn("unshare", [...OFFLINE, process.execPath, RELAY, PORT, socket, ...agent.command, ...args], {
    cwd: project,
    env: { ...env, ...agent.env, PWD: project },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const exited = once(child, "exit");
  const endedEarly = async () => {
    await exited;
    throw new Error(`${agent.name} ended while a call was open:\n${output}`);
  };
  const call = (step) => Promise.race([model.call(step), endedEarly()]);

  return {
    call,
    shell: (command) => call(agent.shell(command)),
    received: model.received,
    output: () => output,
    /** Lets the agent finish its turn and save its transcript. */
    async finish() {
      model.finish();
      await exited;
    },
    stop() {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      model.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
