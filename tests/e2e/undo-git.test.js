// What a question says that a git command will throw away, against what the real git then does.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { needs, until } from "../support/index.js";
import { EVERYDAY, workday } from "../support/person.js";
import { calls, KEY, roundTrip, shell, STORE, tree, undo } from "./undo/project.js";

const FILES = `
  mkdir -p src/deep docs loose/in out ~/.config/git; echo a | tee src/a.js src/b.js docs/c.md > top.md
  printf '*.log\\nout/\\n!out/keep\\n' > .gitignore; git add -A; git commit -qm first
  echo '*.mine' > ~/.config/git/ignore
  echo changed | tee src/a.js src/b.js docs/c.md > top.md
  echo new | tee new.txt a.log a.mine src/new.js src/b.log src/deep/new.js docs/new.md loose/in/x loose/y.log out/x > out/keep
  git init -q inner; cd inner; echo i > i; git add -A; git commit -qm first; echo j > j`;

const LINES = [
  "git clean -f",
  "git clean -fd",
  "git clean -fdx",
  "git clean -fX",
  "git clean -fdX -e '!a.log'",
  "git clean -fd -e '*.js'",
  "git clean -fdx -e loose --exclude=/a.log",
  "git clean -f src loose/in",
  "git clean -fx -- '*.log'",
  "git clean -ffdx src",
  "cd src && git clean -fd",
  "git -C src clean -fx ../docs",
  "git restore src",
  "git checkout HEAD -- '*.md'",
  "git reset --hard",
];

async function project(t) {
  const day = await workday(t, { ...EVERYDAY, presets: [], sandbox: { enabled: false } });
  shell(day, FILES);
  return day;
}

test("a question counts the files that git throws away", needs.terminal, async (t) => {
  const day = await project(t);
  const check = async (line) => {
    const before = tree(day.project);
    let after;
    await roundTrip(day, () => day.agent(line).then(() => (after = tree(day.project))));
    const lost = Object.keys(before).filter((name) => !name.endsWith("/") && before[name] !== after[name]);
    assert.match(day.prompts.at(-1), new RegExp(`work in ${lost.length} uncommitted files?\\. Can be undone`), `${line}: ${lost}`);
  };
  for (const line of LINES) await check(line);
  day.write("~/other", "*.txt\n*.js\n");
  shell(day, "git config --global core.excludesFile '~/other'");
  await check("git clean -fd");
});

test("it warns of a repository that git clean takes, and keeps all its files", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "git worktree add -q .trees/fix; echo work > .trees/fix/top.md");
  await roundTrip(day, () => day.agent("git clean -ffdx"));
  assert.match(day.prompts[0], /Cannot be undone in full: the git history of inner is not kept/);
});

test("a credential file that git clean spares is not kept", needs.terminal, async (t) => {
  const day = await project(t);
  day.write(".env", `API_KEY=${KEY}\n`);
  for (const line of ["git clean -fdx docs", "git clean -fdx -e .env"]) await day.agent(line);
  assert.ok(!fs.readdirSync(day.path(`${STORE}/contents`)).some((name) => day.read(`${STORE}/contents/${name}`).includes(KEY)));
});

test("a credential file that a line destroys in a roundabout way is counted, and comes back", needs.terminal, async (t) => {
  const day = await workday(t, { ...EVERYDAY, presets: [], sandbox: { enabled: false } });
  await day.commit({ "tpl/notes": "a", ".gitignore": "api/.env\n" });
  for (const name of [".env", "api/.env", "tpl/.env"]) day.write(name, `API_KEY=${KEY}${name.length}${name[0]}\n`);
  const before = tree(day.project);
  for (const [line, said] of [
    ["mv api old && rm -rf old", /Deletes 1 file, which is not in git\. Can be undone/],
    ["mv .env x && rm x", /Deletes 1 file/],
    ["mv api a && mv a b && rm b/.env", /Deletes 1 file/],
    ["mv .env x && node -e 'fs.rmSync(`x`)'", /./],
    ["mv .env ~/x", /./],
    ["cp -r tpl/. .", /Overwrites 1 file\. Can be undone/],
    ["tar -cf ~/t.tar -C tpl .env && tar -xf ~/t.tar", /./],
    ["git stash -u && git stash drop", /work in 2 uncommitted files\. Can be undone/],
    ["git stash push --all && git stash clear", /work in 3 uncommitted files/],
    ["git stash -u", /./],
    ["git add -A && git reset --hard", /./],
  ]) {
    await undo(day, "--clear", "--yes");
    await day.agent(line);
    assert.notDeepEqual(tree(day.project), before, line);
    assert.match(day.prompts.at(-1), said, line);
    await undo(day, "--yes");
    shell(day, "rm -rf b notes");
    assert.deepEqual(tree(day.project), before, line);
  }
});

