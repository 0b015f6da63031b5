import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needs, SAYSO, scratch, until, which } from "../support/index.js";

/** A copy of `sayso` with a shell script in the app's place. */
function install(box, script) {
  const sayso = join(box.root, "bin/sayso");
  fs.copyFileSync(SAYSO, sayso);
  fs.writeFileSync(`${sayso}-app`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return sayso;
}

test("an Ask starts the app, detached and without the agent's keys or streams", async (t) => {
  const box = scratch(t, { settings: { unattended: "allow" } });
  const sayso = install(box, 'echo noise; { echo "$@"; ps -o pgid= -p $$; env; } > ~/started');
  const env = { DISPLAY: ":987", MODEL_API_KEY: "agents-own", WEBKIT_INSPECTOR_SERVER: "on" };
  assert.equal((await box.run(sayso, ["run", "-c", "true"], { env })).status, 0);
  assert.equal((await box.run(sayso, ["run", "--unattended", "-c", "touch a"], { env })).status, 0);
  assert.ok(!box.exists("~/started"), "only a call that must be put to the person starts it");

  const run = box.spawn(sayso, ["run", "-c", "touch b"], { env });
  const { status, stdout, stderr } = await run.done;
  assert.deepEqual([status, stdout, box.exists("b")], [126, "", false]);
  assert.match(stderr, /the app did not start/);
  const [args, group, ...inherited] = box.read("~/started").split("\n");
  assert.equal(args, "--background");
  assert.notEqual(Number(group), run.pid);
  assert.ok(inherited.includes("DISPLAY=:987"));
  assert.doesNotMatch(inherited.join("\n"), /MODEL_API_KEY|WEBKIT_INSPECTOR/);
});

test("the call goes to the gate once one listens", needs.terminal, async (t) => {
  const box = scratch(t);
  const sayso = install(box, "touch ~/started; while [ -e ~/started ]; do sleep 0.1; done");
  const run = box.spawn(sayso, ["run", "-c", "touch made"], { env: { DISPLAY: ":987" } });
  await until("the app to start", () => box.exists("~/started"));
  const terminal = box.terminal(["serve"]);
  await terminal.expect(/Allow\?/);
  terminal.write("y\n");
  assert.equal((await run.done).status, 0);
  assert.ok(box.exists("made"));
});

test("with no display the call is unattended", async (t) => {
  const box = scratch(t);
  const sayso = install(box, "touch ~/started");
  const { status, stderr } = await box.run(sayso, ["run", "-c", "touch made"], { env: { SSH_CONNECTION: "x" } });
  assert.deepEqual([status, box.exists("~/started")], [126, false]);
  assert.match(stderr, /nobody can be asked/);
});

/** A long home folder would move the socket out of it. */
const SHORT = "/var/tmp";
const asRoot = { skip: needs.namespaces.skip || (process.getuid() !== 0 && "only root can act as another user") };

/** Runs a script on the socket as `nobody`, past the permissions that would stop it first. */
function asAnotherUser(box, socket, script) {
  const user = ["--reuid=65534", "--regid=65534", "--clear-groups"];
  const access = ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"];
  return box.spawn(which("setpriv"), [...user, ...access, process.execPath, "-e", script, socket]);
}

async function startGate(box) {
  const terminal = box.terminal(["serve"]);
  await terminal.expect(/Sayso is listening/);
  return { terminal, socket: box.path("~/.local/state/sayso/run/gate.sock") };
}

test("another user gets no answer from the gate", asRoot, async (t) => {
  const box = scratch(t, { under: SHORT });
  const { socket } = await startGate(box);
  const script = `const gate = net.connect(process.argv[1], () => { console.log("connected"); gate.write("\\n"); });
    gate.on("error", () => {}).pipe(process.stdout)`;
  assert.match((await box.run(process.execPath, ["-e", script, socket])).stdout, /refused/);
  assert.equal((await asAnotherUser(box, socket, script).done).stdout, "connected\n");
});

test("a socket that another user listens on is not asked", asRoot, async (t) => {
  const box = scratch(t, { settings: { mode: "auto" }, under: SHORT });
  const { terminal, socket } = await startGate(box);
  terminal.write("\x03");
  await terminal.exited;
  const script = `net.createServer((caller) => caller.pipe(process.stdout)).listen(process.argv[1], () => console.log("up"))`;
  const other = asAnotherUser(box, socket, script);
  await other.expect(/up/);
  const { status, stderr } = await box.sayso(["run", "-c", "touch made"]);
  assert.deepEqual([status, other.stdout], [126, "up\n"]);
  assert.match(stderr, /belongs to another user/);
});
