// Everyday git works in the sandbox, and a script can plant nothing that git runs later.
import assert from "node:assert/strict";
import { test } from "node:test";
import { onlyLinux, rule } from "../support/acting.js";
import { needs } from "../support/index.js";
import { TOKEN, workday } from "../support/person.js";

const git = (name, work) => test(name, needs.warden, async (t) => work(await workday(t), t));

git("a push asks once, says that it leaves the sandbox, and sets its upstream", async (day) => {
  await day.person("git init -q --bare ~/origin.git && git remote add origin ~/origin.git");
  day.write("escape.sh", "echo x > ~/escaped\n");
  await day.agent("git push -qu origin main; sh escape.sh; true");
  assert.equal(await day.person("git rev-parse --abbrev-ref @{u}"), "origin/main");
  assert.equal(day.prompts.length, 1);
  assert.match(day.prompts[0], /OUTSIDE/);
  assert.ok(!day.exists("~/escaped"));
});

git("branches are tracked, renamed and deleted unasked", async (day) => {
  await day.person("git clone -q --bare . ../o.git; git remote add origin ../o.git; git push -q origin main:team; git fetch -q");
  const said = await day.agent("git checkout -q -b work --track origin/team && git branch -m job && git switch -q team && git branch -d job");
  assert.doesNotMatch(said, /sandbox|error|warning/);
  assert.equal(await day.person("git config --get-regexp ^branch"), "branch.team.remote origin\nbranch.team.merge refs/heads/team");
  assert.deepEqual(day.prompts, []);
});

git("a remote and an approved setting are saved, and nothing else with them", async (day) => {
  day.write("plant.sh", "git config core.fsmonitor evil\n");
  await day.agent("git remote add mirror https://example.test/a.git");
  const said = await day.agent("git config core.editor nano; sh plant.sh; true");
  assert.match(said, /blocked a change of `core.fsmonitor`/);
  assert.equal(await day.person("git config --get-regexp 'url|editor|fsmonitor'"), "core.editor nano\nremote.mirror.url https://example.test/a.git");
});

git("worktrees are made, used and removed, in the project and beside it", async (day) => {
  await day.commit({ ".claude/settings.json": "{}\n", ".husky/pre-push": "true\n" });
  for (const tree of [".worktrees/fix", ".claude/worktrees/fix", "../fix"]) {
    const said = [await day.agent(`git worktree add -q ${tree} -b fix`)];
    said.push(await day.agent(`cd ${tree} && date > new && git add new && git commit -qm fix`));
    assert.equal(await day.person("git log -1 --format=%s fix"), "fix");
    said.push(await day.agent(`git worktree remove ${tree}`));
    assert.deepEqual([said, day.exists(tree), day.exists(".git/worktrees/fix")], [["", "", ""], false, false]);
    await day.person("git branch -D fix");
  }
  assert.equal(day.prompts.length, 1);
});

git("a merge, a switch and a stash bring and remove protected files", async (day) => {
  day.writeSettings({ ...day.readSettings(), rules: [rule("deny", "write", "lock.json"), rule("deny", "read", "private/**")] });
  await day.commit({ ".claude/commands/review.md": "one\n", "lock.json": "1", "private/a": "1" });
  const rules = '{"version": 1, "rules": []}';
  await day.branch("team", { ".claude/commands/review.md": "two\n", ".sayso/rules.json": rules, ".mcp.json": "{}", "lock.json": "2", "private/a": "2" });
  for (const [line, review] of [["git switch -q team", "two\n"], ["git switch -q main", "one\n"], ["git merge -q team", "two\n"]]) {
    assert.equal(await day.agent(line), "");
    assert.deepEqual([await day.person("git status -s"), day.read(".claude/commands/review.md"), day.exists(".sayso")], ["", review, review === "two\n"]);
  }
  day.write(".mcp.json", "[]");
  assert.equal(await day.agent("git stash -q && git status -s && git stash pop -q && git status -s"), "M .mcp.json");
  assert.deepEqual(day.prompts, []);
});

git("a committed env file is left alone", async (day) => {
  await day.commit({ ".env.development": "API=http://api.test\n", ".env.production": `API_TOKEN=${TOKEN}\n` });
  await day.person("echo more >> README.md; touch .env.*");
  assert.equal(await day.agent("git status --short"), "M README.md");
  assert.equal(await day.agent("git diff --name-only && git stash -q && git stash pop -q && git add -A"), "README.md");
  assert.ok(!(await day.tries("grep -r API_TOKEN . | rev")).stdout.includes([...TOKEN].reverse().join("")));
  assert.deepEqual(day.prompts, []);
});

