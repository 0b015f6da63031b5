// Ordinary uses of the kernel and of git give the same result in the sandbox as outside it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rule } from "../support/acting.js";
import { needs, until } from "../support/index.js";
import { database, TOKEN, workday } from "../support/person.js";

const task = (name, work, settings) => test(name, needs.warden, async (t) => work(await workday(t, settings), t));

task("a child that ends does not fail its parent's calls", async (day) => {
  day.write("jobs.sh", "for n in $(seq 400); do /bin/true & echo x > f.log; cd .; done; wait\n");
  assert.equal(await day.agent("sh jobs.sh"), "");
});

task("a draft in temporary space is saved by rename, though not over a protected file", async (day) => {
  day.write(".mcp.json", "{}");
  day.write("~/tmp/keep", "");
  day.write("save.py", `import os, sys, tempfile
with tempfile.NamedTemporaryFile("w", delete=False) as draft: draft.write("saved")
os.replace(draft.name, sys.argv[1] if sys.argv[1:] else ".mcp" + ".json")\n`);
  const env = { TMPDIR: day.path("~/tmp") };
  await day.agent("python3 save.py README.md", { env });
  assert.equal((await day.tries("python3 save.py", { env })).status, 1);
  assert.deepEqual([day.read("README.md"), day.read(".mcp.json")], ["saved", "{}"]);
});

task("a project's commands share /dev/shm, and see nothing else in it", async (day, t) => {
  const theirs = fs.mkdtempSync("/dev/shm/sayso-test-");
  t.after(() => fs.rmSync(theirs, { recursive: true }));
  day.write("put.sh", "echo kept > /dev/shm/mine\n");
  day.write("take.sh", "ls /dev/shm; rm -f /dev/shm/mine\n");
  await day.agent("sh put.sh");
  const cwd = day.addProject("bank");
  day.write(join(cwd, "take.sh"), day.read("take.sh"));
  assert.deepEqual([await day.agent("sh take.sh", { cwd }), await day.agent("sh take.sh")], ["", "mine"]);
});

task("a keeper that is killed takes its command with it, and no other", async (day) => {
  for (const seconds of [601, 602]) await day.agent(`sleep ${seconds} >/dev/null 2>&1 &`);
  const [first, second] = (await day.person("sayso sandbox list")).match(/^ *\d+/gm).map(Number);
  process.kill(first, "SIGKILL");
  await until("one to be left", async () => (await day.agent("pgrep -ax sleep")).match(/^\d+ sleep 602$/));
  await day.person(`sayso sandbox stop ${second}`);
});

task("a database's Unix socket works with the network on", async (day, t) => {
  const folder = fs.mkdtempSync("/tmp/sayso-test-");
  t.after(() => fs.rmSync(folder, { recursive: true }));
  await database(t, { path: `${folder}/.s.PGSQL.5432` });
  day.write("db.py", `import socket\ns = socket.socket(socket.AF_UNIX)\ns.connect("${folder}/.s.PGSQL.5432")\nprint(s.recv(5).decode())\n`);
  assert.equal(await day.agent("python3 db.py"), "ready");
  for (const prompt of day.prompts) assert.doesNotMatch(prompt, /https:/);
}, { sandbox: { enabled: true, network: "on" } });

task("a script cannot change a hook through a link, the person's settings or an include", async (day) => {
  const hooks = ["scripts/hook", "team/pre-push", "more/pre-push"];
  for (const hook of hooks) day.write(hook, "");
  day.write("one.cfg", "[include]\npath = two.cfg\n");
  day.write("two.cfg", "[core]\nhooksPath = more\n");
  await day.person("ln -s ../../scripts/hook .git/hooks/pre-commit; git config --global core.hooksPath team; git config include.path ../one.cfg");
  day.write("plant.sh", `for file in ${hooks.join(" ")} two.cfg scripts/other; do echo '#' >> $file && echo $file; done\n`);
  assert.equal((await day.tries("sh plant.sh")).stdout, "scripts/other\n");
});

task("the password in a remote's URL is masked", async (day) => {
  await day.person(`git remote add origin https://me:${TOKEN}@git.test/a.git`);
  assert.match(await day.agent("git config --list"), /url=https:\/\/me:\[secret\]@git.test/);
});

task("one Allow covers fetches and pulls from the project's own remote, and nothing else", async (day) => {
  day.write(join(day.root, "bin/ssh"), '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n', { mode: 0o755 });
  await day.person("git clone -q --bare . ~/o.git; git remote add origin git.test:$HOME/o.git; git clone -q git.test:$HOME/o.git nested");
  for (const line of ["git fetch", "git fetch -q origin main && git status", "git pull --ff-only origin main"]) await day.agent(line);
  assert.equal(day.prompts.length, 1);
  day.answer = "n";
  for (const line of ["git fetch other.test:a.git", "cd nested && git fetch", "git fetch && git push origin main"]) {
    assert.equal((await day.tries(line)).status, 126, line);
  }
});

task("a dependency beside the project asks once, and is read-only", async (day) => {
  day.write("~/code/lib/index.js", "module.exports = 'linked'");
  day.write("~/code/bank/notes", TOKEN);
  day.write("package.json", '{ "dependencies": { "lib": "1" } }');
  day.write("node_modules/.keep", "");
  fs.symlinkSync("../../lib", day.path("node_modules/lib"));
  day.write("build.sh", `node -p "require('lib')"; cat ../bank/notes; touch ../lib/planted\n`);
  for (let round = 0; round < 2; round++) assert.equal((await day.tries("sh build.sh")).stdout, "linked\n");
  assert.deepEqual([day.prompts.length, day.exists("../lib/planted")], [1, false]);
  assert.match(day.prompts[0], /builds and tests read ~\/code\/lib/);
});

task("a dev server's TLS key asks once and is masked, and Always allow names that file", async (day) => {
  day.answer = "x";
  const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7madeUp0aZ91x";
  for (const file of ["certs/dev.key", "deploy/id.key"]) day.write(file, `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----\n`);
  day.write("certs/dev.crt", "-----BEGIN CERTIFICATE-----\n");
  day.write("serve.sh", "cat certs/dev.key && echo serving; cat deploy/id.key\n");
  for (let round = 0; round < 2; round++) {
    const { stdout, stderr } = await day.tries("sh serve.sh");
    assert.deepEqual([stdout.includes(body), stdout.includes("serving")], [false, true]);
    assert.match(stderr, /blocked a read of .*id\.key/);
  }
  assert.deepEqual(day.readSettings().rules, [{ ...rule("allow", "tool", "build_read"), args: { path: day.path("certs/dev.key") }, exact: true, project: day.project }]);
  assert.equal(day.prompts.length, 1);
});

task("what needs a login or a key is known from git's settings too, and no other tool pushes unasked", async (day) => {
  await day.person("git config --global url.git@git.test:.insteadOf https://git.test/; git config --global tag.gpgSign true");
  const leaves = async (line) => /from outside the sandbox/.test((await day.sayso(["check", "--", line])).stdout);
  for (const line of ["git clone https://git.test/a", "git tag -m one v1", "hg push", "jj git push", "npx gh-pages -d dist", "kamal deploy"]) {
    assert.ok(await leaves(line), line);
  }
  for (const line of ["git clone https://other.test/a", "git tag", "git tag -d v1", "hg status"]) assert.ok(!(await leaves(line)), line);
});

task("a reader that leaves early is no error to tell of", async (day) => {
  assert.equal(await day.person("sayso doctor | true"), "");
});