test("a small build folder that git clean takes comes back, and a large one is named", needs.terminal, async (t) => {
  const day = await workday(t, { ...EVERYDAY, presets: [], sandbox: { enabled: false } });
  await day.commit({ ".gitignore": "dist\nnode_modules\n" });
  day.write("dist/by-hand.txt", "mine\n");
  await roundTrip(day, () => day.agent("git clean -fdx"));
  for (const line of ["git clean -fdx", "git clean -fdx node_modules"]) {
    shell(day, "mkdir node_modules; cd node_modules; touch {1..1001}");
    await day.agent(line);
    assert.match(day.prompts.at(-1), /node_modules/);
    assert.match(await undo(day, "--yes"), /deleted what was in node_modules\/\. Undo did not keep that/);
    assert.equal(day.read("dist/by-hand.txt"), "mine\n");
  }
});

test("what a line deletes in the background, by name, comes back", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "mkfifo ~/go");
  await day.agent("(cat ~/go; rm new.txt) > /dev/null 2>&1 &");
  shell(day, "echo > ~/go");
  await until("the file to go", () => !day.exists("new.txt"));
  await undo(day, "--yes");
  assert.equal(day.read("new.txt"), "new\n");
});

test("work in another worktree comes back, however the call gets there", needs.terminal, async (t) => {
  const day = await project(t);
  day.write("Makefile", "wipe:\n\trm top.md\n");
  shell(day, "git add Makefile; git commit -qm make; git worktree add -q ../fix; echo work > ../fix/top.md");
  day.write("../fix/.env", `API_KEY=${KEY}\n`);
  for (const line of [
    "git -C ../fix reset --hard",
    "make -C ../fix wipe",
    'git -C "$(cat where)" checkout .',
    'for w in $(cat where); do (cd "$w" && git reset --hard); done',
    "git worktree remove --force ../fix",
  ]) {
    day.write("where", "../fix");
    await day.agent(line);
    const [{ id }] = await calls(day);
    if (line.startsWith("make")) assert.match((await day.sayso(["undo", "-n"])).stderr, new RegExp(`another worktree.*undo ${id}`));
    await undo(day, `${id}`, "--yes");
    assert.deepEqual([day.read("../fix/top.md"), day.read("../fix/.env")], ["work\n", `API_KEY=${KEY}\n`], line);
  }
});

const ONCE_TRACKED = `
  echo .env > .gitignore; echo API_KEY=old > .env; echo a > a; git add -Af; git commit -qm first; git branch old
  git rm -q --cached .env; git commit -qm untrack; git branch new`;

test("an ignored credential file comes back after git writes a commit over it", needs.terminal, async (t) => {
  const day = await workday(t, { ...EVERYDAY, presets: [], sandbox: { enabled: false } });
  shell(day, ONCE_TRACKED);
  for (const line of [
    "git reset --hard HEAD~1",
    "git checkout -f old",
    "git checkout old -- .",
    "git restore --source=old .",
    "git switch old && git switch new",
    "git revert --no-edit HEAD",
    "git rebase --onto old new",
  ]) {
    shell(day, "git checkout -qf --detach new");
    day.write(".env", `API_KEY=${KEY}\n`);
    await undo(day, "--clear", "--yes");
    await day.agent(line);
    assert.ok(!day.exists(".env") || !day.read(".env").includes(KEY), line);
    await undo(day, "--yes");
    assert.equal(day.read(".env"), `API_KEY=${KEY}\n`, line);
  }
  shell(day, "git checkout -qf old; git rm -q --cached .env");
  day.write(".env", `API_KEY=${KEY}\n`);
  await roundTrip(day, () => day.agent("git reset --hard"));
});

test("a question names a file too large to keep that another commit may overwrite", needs.terminal, async (t) => {
  const day = await workday(t, { ...EVERYDAY, presets: [], sandbox: { enabled: false }, undo: { max_file_mb: 1 } });
  shell(day, ONCE_TRACKED);
  day.write(".env", Buffer.alloc(2 << 20));
  for (const [line, said] of [
    ["git reset --hard", /Can be undone/],
    ["git checkout old -- a", /Can be undone/],
    ["git reset --hard old", /Cannot be undone in full if that commit has \.env/],
  ]) {
    day.write("a", "work\n");
    await day.agent(line);
    assert.match(day.prompts.at(-1), said, line);
  }
});

test("work in a worktree inside the project comes back after a script", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "echo .trees >> .gitignore; git worktree add -q .trees/f; echo work | tee .trees/f/top.md > .trees/f/q.md");
  day.write("wipe.js", `for (const name of ["top.md", ".trees/f/top.md", ".trees/f/docs/c.md"]) require("fs").writeFileSync(name, "");`);
  await roundTrip(day, () => day.agent("node wipe.js"));
  day.write("wipe.js", `for (const name of ["top.md", ".trees"]) require("fs").rmSync(name, { recursive: true });`);
  await roundTrip(day, () => day.agent("node wipe.js"));
});

