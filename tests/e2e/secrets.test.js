import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { act, AUTO, CONFINED, hooked, mcpClient } from "../support/acting.js";
import { needs, scratch, startKeyring, until, which } from "../support/index.js";

async function withSecret(t, settings = AUTO) {
  const box = scratch(t, { settings });
  const keyring = await startKeyring(box);
  const secret = randomBytes(12).toString("hex");
  assert.equal((await box.sayso(["env", "set", "API_TOKEN"], { input: secret })).status, 0);
  // Reversed, the value shows that it arrived without being in the output.
  box.write("use.sh", 'echo "$API_TOKEN"; echo "$API_TOKEN" >&2; echo "$API_TOKEN" | rev\n');
  return { box, keyring, secret, reversed: [...secret].reverse().join("") };
}

/** Of a process and all below it. */
function commandLines(pid) {
  const children = spawnSync(which("pgrep"), ["-P", String(pid)], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
  const own = spawnSync(which("ps"), ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" }).stdout;
  return [own, ...children.flatMap(commandLines)];
}

test("a secret that is used every way is in no file, argument list or reply", needs.keyring, async (t) => {
  const { box, secret, reversed } = await withSecret(t);
  const seen = [];
  const useEveryWay = async () => {
    const rewritten = await hooked(box, "bash use.sh");
    const { call, client } = await mcpClient(t, box);
    for (const { stdout, stderr } of [
      await box.sayso(["run", "-c", "bash use.sh"]),
      await box.sayso(["run", "--", "bash", "use.sh"]),
      await box.run("bash", ["-c", rewritten.line]),
    ]) {
      assert.deepEqual([stdout, stderr], [`[secret]\n${reversed}\n`, "[secret]\n"]);
    }
    assert.equal((await call("bash", { command: "bash use.sh" })).text, `[secret]\n[secret]\n${reversed}\n`);
    await client.close();
    const running = act(box, "echo ready; cat", { input: null });
    await running.expect(/ready/);
    const unused = await hooked(box, "bash use.sh");
    seen.push(rewritten.reply, unused.reply, ...commandLines(running.pid));
    await running.stop();
    // An agent that has come by the value may spell it out.
    assert.equal((await box.sayso(["run", "--", "echo", secret])).stdout, "[secret]\n");
  };
  for (const settings of [AUTO, CONFINED]) {
    box.writeSettings(settings);
    await useEveryWay();
  }
  const gate = box.terminal(["serve"]);
  await until("the gate", () => box.exists("~/.local/state/sayso/run/gate.sock"));
  await useEveryWay();
  gate.write("\x03");
  seen.push((await gate.done).stdout);
  for (const args of [["log", "--json"], ["env", "list"]]) seen.push((await box.sayso(args)).stdout);

  assert.ok(seen.some((text) => text.includes("use.sh")));
  assert.deepEqual(seen.filter((text) => text.includes(secret)), []);
  const files = fs.readdirSync(box.root, { recursive: true }).map((name) => join(box.root, name));
  const holding = (text) => files.filter((file) => fs.lstatSync(file).isFile() && fs.readFileSync(file).includes(text));
  assert.notDeepEqual(holding("API_TOKEN"), []);
  assert.deepEqual(holding(secret), []);
});

test("masking spans chunks and holds back nothing else", needs.keyring, async (t) => {
  const { box } = await withSecret(t);
  const run = act(box, 'printf "Name? %s" "${API_TOKEN:0:9}"; read -r; printf "%s!" "${API_TOKEN:9}"', { input: null });
  await run.expect(/Name\? /);
  assert.equal(run.stdout, "Name? ");
  run.write("\n");
  assert.equal((await run.done).stdout, "Name? [secret]!");
});

test("a background job lives on, and is still masked", needs.keyring, async (t) => {
  const { box } = await withSecret(t);
  const run = act(box, '(until [ -e go ]; do sleep 0.05; done; echo "late $API_TOKEN") &');
  await run.exited;
  box.write("go", "");
  assert.equal((await run.done).stdout, "late [secret]\n");
});

test("a ticket finds the keyring for an agent that blanks its address", needs.secretService, async (t) => {
  const { box } = await withSecret(t);
  box.write("show.sh", 'echo "$API_TOKEN <$DBUS_SESSION_BUS_ADDRESS>"');
  const { line } = await hooked(box, "bash show.sh");
  const { stdout } = await box.run("bash", ["-c", line], { env: { DBUS_SESSION_BUS_ADDRESS: "" } });
  assert.equal(stdout, "[secret] <>\n");
});

test("another project gets nothing, and its commands are not rewritten", needs.keyring, async (t) => {
  const { box } = await withSecret(t);
  assert.match((await hooked(box, "make")).line, /sayso exec [0-9a-f]{32} -- make 9</);
  box.project = box.addProject("other");
  assert.equal((await act(box, 'echo "${API_TOKEN-unset}"').done).stdout, "unset\n");
  const { decision, line } = await hooked(box, "make");
  assert.deepEqual([decision, line], ["allow", undefined]);
});

test("without the keyring, nothing runs", needs.secretService, async (t) => {
  const { box, keyring } = await withSecret(t);
  await keyring.daemon.stop();
  const { status, stderr } = await box.sayso(["run", "--", "touch", "ran"]);
  assert.match(stderr, /keyring[^]*help:/);
  assert.deepEqual([status, box.exists("ran")], [126, false]);
});

test("a ticket works once, for its command and folder, and not when an agent sends it", async (t) => {
  const box = scratch(t, { settings: CONFINED });
  box.write("sub/x", "");
  const ticket = async () => (await hooked(box, "echo approved")).line;
  const line = await ticket();
  assert.equal((await hooked(box, line)).decision, "deny");
  assert.equal((await box.run("bash", ["-c", line])).stdout, "approved\n");
  for (const [misuse, why] of [
    [line, /used already/],
    [(await ticket()).replace("approved", "other"), /another command/],
    [`cd sub; ${await ticket()}`, /another folder/],
  ]) {
    const { status, stdout, stderr } = await box.run("bash", ["-c", misuse]);
    assert.deepEqual([status, stdout], [126, ""]);
    assert.match(stderr, why);
  }
});

for (const shell of ["bash", "zsh"]) {
  test(`cd and the exit status carry over to the agent's ${shell}`, async (t) => {
    const box = scratch(t, { settings: CONFINED });
    const folder = "it's $(a) folder";
    box.write(`${folder}/x`, "");
    for (const [command, output] of [
      [`cd "it's \\$(a) folder" && ls # a comment`, `x\n0 ${box.path(folder)}\n`],
      ["cd it*; cat <<'E'\n$1\nE\nfalse", `$1\n1 ${box.path(folder)}\n`],
      ["(cd it*); echo $#; exit 4", `0\n4 ${box.project}\n`],
    ]) {
      const { line } = await hooked(box, command);
      const { stdout, stderr } = await box.run(which(shell), ["-c", 'eval "$1"; echo "$? $PWD"', shell, line]);
      assert.deepEqual([stdout, stderr], [output, ""]);
    }
  });
}
