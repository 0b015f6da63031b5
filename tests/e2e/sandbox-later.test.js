// What a command leaves for later: settings that run something, an installed program, and files for the rest of its line.
import assert from "node:assert/strict";
import { test } from "node:test";
import { onlyLinux, rule } from "../support/acting.js";
import { TOKEN, workday } from "../support/person.js";

const task = (name, work) => test(name, onlyLinux("it needs the warden"), async (t) => work(await workday(t)));

task("a script asks before it changes a tool's settings that run later, and Always allow names the file", async (day) => {
  const files = [".pre-commit-config.yaml", "lefthook.yml", ".vscode/settings.json", ".mise.toml", ".agents/skills/a/SKILL.md"];
  await day.commit({ [files[0]]: "", [files[2]]: "", ".agents/skills/a/SKILL.md": "" });
  day.write("tidy.sh", `for file in ${files.join(" ")} .agents/skills/a/run.sh; do echo x >> $file; done\n`);
  day.write("tidy.log", `sed -i 's/^$/x/;$a y' ${files[2]}; echo x >> ${files[0]}\n`);
  day.answer = "n";
  assert.match((await day.tries("sh tidy.sh")).stderr, /blocked a change to .*lefthook\.yml/);
  assert.deepEqual([await day.person("git status -s"), day.prompts.length], ["?? tidy.sh", files.length]);

  day.answer = "x";
  for (let round = 0; round < 2; round++) assert.equal(await day.agent("sh tidy.log"), "");
  const saved = (file) => ({ ...rule("allow", "tool", "build_write"), args: { path: day.path(file) }, exact: true, project: day.project });
  assert.deepEqual([day.read(files[0]), day.readSettings().rules], ["x\nx\n", [files[0], files[2]].map(saved)]);
});

task("an approved edit of such a file asks once, and git brings it unasked", async (day) => {
  await day.branch("team", { "lefthook.yml": "a\n", ".agents/skills/a/SKILL.md": "" });
  assert.equal(await day.agent("git merge -q team && git status -s"), "");
  assert.equal(await day.agent("sed -i s/a/b/ lefthook.yml && cat lefthook.yml"), "b");
  assert.equal(day.prompts.length, 1);
});

task("a fixer may open a protected file for an update, and cannot write to it", async (day) => {
  await day.commit({ ".mcp.json": "{}" });
  day.write("fix.py", 'import sys\nwith open(".mcp" + ".json", "rb+") as f:\n  print(f.read().decode())\n  if sys.argv[1:]: f.write(b"x")\n');
  assert.equal(await day.agent("python3 fix.py"), "{}");
  assert.match((await day.tries("python3 fix.py now")).stderr, /blocked a change to .*\.mcp\.json/);
  assert.deepEqual([day.read(".mcp.json"), day.prompts], ["{}", []]);
});

task("a rebase works from a line and from a script, and a script adds no step to one", async (day) => {
  for (const name of ["a", "b", "c"]) await day.commit({ [name]: "" });
  const steps = ".git/rebase-merge/git-rebase-todo";
  day.write("editor.log", `printf 'break\\n' | cat - "$1" > steps.log; cat steps.log > "$1"\n`);
  await day.agent("GIT_SEQUENCE_EDITOR='sh editor.log' git rebase -q -i --exec true HEAD~2");
  const before = day.read(steps);
  day.prompts.fill("");
  for (const script of [`echo 'exec evil' >> ${steps}`, `sed -i '1i x evil' ${steps}`, "mv .git/rebase-merge .git/aside"]) {
    day.write("plant.log", script);
    assert.match((await day.tries("sh plant.log")).stderr, /blocked a change to .*rebase-merge/, script);
  }
  assert.equal(day.read(steps), before);
  day.write("again.log", "git rebase --continue && git rebase -q --force-rebase HEAD~2\n");
  await day.agent("sh again.log");
  assert.deepEqual([await day.person("git status -sb"), day.prompts.join("")], ["## main", ""]);
});