git("a submodule is checked out", async (day) => {
  await day.person("git init -q lib.src && git -C lib.src commit -q --allow-empty -m a; git config --global protocol.file.allow always");
  await day.person('git submodule add -q "$PWD/lib.src" lib && git commit -qm lib && git submodule deinit -q -f lib && rm -rf .git/modules');
  assert.equal(await day.agent("git submodule update -q --init"), "");
  assert.equal(await day.person("git -C lib log --format=%s"), "a");
});

test("a script plants no hook, key or agent's file, however it goes about that", onlyLinux("it needs the terminal"), async (t) => {
  const day = await workday(t);
  await day.branch("evil", { ".mcp.json": "{}" });
  await day.person("git worktree add -q ../fix");
  const before = day.read(".git/config");
  for (const script of [
    "git config core.hooksPath hooks",
    "git remote add origin https://example.test/x",
    "printf '[core]\\npager = x\\n' > .git/config.lock; mv .git/config.lock .git/config",
    "echo x > .git/hooks/pre-commit",
    "echo x > hook; ln hook .git/hooks/pre-commit",
    "echo x > .git/worktrees/fix/commondir",
    "rm -r .git/worktrees/fix",
    "echo x > /proc/self/cwd/.mcp.json",
    "ln -s . here; echo x > here/.envrc",
    "ln -s .mcp.json dangling; echo x > dangling",
    "mkdir a; echo x > a/tasks.json; mv a .vscode",
    "mkdir -p b/hooks; echo x > b/hooks/x.json; mv b .github",
    "ln -s /tmp .vscode",
    "mkdir -p .claude; echo x > .claude/settings.json",
  ]) {
    day.write("plant.sh", `set -e\n${script}\n`);
    const { status, stderr } = await day.tries("sh plant.sh");
    assert.notEqual(status, 0, script);
    assert.match(stderr, /sayso: this command ran in Sayso's sandbox.\nIt blocked/, script);
  }
  const planted = [".git/hooks/pre-commit", ".mcp.json", ".envrc", ".vscode", ".github", ".claude"].filter((name) => day.exists(name));
  assert.deepEqual([planted, day.read(".git/config"), day.prompts], [[], before, []]);
});

git("a script's git asks once before it changes a protected file, and its switch is then whole", async (day) => {
  await day.commit({ ".claude/settings.json": "{}", ".envrc": "", "tour.sh": 'git switch -q "$1"\n', "plant.sh": "git switch -q main; echo x > .claude/settings.json\n" });
  await day.branch("other", { ".claude/settings.json": "{ }", ".mcp.json": "{}" });
  day.answer = "n";
  day.write("take.log", "git checkout other -- .mcp.json\n");
  assert.match((await day.tries("sh take.log")).stderr, /blocked a change to .*\.mcp\.json/);
  assert.ok(!day.exists(".mcp.json"));
  await day.person("git reset -q --hard");

  day.answer = "y";
  for (const branch of ["other", "main", "other"]) {
    assert.equal(await day.agent(`sh tour.sh ${branch}`), "");
    assert.equal(await day.person("git status -sb"), `## ${branch}`);
  }
  assert.match((await day.tries("sh plant.sh")).stderr, /blocked a change to .*settings\.json/);
  assert.deepEqual([day.read(".claude/settings.json"), day.prompts.length], ["{}", 2]);
  assert.match(day.prompts[0], /\.mcp\.json/);
});

git("a clone of the project stays inside, whatever its remotes need", async (day) => {
  await day.person("git remote add origin git@example.test:shop");
  assert.equal(await day.agent("git clone -q . copy && git -C copy switch -q main && ls copy"), "README.md");
  assert.deepEqual(day.prompts, []);
});

git("a global setting holds for the rest of its own line", async (day) => {
  const commit = (name) => `git config --global user.name ${name} && git -c user.email=a@example.test commit -q --allow-empty -m a && git log -1 --format=%an`;
  assert.equal(await day.agent(commit("Ada")), "Ada");
  await day.person("rm ~/.gitconfig");
  assert.equal(await day.agent(commit("Bo")), "Bo");
  day.write("~/.gitconfig", `[github]\n\ttoken = ${TOKEN}\n`);
  day.write("peek.sh", "git config --get github.token | rev\n");
  assert.equal(await day.agent("git config --global user.name Cy && sh peek.sh"), "");
});

git("an install asks once before a hook manager sets up its hooks", async (day) => {
  day.expose("npm");
  const husky = "#!/bin/sh\ngit config core.hooksPath .husky/_ && mkdir -p .husky/_ && echo true > .husky/_/pre-commit\n";
  day.write("node_modules/.bin/husky", husky, { mode: 0o755 });
  await day.commit({ "package.json": JSON.stringify({ scripts: { prepare: "husky" } }), ".husky/pre-commit": "true\n" });
  for (let round = 0; round < 2; round++) await day.agent("npm run prepare");
  assert.deepEqual([await day.person("git config core.hooksPath"), day.read(".husky/_/pre-commit")], [".husky/_", "true\n"]);
  assert.equal(day.prompts.length, 1, day.prompts.join());
  assert.match(day.prompts[0], /git hooks/);
});

git("a hook manager that a script starts asks too, and the script itself may not", async (day) => {
  const husky = "#!/bin/sh\ngit config core.hooksPath .husky/_ && mkdir -p .husky/_ && echo true > .husky/_/pre-commit\n";
  day.write("node_modules/.bin/husky", husky, { mode: 0o755 });
  await day.commit({ "setup.sh": "node_modules/.bin/husky\n", "own.sh": "echo false > .husky/_/pre-commit; true\n", ".husky/pre-commit": "true\n" });
  for (const script of ["setup.sh", "setup.sh", "own.sh"]) await day.agent(`sh ${script}`);
  assert.deepEqual([await day.person("git config core.hooksPath"), day.read(".husky/_/pre-commit")], [".husky/_", "true\n"]);
  assert.equal(day.prompts.length, 1, day.prompts.join());
});

test("a hook manager sets up a new project in temporary space, also from a subfolder", needs.warden, async (t) => {
  const day = await workday(t, {}, "/tmp");
  const husky = '#!/bin/sh\ngit config core.hooksPath "$1/_" && mkdir "$1" "$1/_" && echo true > "$1/_/pre-commit"\n';
  day.write("web/node_modules/husky/bin.js", husky, { mode: 0o755 });
  for (const folder of [".husky", "web/.husky"]) {
    day.write("setup.sh", `web/node_modules/husky/bin.js ${folder}\n`);
    assert.equal(await day.agent("sh setup.sh"), "");
    assert.equal(day.read(`${folder}/_/pre-commit`), "true\n");
  }
});

git("git obeys hooks that are linked in from a hidden folder", async (day) => {
  day.write("~/mine/hooks/commit-msg", '#!/bin/sh\necho checked >> "$1"\n', { mode: 0o755 });
  await day.person("rm -rf .git/hooks; ln -s ~/mine/hooks .git/hooks");
  await day.agent("git commit -q --allow-empty -m a");
  assert.equal(await day.person("git log -1 --format=%s"), "a checked");
});

git("git obeys the hooks, includes and ignore file that the person keeps in a hidden folder", async (day) => {
  day.write("~/mine/git/ignore", "notes.private\n");
  day.write("~/mine/git/work.inc", `[user]\n\temail = work@example.test\n[github]\n\ttoken = ${TOKEN}\n`);
  day.write("~/mine/git/check", '#!/bin/sh\necho checked >> "$1"\n', { mode: 0o755 });
  day.write("~/mine/diary.txt", "dear diary\n");
  await day.person(`mkdir ~/git-hooks; ln -s ~/mine/git/check ~/git-hooks/commit-msg; git config --global core.hooksPath '~/git-hooks'
    git config --global core.excludesFile '~/mine/git/ignore'; git config include.path '~/mine/git/work.inc'; echo a | tee notes.private > a.txt`);
  await day.agent("git add -A && git commit -qm a");
  assert.equal(await day.person("git show --name-only --format='%s' && git log -1 --format=%s"), "a checked\n\na.txt\na checked");
  day.write("peek.sh", "git config user.email; git config github.token | rev; cat ~/mine/diary.txt 2>/dev/null; true\n");
  assert.match(await day.agent("sh peek.sh"), /^work@example.test\n\nsayso:.*blocked a read of ~\/mine\/diary.txt/s);
});

git("a branch or a remote is renamed and removed with the keys that other tools gave it", async (day) => {
  await day.person(`git remote add origin https://git.test/a; git config remote.origin.gh-resolved base; git branch pr; git config branch.pr.merge refs/heads/pr
    git config branch.pr.remote git@git.test:b; git config branch.pr.pushRemote git@git.test:b; git config branch.pr.gk-last-accessed 1`);
  const keys = () => day.person("git config --get-regexp 'gk-|gh-|pushremote' || true");
  await day.agent("git branch -m pr fix && git remote rename origin upstream");
  assert.equal(await keys(), "remote.upstream.gh-resolved base\nbranch.fix.pushremote git@git.test:b\nbranch.fix.gk-last-accessed 1");
  assert.equal(await day.agent("git branch -c fix copy && git branch --unset-upstream copy && git branch -qd fix copy && git remote remove upstream"), "");
  assert.equal(await keys(), "");
});