test("a worktree that is removed by its last name comes back", needs.terminal, async (t) => {
  const day = await project(t);
  for (const [folder, name] of [[".trees/f", "f"], ["../feat", "feat"], [".trees/deep/g", "deep/g"]]) {
    shell(day, `git worktree add -q ${folder}; echo work > ${folder}/top.md; echo API_KEY=${KEY} > ${folder}/.env`);
    const before = tree(day.path(folder));
    await day.agent(`git worktree remove -f ${name}`);
    assert.ok(!day.exists(folder));
    const [{ id }] = await calls(day);
    assert.match(await undo(day, `${id}`, "--yes"), /without its \.git file/);
    assert.deepEqual(tree(day.path(folder)), before, name);
  }
});

test("a file with a filter from the global attributes comes back as it was on disk", needs.terminal, async (t) => {
  const day = await project(t);
  shell(
    day,
    `echo '*.up filter=u' > ~/.config/git/attributes; git config --global filter.u.clean 'tr a-z A-Z'
    echo abc > a.up; touch -d 2020-01-01T00:00:00 a.up; git add a.up; git commit -qm up`,
  );
  await roundTrip(day, () => day.agent("node -e 'fs.rmSync(`a.up`)'"));
});

test("what a move puts in another file's place comes back, even a credential file", needs.terminal, async (t) => {
  const day = await project(t);
  day.write(".env", `API_KEY=${KEY}\n`);
  day.write(".env.prod", `API_KEY=other-${KEY}\n`);
  for (const line of ["mv .env.prod .env", "mv .env a.log"]) await roundTrip(day, () => day.agent(line));
});

test("a line that deletes .git with other files has the committed ones kept too", needs.terminal, async (t) => {
  for (const line of ["rm -rf .git src", "rm -rf ./* ./.[!.]*", "rm -rf .git && git init -q && rm -r docs", "rm -rf .git/objects src"]) {
    const day = await project(t);
    shell(day, `rm -rf inner; head -c 100000 /dev/urandom | tee src/large > docs/large; git add -A; git commit -qm clean`);
    const before = tree(day.project);
    await day.agent(line);
    await undo(day, "--yes");
    assert.deepEqual(tree(day.project), before, line);
  }
});

test("a deleted submodule comes back as a submodule", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "mv inner ~/inner; git -c protocol.file.allow=always submodule add -q ~/inner lib; git commit -qm lib; echo work >> lib/i");
  await roundTrip(day, () => day.agent("rm -rf lib"));
  assert.match(day.prompts[0], /Deletes 1 file, which is not in git\. Can be undone/);
  assert.equal(shell(day, "git -C lib status --short"), " M i\n");
});

test("a submodule's committed files come back when its repository is deleted with it", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "mv inner ~/inner; git -c protocol.file.allow=always submodule add -q ~/inner lib; git commit -qm lib");
  const content = day.read("lib/i");
  await day.agent("rm -rf lib .git/modules/lib");
  await day.sayso(["undo", "--yes"]);
  assert.equal(day.read("lib/i"), content);
});

test("a question promises only the files when the line also drops a stash", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "echo a >> top.md; git stash -q; echo b >> top.md");
  await day.agent("git reset -q --hard && git stash drop");
  assert.match(day.prompts[0], /That part can be undone/);
});

test("work that git throws away in a clone inside a build folder comes back", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "echo deps >> .git/info/exclude; mkdir deps; mv inner deps; echo work > deps/inner/i");
  await day.agent("git -C deps/inner reset -q --hard");
  await undo(day, "--yes");
  assert.equal(day.read("deps/inner/i"), "work\n");
});

test("a credential file in a submodule that git removes comes back", needs.terminal, async (t) => {
  const day = await project(t);
  shell(day, "mv inner ~/inner; git -c protocol.file.allow=always submodule add -q ~/inner lib; git commit -qm lib");
  day.write("lib/.env", `API_KEY=${KEY}\n`);
  await day.agent("git rm -qf lib");
  await day.sayso(["undo", "--yes"]);
  assert.equal(day.read("lib/.env"), `API_KEY=${KEY}\n`);
});

test("a question about find says that it may take fewer files, and no history", needs.terminal, async (t) => {
  const day = await project(t);
  await roundTrip(day, () => day.agent("find . -name '*.log' -delete"));
  assert.match(day.prompts[0], /Deletes up to \d+ files\. (That part can|Can) be undone/);
});

test("no diff shows a copied secret, even after its credential file has changed or gone", needs.terminal, async (t) => {
  const day = await project(t);
  for (const script of [undefined, "rm .env a.log", "echo changed > a.log; cat .env >> new.txt; rm .env"]) {
    day.write(".env", "DB_PASSWORD=madeupPw93kd\n");
    day.write("a.log", "login failed for app / madeupPw93kd\n");
    if (script) day.write("tidy.sh", script);
    await day.agent(script ? "bash tidy.sh" : "rm a.log");
    day.write(".env", "DB_PASSWORD=otherPw17xq\n");
    const { stdout } = await day.sayso(["undo", String((await calls(day))[0].id), "--dry-run", "--diff"]);
    assert.match(stdout, /a\.log[^]*may hold credentials/, script);
    assert.doesNotMatch(stdout, /madeupPw93kd/, script);
  }
});
