// Drives pi over its RPC mode, and stands in for the person: it agrees to a prompt that holds the word "wanted".

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, ...args] = process.argv.slice(2);
const pi = spawn(program, [...args, "--mode", "rpc"], { stdio: ["pipe", "pipe", "inherit"] });
const send = (message) => pi.stdin.write(`${JSON.stringify(message)}\n`);

send({ type: "prompt", message: "go" });
for await (const line of createInterface({ input: pi.stdout })) {
  const { type, id, method, message } = JSON.parse(line);
  if (method === "confirm") send({ type: "extension_ui_response", id, confirmed: message.includes("wanted") });
  if (type === "agent_end") pi.stdin.end();
}
