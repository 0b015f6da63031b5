import { execFileSync, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { SAYSO, which } from "./programs.js";
import { scratch } from "./scratch.js";

export const AUTO = { mode: "auto" };
export const CONFINED = { mode: "auto", sandbox: { enabled: true } };
export const rule = (action, kind, pattern) => ({ action, kind, pattern });
export const onlyLinux = (reason) => ({ skip: process.platform !== "linux" && reason });

/** A loopback HTTP server. `hits` lists the paths that it was asked for. */
export async function webServer(t, respond = (request, response) => response.end("served")) {
  const hits = [];
  const server = http.createServer((request, response) => {
    hits.push(request.url);
    respond(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { hits, port, url: `http://127.0.0.1:${port}`, named: (name) => `http://${name}.localhost:${port}` };
}

/** A command that sleeps for minutes, and the number of processes that are running it. */
export function sleeper() {
  const line = `sleep 300.${randomInt(1e9)}`;
  const count = () => spawnSync(which("pgrep"), ["-fx", line], { encoding: "utf8" }).stdout.split("\n").length - 1;
  return { line, count };
}

/** The official SDK's client, connected to `sayso mcp`. `call` gives `{ text, isError }`. */
export async function mcpClient(t, box, { args = [], env } = {}) {
  const client = new Client({ name: "Test Client", version: "1" });
  const server = { command: SAYSO, args: ["mcp", ...args], cwd: box.project, env: { ...box.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  t.after(() => client.close());
  const call = async (name, args, options) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options);
    return { text: content[0].text, isError };
  };
  return { client, call };
}

/** What Claude Code's hook answers to a shell call, and the line that the agent would then run. */
export async function hooked(box, command, cwd = box.project) {
  const payload = { session_id: "s", cwd, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } };
  const env = { CLAUDE_PROJECT_DIR: box.project };
  const { stdout, stderr } = await box.sayso(["hook", "claude"], { input: JSON.stringify(payload), cwd, env });
  const output = stdout && JSON.parse(stdout).hookSpecificOutput;
  return { reply: stdout + stderr, decision: output?.permissionDecision, line: output?.updatedInput?.command };
}

/** `[program, args]` that run `sayso` with each of `names` leading to this machine. */
export function withHosts(box, names, args) {
  const hosts = box.write(join(box.root, "hosts"), `127.0.0.1 localhost ${names.join(" ")}\n`);
  return [which("bwrap"), ["--dev-bind", "/", "/", "--ro-bind", hosts, "/etc/hosts", SAYSO, ...args]];
}

const NOBODY = 65534;

/** Ways to make a box: for whoever runs the tests and, if that is root, for a user who is not. */
export const USERS = [["this user", scratch]];
if (process.getuid() === 0) USERS.push(["a user who is not root", unprivileged]);

function unprivileged(t, options) {
  const box = scratch(t, { ...options, under: "/var/cache/sayso-tests" });
  // Root's own folders may be closed to that user.
  const sayso = join(box.root, "bin/sayso");
  fs.copyFileSync(SAYSO, sayso, fs.constants.COPYFILE_FICLONE);
  box.start = (args, more) => {
    execFileSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, box.root]);
    return box.spawn(sayso, args, { ...more, uid: NOBODY, gid: NOBODY });
  };
  return box;
}

/** Starts `script` from a file, so that the gate sees nothing in it and only the sandbox can stop it. */
export function act(box, script, options) {
  const file = box.write(join(options?.cwd ?? box.project, "act.sh"), `set -e\n${script}\n`);
  return box.start(["run", "--", "bash", file], options);
}
