// Runs inside the agent's network namespace: `relay.js PORT SOCKET PROGRAM ARGS...`.
// It carries that loopback port to the mock model's socket for as long as the program runs.

import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [port, socket, program, ...args] = process.argv.slice(2);

createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});
