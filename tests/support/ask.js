import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { ROOT } from "./programs.js";

export const [, VERSION] = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m);

/**
 * Puts any request to the box's running gate, as a caller does, and runs nothing.
 * `outcome` resolves with the gate's last reply, and `leave` hangs up.
 */
export function ask(box, request) {
  const socket = connect(box.path("~/.local/state/sayso/run/gate.sock"));
  const message = { ask: { request: { cwd: box.project, agent: "Claude Code", ...request }, patience_ms: null } };
  socket.write(`sayso/${VERSION} ${JSON.stringify(message)}\n`);
  let replies = "";
  socket.setEncoding("utf8").on("data", (text) => (replies += text));
  const outcome = once(socket, "close").then(() => JSON.parse(replies.match(/ (\{.*)\n$/)?.[1] ?? "{}").outcome);
  return { outcome, leave: () => socket.destroy() };
}
