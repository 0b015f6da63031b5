// What a call destroys comes back, through each way in.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { hooked, mcpClient, USERS } from "../support/acting.js";
import { needs, scratch, until } from "../support/index.js";
import { EVERYDAY, workday } from "../support/person.js";
import { calls, DESTROYERS, furnish, KEY, roundTrip, shell, STORE, tree, UNASKED, undo } from "./undo/project.js";

function project(t, settings) {
  const box = scratch(t, { settings: { ...UNASKED, ...settings } });
  furnish(box);
  box.agent = async (line) => {
    const { status, stderr } = await box.sayso(["run", "--unattended", "-c", line]);
    assert.equal(status, 0, stderr);
  };
  return box;
}

const ended = (box, command) => {
  const payload = { session_id: "s", hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command } };
  return box.sayso(["hook", "claude", "--ended"], { input: JSON.stringify(payload) });
};

async function byHook(box, line) {
  assert.equal((await hooked(box, line)).decision, "allow");
  shell(box, line);
}

const WAYS = [
  ["sayso run", {}, (box, line) => box.agent(line)],
  ["the sandbox", { sandbox: { enabled: true } }, (box, line) => box.agent(line)],
  ["MCP", {}, async (box, command, t) => (await mcpClient(t, box)).call("bash", { command })],
  ["a hook", {}, (box, line) => byHook(box, line).then(() => ended(box, line))],
  ["a hook that is not told of the end", {}, byHook],
];

for (const [way, settings, run] of WAYS) {
  test(`each loss through ${way} is undone to the byte`, async (t) => {
    const box = project(t, settings);
    for (const line of DESTROYERS) await t.test(line, () => roundTrip(box, () => run(box, line, t)));
  });
}

