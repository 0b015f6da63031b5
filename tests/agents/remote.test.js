// A real agent behind a real sshd, under another user and in another network namespace, asks in the real popup.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { reaches } from "../e2e/remote/link.js";
import { scratch, startApp } from "../support/index.js";
import { claude } from "./support/agents.js";
import { answered, connected, REAL, rule, succeed } from "./support/connected.js";
import { startSession } from "./support/session.js";
import { needsSshd, startSshd } from "./support/sshd.js";

test("Claude Code on another machine", { ...REAL, ...needsSshd }, async (t) => {
  const desk = scratch(t, { settings: { rules: [rule("deny", "ln *", { reason: "links confuse the bundler" })] } });
  const far = await connected(t, claude);
  const machine = await startSshd(desk, far, "build");
  const app = await startApp(desk);
  const add = ["remote", "add", "build"];

  await t.test("an unknown host key, then a login that wants a password, each get their remedy", async () => {
    assert.match((await desk.sayso(add)).stderr, /host key of build is not known\nhelp: run `ssh build` once/);
    machine.trustHostKey();
    assert.match((await desk.sayso(add)).stderr, /build wants a password.*\nhelp: .*ssh-copy-id/);
    machine.installKey();
    assert.match(await succeed(desk, add), /^Linked build/);
  });

  const session = await startSession(t, far, { ...claude, command: [...machine.asUser, ...claude.command] });

  await t.test("it is allowed, skipped and taught a rule", async () => {
    const { shown } = await answered(app, session.shell("touch allowed"), (popup) => popup.allow());
    assert.match(shown, /On build\s+Claude Code wants to run a command/);
    assert.equal(fs.statSync(far.path("allowed")).uid, machine.uid);

    const { result } = await answered(app, session.shell("touch skipped"), (popup) => popup.skip("Use the Makefile"));
    assert.match(result, /Use the Makefile/);

    await answered(app, session.shell("mkdir taught"), (popup) => popup.always({ pattern: "mkdir *" }));
    await session.shell("mkdir unasked");
    assert.deepEqual(desk.readSettings().rules[0], rule("allow", "mkdir *", { project: `build:${far.project}` }));
  });

  for (const fault of ["cut", "freeze"]) {
    await t.test(`${fault}: the waiting call is refused, the Deny rule holds, and the link comes back`, async () => {
      const { result } = await answered(app, session.shell(`touch during-${fault}`), (popup) => (machine[fault](), popup.gone()));
      assert.match(result, /link to the person's desktop was cut/);
      assert.match(await session.shell("ln -s allowed link"), /links confuse the bundler/);
      machine.restore();
      await reaches(desk, "build", "linked");
      await answered(app, session.shell(`touch after-${fault}`), (popup) => popup.allow());
    });
  }

  await session.finish();
  assert.deepEqual(fs.readdirSync(far.project).sort(), [".git", "after-cut", "after-freeze", "allowed", "taught", "unasked"]);
});
