// Prompts opencode 1 through its server, as its terminal interface does, and answers nothing.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const server = spawn(process.argv[2], ["serve", "--port", "4096"], { stdio: ["ignore", "pipe", "inherit"] });
for await (const line of createInterface(server.stdout)) if (line.includes("listening")) break;

async function post(path, body) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return (await fetch(`http://127.0.0.1:4096${path}`, request)).json();
}

const { id } = await post("/session", {});
await post(`/session/${id}/message`, { parts: [{ type: "text", text: "go" }] });
server.kill();
