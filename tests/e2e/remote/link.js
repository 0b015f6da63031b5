// A far machine is a second scratch home, at the other end of `relay.js`.

import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { scratch, until } from "../../support/index.js";

export const RELAY = join(import.meta.dirname, "relay.js");

/** What a test can do to the link that runs through the relay of `folder`. */
export function cable(folder) {
  const signal = (name) => process.kill(Number(fs.readFileSync(join(folder, "relay.pid"), "utf8")), name);
  const unplug = () => fs.writeFileSync(join(folder, "unplugged"), "");
  return {
    cut: () => (unplug(), signal("SIGKILL")),
    freeze: () => (unplug(), signal("SIGSTOP")),
    restore: () => fs.rmSync(join(folder, "unplugged")),
    /** All that the desktop has sent. */
    sent: () => fs.readFileSync(join(folder, "sent"), "utf8"),
  };
}

export async function remotes(desk) {
  return JSON.parse((await desk.sayso(["remote", "list", "--json"])).stdout);
}

export function reaches(desk, name, state) {
  return until(`${name} to be ${state}`, async () => (await remotes(desk)).find((it) => it.name === name && it.state === state));
}

/** Makes a machine, and adds it to `desk`. It ends with the link, so `desk` must be closed first. */
export async function addMachine(t, desk, name, options) {
  const far = scratch(t, options);
  fs.writeFileSync(join(far.root, "env.json"), JSON.stringify(far.env));
  const { status, stderr } = await desk.sayso(["remote", "add", name, "--", process.execPath, RELAY, far.root]);
  assert.equal(status, 0, stderr);
  return Object.assign(far, cable(far.root), { line: (line) => far.start(["run", "-c", line]) });
}