test("it previews, asks, and changes nothing without a yes", needs.terminal, async (t) => {
  const box = project(t);
  await box.agent("rm shop.db; echo new > src/cart.js; touch made.txt");
  const after = tree(box.project);
  const preview = await undo(box, "--dry-run", "--diff");
  assert.match(preview, /rm shop\.db.*-an afternoon's work.*\+new.*Brings back:\n {2}deleted {2}shop\.db\n {2}changed {2}src\/cart\.js\n.*left in place:\n {2}made\.txt/s);
  assert.match((await box.sayso(["undo"])).stderr, /no terminal to ask in\nhelp: add `--yes`/);
  for (const answer of ["n", "y"]) {
    assert.deepEqual(tree(box.project), after);
    const terminal = box.terminal(["undo"]);
    await terminal.expect(/Bring back 2 files\? \[y\/n\]/);
    terminal.write(`${answer}\n`);
    await terminal.done;
  }
  assert.deepEqual([box.exists("shop.db"), box.exists("made.txt")], [true, true]);
});

test("repeating it walks back through the calls, and an undo can be undone", async (t) => {
  const box = project(t);
  for (const line of ["echo one > README.md", "cat README.md", "touch made", "echo two > README.md"]) await box.agent(line);
  assert.deepEqual((await calls(box)).map(({ call, files }) => [call, files]), [["echo two > README.md", "1 changed"], ["echo one > README.md", "1 changed"]]);
  await undo(box, "--yes");
  assert.equal(box.read("README.md"), "one\n");
  const [, own] = /`sayso undo (\d+)` takes this back/.exec(await undo(box, "--yes"));
  assert.equal(box.read("README.md"), "shop\n");
  assert.match((await box.sayso(["undo", "--yes"])).stderr, /no call to undo/);
  await undo(box, own, "--yes");
  assert.equal(box.read("README.md"), "one\n");
  assert.match((await box.sayso(["undo", "999"])).stderr, /there is no call 999/);
});

for (const [way, , run] of [WAYS[0], WAYS[3]]) {
  test(`what the person changes after ${way} is not the call's, and is left unless they say`, async (t) => {
    const box = project(t);
    await run(box, "sh -c 'echo agent | tee README.md > src/cart.js' && node -e 0");
    box.write("src/cart.js", "mine\n");
    box.write("src/clean.js", "mine too\n");
    assert.match(await undo(box, "--yes"), /Leaves as it is:\n {2}src\/cart\.js: it was changed again/);
    assert.deepEqual(["README.md", "src/cart.js", "src/clean.js"].map((name) => box.read(name)), ["shop\n", "mine\n", "mine too\n"]);
    const [, own] = /undo (\d+)` takes/.exec(await undo(box, "1", "--yes", "--force"));
    assert.deepEqual([box.read("src/cart.js"), box.read("src/clean.js")], ["cart\r\nan afternoon's work\r\n", "mine too\n"]);
    await undo(box, own, "--yes");
    assert.equal(box.read("src/cart.js"), "mine\n");
  });
}

test("a call that cannot be undone does not hold up the one before it, and a dry run names every file", async (t) => {
  const box = project(t);
  for (let number = 0; number < 50; number += 1) box.write(`pages/${number}.md`, "");
  await box.agent("rm -r pages");
  await box.agent("echo agent > README.md");
  box.write("README.md", "mine\n");
  assert.match(await undo(box, "--yes"), /Nothing was brought back.*again for call 1,/s);
  assert.equal((await undo(box, "--dry-run")).match(/deleted {2}pages/g).length, 50);
  assert.match(await undo(box, "--yes"), /and 10 more files/);
  await undo(box, "--yes", "--force");
  assert.equal(box.read("README.md"), "shop\n");
});

test("repeating it gets past every kind of call that cannot be undone, and returns to one that now can", async (t) => {
  const box = project(t, { undo: { max_file_mb: 1 } });
  box.write("big.bin", Buffer.alloc(1_000_001));
  box.write("notes", "damaged in the store\n");
  for (const line of ["rm shop.db", "node -e 'fs.rmSync(`big.bin`)'", "rm notes", "rm README.md; mkdir README.md"]) await box.agent(line);
  shell(box, `sed -i.old s/damaged/DAMAGED/ ${box.path(STORE)}/contents/*`);
  const statuses = [];
  while (statuses.length < 4) statuses.push((await box.sayso(["undo", "--yes"])).status);
  assert.deepEqual([statuses, box.exists("shop.db")], [[1, 1, 1, 0], true]);
  fs.rmdirSync(box.path("README.md"));
  await undo(box, "--yes");
  assert.equal(box.read("README.md"), "shop\n");
});

test("no diff shows a value that was copied from a credential file, even once that file is gone", async (t) => {
  const box = project(t, { rules: [{ action: "allow", kind: "command", pattern: "rm .env" }] });
  const deep = "made-up-91c0d7e2b84fa635";
  box.write("services/api/.env.local", `\ufeffDB_PASSWORD="${deep}"\r\n`);
  box.write("src/client.js", `connect("${KEY}", "${deep}");\n`);
  await box.agent("rm src/client.js");
  const hidden = /Delete src\/client\.js\s+The change is not shown: it may hold credentials/;
  assert.match(await undo(box, "1", "--dry-run", "--diff"), hidden);
  await box.agent("rm .env");
  assert.match(await undo(box, "1", "--dry-run", "--diff"), hidden);

  // A value that becomes a secret only after the call is hidden where it stands.
  const later = "made-up-later-5d20c8e1f7";
  box.write("src/other.js", `connect("${later}");\n`);
  await box.agent("rm src/other.js");
  box.write(".env", `API_KEY=${later}\n`);
  assert.match(await undo(box, "3", "--dry-run", "--diff"), /-connect\("\[secret\]"\)/);
});

test("what changes after a No at the agent's own prompt is not put down to the call", async (t) => {
  const box = project(t, { mode: "build", rules: [], follow_agent_modes: ["claude"] });
  const left = async (line) => assert.equal((await hooked(box, line)).reply, "");
  for (const line of ["sh tidy.sh", "sh serve.sh &"]) {
    await left(line);
    box.write("README.md", `mine, after ${line}\n`);
    assert.deepEqual(await calls(box), []);
    assert.match((await box.sayso(["undo", "--yes"])).stderr, /has not heard that it ran.*no call to undo/s);
    assert.equal(box.read("README.md"), `mine, after ${line}\n`);
  }
  assert.match(await undo(box, "2", "--dry-run"), /changed {2}README\.md.*If you refused it/s);
  for (const line of ["rm shop.db", "rm shop.db & wait"]) {
    await roundTrip(box, async () => {
      await left(line);
      shell(box, line);
      await ended(box, line);
    });
  }
});

test("committed files come back when the call deleted the folder that Sayso ran in", async (t) => {
  const box = project(t);
  await roundTrip(box, () => box.sayso(["run", "--unattended", "-c", "cd .. && rm -r src"], { cwd: box.path("src") }));
});

test("an & in quotes does not make later edits the call's", async (t) => {
  const box = project(t);
  await box.agent("rm shop.db");
  await box.agent("sh -c 'true' 'cart & checkout'; git commit -q --allow-empty -m 'a & b' || true");
  box.write("README.md", "my afternoon\n");
  await undo(box, "--yes");
  assert.deepEqual([box.exists("shop.db"), box.read("README.md")], [true, "my afternoon\n"]);
});

test("a link to a folder that ln replaces comes back", async (t) => {
  const box = project(t);
  shell(box, "mkdir v1 v2; ln -s v1 current");
  await roundTrip(box, () => box.agent("ln -sfn v2 current"));
});

test("a file that git does not ignore comes back, in a folder with a build's name too", async (t) => {
  const box = project(t);
  box.write("tools/.gitignore", "build/*\n!build/*.sh\n");
  box.write("tools/build/release.sh", "mine\n");
  box.write("tidy.sh", "rm tools/build/release.sh\n");
  await roundTrip(box, () => box.agent("sh tidy.sh"));
});

test("a file that a copied folder overwrites through a link comes back", async (t) => {
  const box = project(t);
  shell(box, "mkdir template web; echo new > template/cart.js; ln -s ../src/cart.js web/cart.js");
  await roundTrip(box, () => box.agent("cp -r template/. web"));
});

test("an agent is asked before it reads the store, which may hold a credential file", async (t) => {
  const box = project(t);
  await box.agent("rm shop.db");
  for (const line of [`grep -r a ${STORE}`, "grep -r a ~/.local/share/sayso"]) {
    assert.match((await box.sayso(["run", "--unattended", "-c", line])).stderr, /credentials/, line);
  }
});

test("the preview says when the agent's own prompt may have waited after the copies were made", async (t) => {
  const box = project(t, { mode: "build", rules: [], follow_agent_modes: ["claude"] });
  await hooked(box, "rm shop.db");
  const asked = Date.now();
  await until("the prompt to have waited", () => Date.now() - asked > 2100);
  shell(box, "rm shop.db");
  await ended(box, "rm shop.db");
  assert.match(await undo(box, "--dry-run"), /while its prompt waited/);
});

test("from a repository inside the project, it points to the project's call", async (t) => {
  const box = project(t);
  shell(box, "git init -q api");
  await box.agent("rm shop.db");
  assert.match((await box.sayso(["undo", "--list"], { cwd: box.path("api") })).stderr, /folder above.*`sayso undo 1`/);
});

test("a folder that a link has replaced comes back once the link is moved", async (t) => {
  const box = project(t);
  const before = tree(box.path("src"));
  await box.agent("mv src lib && ln -s lib src");
  shell(box, "rm src");
  await undo(box, "--yes");
  assert.deepEqual(tree(box.path("src")), before);
});

test("new source files beside a virtual environment's mark come back", async (t) => {
  const box = project(t);
  box.write("api/pyvenv.cfg", "home = /usr/bin\n");
  box.write("api/app.py", "code\n");
  box.write("tidy.sh", "echo > api/app.py\n");
  await roundTrip(box, () => box.agent("sh tidy.sh"));
});

test("it says when Undo is off", async (t) => {
  const box = project(t, { undo: { enabled: false } });
  await box.agent("rm shop.db");
  assert.match((await box.sayso(["undo"])).stderr, /Undo is off.*no call to undo/s);
});

test("a gate that starts drops what the limits no longer keep, also with Undo off", needs.terminal, async (t) => {
  const box = project(t);
  box.write("shop.db", Buffer.alloc(1_000_001));
  await box.agent("rm shop.db");
  const stored = () => ["calls", "contents"].flatMap((name) => fs.readdirSync(box.path(`${STORE}/${name}`)));
  assert.equal(stored().length, 2);
  box.writeSettings({ undo: { enabled: false, max_mb: 1 } });
  box.terminal(["serve"]);
  await until("the store to be empty", () => stored().length === 0);
});

test("with no id it takes a call of this work tree, and not of another", async (t) => {
  const box = project(t);
  const cwd = box.path(".worktrees/other");
  shell(box, "echo .worktrees >> .git/info/exclude; git worktree add -q .worktrees/other");
  await box.agent("rm shop.db");
  await box.sayso(["run", "--unattended", "-c", "rm README.md"], { cwd });
  await undo(box, "--yes");
  assert.deepEqual([box.exists("shop.db"), box.exists(`${cwd}/README.md`)], [true, false]);
  assert.match((await box.sayso(["undo", "--yes"])).stderr, /no call to undo here/);
  await undo(box, "--yes", "--project", cwd);
  assert.ok(box.exists(`${cwd}/README.md`));
});

test("rows that a call deleted in SQLite's write-ahead log come back", async (t) => {
  const box = project(t);
  const script = (sql, end) =>
    `import os, sqlite3\ndb = sqlite3.connect("orders.db")\ndb.executescript("${sql}")\n` +
    `print(db.execute("select count(*) from orders").fetchone()[0], flush=True)\n${end}\n`;
  box.write("make.py", script("pragma journal_mode = wal; create table orders(id); insert into orders values (1), (2)", "db.close()"));
  box.write("count.py", script("", "db.close()"));
  box.write("wipe.py", script("delete from orders", "os._exit(0)"));
  shell(box, "python3 make.py");

  await box.agent("python3 wipe.py");
  assert.match(await undo(box, "--yes"), /changed {2}orders\.db-wal.*Stop every program/s);
  assert.equal(shell(box, "python3 count.py"), "2\n");

  // Looking at the damage plays the log into the database.
  await box.agent("python3 wipe.py");
  assert.equal(shell(box, "python3 count.py"), "0\n");
  await undo(box, "--yes", "--force");
  assert.equal(shell(box, "python3 count.py"), "2\n");
});

test("one undo is enough for folders that are read-only or closed", async (t) => {
  const box = USERS.at(-1)[1](t, { settings: UNASKED });
  for (const name of ["open/a", "open/in/b", "fixed/c"]) box.write(name, "first\n");
  const scripts = [
    "echo later > open/a; rm -r open/in; chmod 555 open",
    "chmod u+w fixed; echo later > fixed/c; chmod u-w fixed",
    "rm open/a; chmod 644 open/in; chmod 0 open",
  ];
  fs.chmodSync(box.path("fixed"), 0o555);
  for (const script of scripts) {
    box.write("act.sh", script);
    await roundTrip(box, () => box.sayso(["run", "--unattended", "--", "sh", "act.sh"]));
  }
  fs.chmodSync(box.path("fixed"), 0o755);
});

test("a read keeps nothing, and an agent may not undo", async (t) => {
  const box = project(t);
  await box.agent("cat README.md && git status && grep -c cart src/cart.js > /dev/null");
  assert.ok(!box.exists(STORE));
  for (const line of ["sayso undo --yes", "sayso undo --clear -y", `ls ${STORE}/contents && rm -r ${STORE}`]) {
    assert.equal((await hooked(box, line)).decision, "deny", line);
  }
  await box.agent("rm shop.db");
  assert.equal(fs.statSync(box.path(STORE)).mode & 0o777, 0o700);
});

test("a credential file is kept only when a call is known to destroy it, and no diff shows a secret", async (t) => {
  const box = project(t, { rules: [{ action: "allow", kind: "command", pattern: "rm .env" }] });
  const holdsKey = () => fs.readdirSync(box.path(`${STORE}/contents`)).some((name) => box.read(`${STORE}/contents/${name}`).includes(KEY));
  box.write("src/client.js", `const token = "ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8";\n`);
  await box.agent("node -e 'fs.rmSync(`src/client.js`)'");
  assert.ok(!holdsKey());
  assert.match(await undo(box, "--yes", "--diff"), /-const token = "\[secret\]"/);
  await roundTrip(box, () => box.agent("rm .env"), async () => {
    const shown = await undo(box, "--yes", "--diff");
    assert.match(shown, /not shown: it may hold credentials/);
    assert.ok(!shown.includes(KEY));
  });
});

test("a file past the limit is passed over, and a preset does not cover its known loss", async (t) => {
  const box = project(t, { mode: "build", presets: ["edit", "build"], undo: { max_file_mb: 1 } });
  box.write("shop.db", Buffer.alloc(1_000_001));
  assert.match((await box.sayso(["run", "--unattended", "-c", "rm shop.db"])).stderr, /Undo cannot keep shop\.db/);
  box.write("tools/coverage/model.bin", Buffer.alloc(1_000_001));
  assert.match((await box.sayso(["run", "--unattended", "-c", "rm tools/coverage/model.bin"])).stderr, /Undo cannot keep/);
  shell(box, "echo coverage/ >> .git/info/exclude");
  await box.agent("rm tools/coverage/model.bin");
  box.write("tidy.sh", "rm shop.db README.md\n");
  await box.agent("sh tidy.sh");
  assert.equal((await calls(box))[0].passed_over, 1);
  const { status, stdout } = await box.sayso(["undo", "--yes"]);
  assert.match(stdout, /Cannot bring back:\n {2}shop\.db: it was passed over, as it is larger/);
  assert.deepEqual([status, box.exists("README.md")], [1, true]);
});

test("a store that cannot be written stops no call, but a preset no longer covers a loss", async (t) => {
  const box = project(t, { mode: "build", presets: ["edit", "build"] });
  box.write("~/.local/share/sayso/undo", "in the way");
  box.write("build.sh", "touch built\n");
  await box.agent("sh build.sh && touch made");
  assert.match((await box.sayso(["log", "--json"])).stdout, /It cannot be undone: cannot write/);
  assert.match((await box.sayso(["run", "--unattended", "-c", "rm shop.db"])).stderr, /Undo cannot keep shop\.db/);
  assert.ok(box.exists("shop.db"));
});

test("a question says what is at stake, and the sandbox lets a kept file go unasked", needs.terminal, async (t) => {
  const day = await workday(t, { ...EVERYDAY, presets: [], undo: { max_file_mb: 1 } });
  await day.commit({ "src/a.js": "a", "src/b.js": "b", "src/c.js": "c" });
  day.write("src/c.js", "changed");
  day.write("src/d.js", "new");
  day.write("big/data.bin", Buffer.alloc(1_000_001));
  await roundTrip(day, () => day.agent("rm src/d.js && : > src/c.js"));
  assert.deepEqual(day.prompts, []);
  await roundTrip(day, () => day.agent("rm -r src"));
  assert.match(day.prompts[0], /Deletes 4 files, 2 of them not in git\. Can be undone/);
  day.answer = "n";
  for (const line of ["rm -r big", "git reset --hard", "rm ~/.gitconfig"]) await day.tries(line);
  assert.match(day.prompts[1], /Deletes 1 file, which is not in git\. Cannot be undone in full: big\/data\.bin is not kept, as it is larger/);
  assert.match(day.prompts[2], /May throw away work in 1 uncommitted file\. Can be undone/);
  assert.match(day.prompts[3], /Undo keeps nothing outside the project/);
});
