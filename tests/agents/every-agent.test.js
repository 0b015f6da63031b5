// What holds on every agent, with the real agent, app, popup, keyring and sandbox.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { needs, startApp, startKeyring } from "../support/index.js";
import { AGENTS } from "./support/agents.js";
import { answered, configure, connected, REAL, rule, succeed } from "./support/connected.js";
import { startSession } from "./support/session.js";

const SECRET = "wq7-the-value-of-the-token-9zk";

const RULES = [
  rule("allow", "touch"),
  rule("allow", "mkdir"),
  rule("allow", "sh step.sh"),
  rule("deny", "ln", { reason: "links confuse the bundler" }),
];

function filesHolding(folder, text) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return paths.filter((path) => existsSync(path) && readFileSync(path).includes(text));
}

for (const agent of AGENTS) {
  test(agent.name, REAL, async (t) => {
    const box = await connected(t, agent, { rules: RULES });
    await startKeyring(box);
    const app = needs.windows.skip ? undefined : await startApp(box);
    const session = await startSession(t, box, agent);

    await t.test("an allowed command runs", async () => {
      const result = await session.shell("touch allowed");
      assert.ok(box.exists("allowed"), result);
    });

    await t.test("a denied command does not, and the model gets the reason", async () => {
      assert.match(await session.shell("ln allowed denied"), /links confuse the bundler/);
      assert.ok(!box.exists("denied"));
    });

    await t.test("Allow in the popup runs it, and the repeat is not asked", needs.windows, async () => {
      const line = "echo ran >> approved";
      const { shown } = await answered(app, session.shell(line), (popup) => popup.allow());
      assert.match(shown, new RegExp(agent.name.split(" ")[0]));
      await session.shell(line);
      assert.equal(box.read("approved"), "ran\nran\n");
    });

    await t.test("Skip stops it, and the model gets the note", needs.windows, async () => {
      const skip = (popup) => popup.skip("use the staging copy");
      const { result } = await answered(app, session.shell("cp allowed skipped"), skip);
      assert.match(result, /skipped.*use the staging copy/);
      assert.ok(!box.exists("skipped"));
    });

    await t.test("an edit shows in the popup, and one answer is enough", needs.windows, async () => {
      const edit = session.call(agent.create(box.path("new.txt"), "a fresh line"));
      const { shown, result } = await answered(app, edit, (popup) => popup.allow());
      assert.match(shown, /a fresh line/);
      assert.ok(box.exists("new.txt"), result);
    });

    await t.test("an MCP call shows in the popup, and one answer is enough", needs.windows, async () => {
      for (const step of agent.note.slice(0, -1)) await session.call(step);
      const save = session.call({ args: {}, ...agent.note.at(-1) });
      const { shown, result } = await answered(app, save, (popup) => popup.allow());
      assert.match(shown, /notes/);
      assert.match(result, /the note is saved/);
    });

    await t.test("what a command destroys is undone, and the person's later change is not taken for the call's", async () => {
      box.write("step.sh", `rm draft.txt; exit ${agent.hidesFailures ? 0 : 3}`);
      box.write("draft.txt", "an afternoon's work");
      box.write("notes.txt", "first");
      await session.shell("sh step.sh");
      assert.ok(!box.exists("draft.txt"));
      box.write("notes.txt", "second");
      const said = await succeed(box, ["undo", "--yes"]);
      assert.deepEqual([box.read("draft.txt"), box.read("notes.txt")], ["an afternoon's work", "second"], said);
    });

    await t.test("a project env var arrives, masked", async () => {
      await succeed(box, ["env", "set", "API_TOKEN"], { input: SECRET });
      box.write("step.sh", 'echo "token $API_TOKEN has ${#API_TOKEN} letters"');
      assert.match(await session.shell("sh step.sh"), new RegExp(`token .+ has ${SECRET.length} letters`));
    });

    await t.test("the agent's own Deny, added after connecting, holds against the rewrite", { skip: !agent.forbid && "it has no rules" }, async () => {
      agent.forbid(box);
      assert.match(await session.shell("mkdir forbidden"), /Sayso refused/);
      assert.ok(!box.exists("forbidden"));
    });

    await t.test("the sandbox holds", async () => {
      box.write("step.sh", 'touch "$HOME/$1"; touch "$1"');
      await session.shell("sh step.sh unconfined");
      configure(box, { rules: RULES, sandbox: { enabled: true } });
      const result = await session.shell("sh step.sh confined");
      const made = ["~/unconfined", "~/confined", "confined"].map((name) => box.exists(name));
      assert.deepEqual(made, [true, false, true], result);
      configure(box, { rules: RULES });
    });

    await t.test("killing the app while it waits runs nothing", needs.windows, async () => {
      const { result } = await answered(app, session.shell("cp allowed orphaned"), () => app.kill("SIGKILL"));
      assert.match(result, /Sayso could not/);
      assert.ok(!box.exists("orphaned"));
    });

    await t.test("the env var's value is in no transcript", async () => {
      const printed = await session.finish();
      assert.ok(![printed, ...session.received].some((text) => text.includes(SECRET)));
      assert.deepEqual(filesHolding(box.home, SECRET), []);
      assert.notDeepEqual(filesHolding(box.home, `has ${SECRET.length} letters`), []);
    });

    await t.test("doctor has seen its calls", async () => {
      const [status] = JSON.parse(await succeed(box, ["doctor", agent.id, "--json"])).agents;
      assert.equal(status.health, "live");
      assert.ok(status.last_call);
    });
  });
}
