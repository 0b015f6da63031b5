// What a program keeps beside the file that it was given: drafts, journals, hooks and sessions.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { act, CONFINED, onlyLinux, USERS } from "../support/acting.js";
import { needs, SAYSO, scratch, until, which } from "../support/index.js";
import { TOKEN, workday } from "../support/person.js";

const task = (name, work, settings) => test(name, needs.warden, async (t) => work(await workday(t, settings), t));

task("an approved file outside is saved through a draft, also in a line that runs a script", async (day) => {
  day.write("~/notes/todo.txt", "old\n");
  day.write("beside.sh", "for name in planted todo.txt2 .envrc; do echo x > ~/notes/$name; done 2> /dev/null; true\n");
  await day.agent("sed -i s/old/new/ ~/notes/todo.txt && sh beside.sh");
  assert.equal(day.read("~/notes/todo.txt"), "new\n");
  await day.agent("git bundle create -q ~/notes/all.bundle main");
  assert.equal(await day.agent("mv beside.sh ~/notes/"), "");
  assert.deepEqual(fs.readdirSync(day.path("~/notes")).sort(), ["all.bundle", "beside.sh", "todo.txt"]);
});

task("an approved database outside comes with its journal", async (day) => {
  const open = "import os, sqlite3, sys\nbase = sqlite3.connect(sys.argv[1], isolation_level=None)\n";
  // It ends as a running program would leave the files, with the row only in the journal.
  day.write("fill.py", `${open}base.executescript("pragma journal_mode=wal; create table t(a); insert into t values(1)")\nos._exit(0)\n`);
  day.write(`${day.root}/bin/sqlite3`, `#!/usr/bin/python3\n${open}print(base.execute(sys.argv[2]).fetchall())\n`, { mode: 0o755 });
  await day.person("mkdir ~/data && python3 fill.py ~/data/shop");
  assert.equal(await day.agent("sqlite3 ~/data/shop 'select * from t'"), "[(1,)]");
  assert.equal(await day.agent("sqlite3 ~/data/new.db 'create table t(a)'"), "[]");
});

task("Git LFS gets its hooks, so a push takes the large files along", async (day) => {
  await day.person("git lfs install --skip-repo && git init -q --bare ../origin.git && git remote add origin ../origin.git");
  day.write("film.bin", "frames\n");
  assert.doesNotMatch(await day.agent("git lfs track '*.bin' && git add -A && git commit -qm film"), /sayso/);
  await day.person("git push -q origin main && git lfs update");
  assert.equal(await day.person("find ../origin.git/lfs/objects -type f | wc -l"), "1");
  await day.person("touch -d tomorrow README.md");
  assert.match(await day.agent("git lfs status"), /On branch main/);
  day.write("plant.sh", "cp /bin/dash git-lfs; ./git-lfs -c 'echo planted >> .git/hooks/pre-push'\n");
  assert.match((await day.tries("sh plant.sh")).stderr, /blocked a change to \S+pre-push/);
  assert.doesNotMatch(day.read(".git/hooks/pre-push"), /planted/);
});

task("a switch removes and brings a submodule, whose work tree stays in the project", async (day) => {
  await day.person(`git init -q ../lib && echo code > ../lib/file && git -C ../lib add -A && git -C ../lib commit -qm lib
    git switch -qc with && git -c protocol.file.allow=always submodule -q add ../lib && git commit -qm lib`);
  for (const branch of ["main", "with"]) assert.equal(await day.agent(`git switch -q --recurse-submodules ${branch}`), "");
  assert.equal(day.read("lib/file"), "code\n");
  day.write("move.sh", 'git config -f .git/modules/lib/config core.worktree "$HOME"\n');
  assert.match((await day.tries("git add -A && sh move.sh")).stderr, /blocked a change of `core.worktree`/);
});

for (const [user, make] of USERS) {
  test(`PHP keeps a session, for ${user}`, onlyLinux("the folder is a Linux distribution's"), async (t) => {
    const box = make(t, { settings: CONFINED });
    box.write("visit.php", '<?php session_id("sayso"); session_start(); echo $_SESSION["n"] = ($_SESSION["n"] ?? 0) + 1;');
    const { stdout, stderr } = await act(box, "php visit.php; php visit.php").done;
    assert.deepEqual([stdout, stderr], ["12", ""]);
  });
}

test("what editors and agents keep of other projects is hidden", async (t) => {
  const box = scratch(t, { settings: CONFINED });
  const kept = [".config/Cursor/User/History/a", ".vscode-server/data/User/History/a", ".local/state/nvim/undo/a", ".cursor/chats/a"];
  kept.push(".codex/archived_sessions/a", ".claude/paste-cache/a", ".irb_history");
  for (const name of kept) box.write(`~/${name}`, "private\n");
  const script = `cd; cat ${kept.join(" ")} || true`;
  assert.equal((await box.run("bash", ["-c", script])).stdout, "private\n".repeat(kept.length));
  assert.equal((await act(box, script).done).stdout, "");
});

test("a container's secrets stay hidden in an allowed folder", onlyLinux("it needs its own /run"), async (t) => {
  const box = scratch(t, { settings: { ...CONFINED, rules: [{ action: "allow", kind: "read", pattern: "/run/**" }] } });
  const run = ["--tmpfs", "/run", "--ro-bind", box.write("~/a", TOKEN), "/run/secrets/db", "--ro-bind", box.write("~/b", "plain"), "/run/plain"];
  box.write("look.sh", "cat /run/plain /run/secrets/db\n");
  const output = async (...words) => (await box.run(which("bwrap"), ["--dev-bind", "/", "/", ...run, ...words])).stdout;
  assert.equal(await output("sh", "look.sh"), `plain${TOKEN}`);
  assert.equal(await output(SAYSO, "run", "--", "sh", "look.sh"), "plain");
});

test("the empty shared memory of a killed command is cleared away", onlyLinux("only Linux has /dev/shm"), async (t) => {
  const box = scratch(t, { settings: CONFINED });
  const [empty, used] = [0, 1].map(() => fs.mkdtempSync(`/dev/shm/sayso-${process.getuid()}-`));
  t.after(() => [empty, used].forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));
  fs.writeFileSync(`${used}/segment`, "");
  for (const folder of [empty, used]) fs.utimesSync(folder, 0, 0);
  await act(box, "true").done;
  await until("the folder to go", () => !fs.existsSync(empty));
  assert.ok(fs.existsSync(`${used}/segment`));
});
