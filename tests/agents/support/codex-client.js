// Prompts Codex in its Plan mode through its app server, since `codex exec` has no such mode.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, ...args] = process.argv.slice(2);
const server = spawn(program, [...args, "app-server"], { stdio: ["pipe", "pipe", "inherit"] });
const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);

const client = { clientInfo: { name: "test", version: "1" }, capabilities: { experimentalApi: true } };
send({ id: 1, method: "initialize", params: client });
send({ method: "initialized" });
send({ id: 2, method: "thread/start", params: { sandbox: "danger-full-access", approvalPolicy: "never" } });

for await (const line of createInterface(server.stdout)) {
  const { id, result, error } = JSON.parse(line);
  if (error) throw new Error(error.message);
  if (id === 2) {
    const collaborationMode = { mode: "plan", settings: { model: result.model } };
    const input = [{ type: "text", text: "go" }];
    send({ id: 3, method: "turn/start", params: { threadId: result.thread.id, input, collaborationMode } });
  }
}
