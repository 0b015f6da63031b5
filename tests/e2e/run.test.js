import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { act, AUTO, CONFINED, rule, sleeper } from "../support/acting.js";
import { needs, SAYSO, scratch, startKeyring, until } from "../support/index.js";

test("a command that is not approved does not run, and gives 126", async (t) => {
  const box = scratch(t, { settings: { rules: [{ ...rule("deny", "command", "touch denied"), reason: "Use make" }] } });
  const denied = await box.sayso(["run", "--", "touch", "denied"]);
  assert.match(denied.stderr, /Use make/);
  const unasked = await box.sayso(["run", "--unattended", "-c", "touch unasked"]);
  assert.match(unasked.stderr, /nobody can be asked/);
  assert.deepEqual([denied.status, denied.stdout, unasked.status], [126, "", 126]);
  assert.deepEqual(fs.readdirSync(box.project), [".git"]);
});

test("with nothing to mask or confine, sayso becomes the command", async (t) => {
  const run = scratch(t, { settings: AUTO }).start(["run", "-c", "echo $$"]);
  assert.equal((await run.done).stdout, `${run.pid}\n`);
});

async function masking(t) {
  const box = scratch(t, { settings: AUTO });
  await startKeyring(box);
  assert.equal((await box.sayso(["env", "set", "TOKEN"], { input: "a-value-to-mask" })).status, 0);
  return box;
}

const WAYS = [
  ["plain", {}, (t) => scratch(t, { settings: AUTO })],
  ["masked", needs.keyring, masking],
  ["confined", {}, (t) => scratch(t, { settings: CONFINED })],
];

for (const [way, options, make] of WAYS) {
  describe(`a ${way} command`, options, () => {
    test("has its own streams and exit status", async (t) => {
      const box = await make(t);
      const result = await box.sayso(["run", "-c", "cat; echo err >&2; exit 7"], { input: "in\0put" });
      assert.deepEqual(result, { status: 7, signal: null, stdout: "in\0put", stderr: "err\n" });
      const missing = await box.sayso(["run", "--", "no-such-program"]);
      assert.deepEqual([missing.status, missing.stderr], [127, "sayso: no-such-program: command not found\n"]);
    });

    test("keeps the order of joined streams, loses no output, and stops when its reader does", async (t) => {
      const box = await make(t);
      const piped = async (line, reader) => (await box.run("bash", ["-c", `"$0" run -c "$1" 2>&1 | ${reader}`, SAYSO, line])).stdout;
      assert.equal(await piped("for n in 1 2 3; do echo $n; echo e$n >&2; done", "xargs"), "1 e1 2 e2 3 e3\n");
      assert.equal(Number(await piped("seq -f %.0f 500000", "wc -l")), 500000);
      assert.equal(await piped("yes", "head -1"), "y\n");
    });

    test("gets exactly the words that were judged", async (t) => {
      const words = ["a b", "$HOME", "{x,y}", "*", "~", "; touch x", "", "it's", "-c"];
      const { stdout } = await (await make(t)).sayso(["run", "--", "printf", "%s\\n", ...words]);
      assert.equal(stdout, `${words.join("\n")}\n`);
    });

    test("means the same whatever the environment says", async (t) => {
      const box = await make(t);
      const startUp = box.write("~/.bashrc", "echo start-up file\n");
      box.write("~/elsewhere/sub/x", "");
      box.write("sub/x", "");
      const env = {
        BASH_ENV: startUp,
        SSH_CLIENT: "x",
        "BASH_FUNC_pwd%%": "() { echo imported; }",
        SHELLOPTS: "xtrace",
        CDPATH: box.path("~/elsewhere"),
      };
      const { stdout, stderr } = await box.sayso(["run", "-c", "cd sub; pwd"], { env });
      assert.deepEqual([stdout, stderr], [`${box.path("sub")}\n`, ""]);
    });

    test("gets signals, and ends as the command ends", async (t) => {
      const box = await make(t);
      for (const signal of ["TERM", "INT", "HUP", "USR1"]) {
        const run = act(box, `trap 'echo got ${signal}; exit 5' ${signal}; echo ready; while :; do sleep 0.05 || :; done`);
        await run.expect(/ready/);
        run.kill(`SIG${signal}`);
        const { status, stdout } = await run.done;
        assert.deepEqual([status, stdout], [5, `ready\ngot ${signal}\n`]);
      }
      assert.equal((await act(box, "kill -TERM $$").done).signal, "SIGTERM");
      assert.equal((await act(box, "exit 143").done).status, 143);
    });

    test("can read from a terminal, and Ctrl-C ends it", needs.terminal, async (t) => {
      const run = (await make(t)).terminal(["run", "-c", 'echo ready; read -r x; echo "got $x"; sleep 300']);
      await run.expect(/ready/);
      run.write("typed\n");
      await run.expect(/got typed/);
      run.write("\x03");
      assert.equal((await run.done).status, 130);
    });

    if (way === "plain") return;

    for (const signal of ["SIGTERM", "SIGKILL"]) {
      test(`leaves no child after ${signal}`, async (t) => {
        const { line, count } = sleeper();
        const daemon = process.platform === "linux" ? `setsid ${line}` : line;
        const run = act(await make(t), `(trap '' TERM; ${line}) & (${daemon} &); ${line}`);
        await until("three children", () => count() === 3);
        run.kill(signal);
        assert.equal((await run.done).signal, signal);
        await until("no children", () => count() === 0);
      });
    }
  });
}