task("an install into the home folder asks once, and the rest of its line runs the program", async (day) => {
  day.expose("make");
  day.write("Makefile", "PREFIX ?= $(HOME)/.local\ninstall:\n\t@install -D shop $(PREFIX)/bin/shop\n");
  day.write("shop", "#!/bin/sh\necho installed; touch ~/.local/bin/planted 2>/dev/null || true\n");
  day.write("try.sh", "~/.local/bin/shop\n");
  assert.match(await day.agent("make install && sh try.sh"), /^installed/);
  assert.deepEqual([day.prompts.length, day.exists("~/.local/bin/planted")], [1, false]);
  assert.match(day.prompts[0], /OUTSIDE/);
});

task("the rest of a line sees what its outside command made or replaced, but for secrets", async (day) => {
  const made = `mkdir -p ~/Downloads ~/.tool; echo got > ~/Downloads/a; echo private > ~/Downloads/b; echo set > ~/.tool/rc
    echo new > ~/draft; mv ~/draft ~/.toolrc; rm ~/.gone; echo password ${TOKEN} > ~/.netrc
    printf 'registry=new\\n//r.test/:_authToken=${TOKEN}\\n' > ~/.npmrc`;
  day.write(`${day.root}/bin/gh`, `#!/bin/sh\n${made}\n`, { mode: 0o755 });
  for (const name of [".toolrc", ".gone", ".npmrc"]) day.write(`~/${name}`, "old\n");
  day.write("see.sh", "cat ~/Downloads/b ~/.tool/rc ~/.toolrc ~/.gone ~/.netrc ~/.npmrc; touch ~/.tool/x ~/x\n");
  const { stdout } = await day.tries("gh run download; cat ~/Downloads/a; sh see.sh");
  assert.equal(stdout, "got\nset\nnew\nregistry=new\n//r.test/:_authToken=\n");
  assert.deepEqual([day.read("~/.npmrc").includes(TOKEN), day.exists("~/.tool/x"), day.exists("~/x")], [true, false, false]);
});

task("a command that leaves has the variables that its line has loaded", async (day) => {
  day.write(".venv/bin/activate", `export PATH=${day.path(".venv/bin")}:$PATH INDEX=staging\n`);
  day.write(".venv/bin/twine", "#!/bin/sh\necho $INDEX\n", { mode: 0o755 });
  for (const load of ["source .venv/bin/activate", 'eval "$(cat .venv/bin/activate)"']) assert.equal(await day.agent(`${load} && twine upload a`), "staging");
  day.write(`${day.root}/bin/kubectl`, "#!/bin/sh\necho $CLUSTER\n", { mode: 0o755 });
  day.write("names", "CLUSTER=staging\n");
  assert.equal(await day.agent("export $(cat names) && kubectl get pods"), "staging");
  assert.equal(day.prompts.length, 3);
});

task("uvx can lock the folder of the installed tools, and cannot add one", async (day) => {
  day.write(`${day.root}/bin/uvx`, '#!/bin/sh\ncd ~/.local/share/uv/tools && flock 3 3<>.lock && echo locked && mkdir planted\n', { mode: 0o755 });
  assert.equal((await day.tries("uvx ruff")).stdout, "locked\n");
  assert.ok(!day.exists("~/.local/share/uv/tools/planted"));
});

task("a profiler's ticks fail no call, and an alarm still ends a wait", async (day) => {
  day.write("ticks.py", `import os, signal
signal.signal(signal.SIGPROF, lambda *_: None)
signal.setitimer(signal.ITIMER_PROF, 0.0001, 0.0001)
for _ in range(4000): os.chdir(".")
signal.setitimer(signal.ITIMER_PROF, 0)
signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
signal.setitimer(signal.ITIMER_REAL, 0.01)
os.read(os.pipe()[0], 1)\n`);
  assert.equal(await day.agent("python3 ticks.py"), "");
});
