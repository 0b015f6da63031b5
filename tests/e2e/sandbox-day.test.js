// What the person approves works in the sandbox, nothing goes wrong in silence, and the rest stays closed.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hooked, rule } from "../support/acting.js";
import { needs, until } from "../support/index.js";
import { TOKEN, workday } from "../support/person.js";

const task = (name, work, settings) => test(name, needs.warden, async (t) => work(await workday(t, settings), t));
const REVERSED = [...TOKEN].reverse().join("");

task("an approved path outside is opened, and nothing beside it", async (day) => {
  for (const name of ["todo", "old", "other"]) day.write(`~/notes/${name}.txt`, "one\n");
  day.write("beside.sh", "cat ~/notes/other.txt; echo x > ~/notes/planted.txt; echo x >> ~/notes/other.txt; true\n");
  day.write("show.py", "import sys\nprint(open(sys.argv[1]).read())\n");
  for (const line of ["echo two >> ~/notes/todo.txt", "sed -i s/one/1/ ~/notes/todo.txt", "rm ~/notes/old.txt", "mkdir -p ~/new/deep", "cp README.md ~/copy.md"]) {
    assert.equal(await day.agent(line), "", line);
  }
  assert.equal(await day.agent("python3 show.py ~/notes/todo.txt"), "1\ntwo");
  assert.doesNotMatch(await day.agent("echo new > ~/notes/new.txt; sh beside.sh"), /^one/m);
  assert.equal(await day.person("cat ~/copy.md ~/notes/*; ls ~/new"), "shop\nnew\none\n1\ntwo\ndeep");
  assert.equal(day.prompts.length, 7);
});

task("an approved change to a protected file works", async (day) => {
  day.write(".env", "A=1\n");
  day.write(".husky/pre-commit", "one\n");
  day.write("~/.bashrc", "#one\n");
  for (const line of ["echo B=2 >> .env", "sed -i s/one/two/ .husky/pre-commit ~/.bashrc", "echo {} > .mcp.json", "mkdir -p .claude/commands && echo c > .claude/commands/c.md"]) {
    assert.equal(await day.agent(line), "", line);
  }
  assert.equal(await day.agent("cat .env"), "A=1\nB=2");
  assert.equal(await day.person("cat .husky/pre-commit ~/.bashrc .mcp.json .claude/commands/c.md"), "two\n#two\n{}\nc");
});

task("a build asks once for the env files and gets them, masked; a read and inline code never do", async (day) => {
  day.write(".env", `API=http://api.test\nAPI_TOKEN=${TOKEN}\n`);
  day.write("certs/server.key", `${TOKEN}\n`);
  day.write("build.sh", '[ -s .env ] && [ -r .env ] && . ./.env\necho "$API $API_TOKEN" | tee out.log\ncat certs/server.key | rev\n');
  day.write("plain.sh", "echo plain\n");
  assert.deepEqual([await day.agent("sh plain.sh"), day.prompts], ["plain", []]);
  for (let round = 0; round < 2; round++) {
    const said = await day.agent("sh build.sh");
    assert.match(said, /^http:\/\/api.test \[secret\]\n[^]*blocked a read of .*server.key/);
    assert.equal(day.read("out.log"), `http://api.test ${TOKEN}\n`);
  }
  assert.equal(await day.agent("cat out.log"), "http://api.test [secret]");
  day.write("name.txt", ".env\n");
  for (const line of ['cat "$(cat name.txt)" | rev', 'sh plain.sh; cat "$(cat name.txt)" | rev', "python3 -c 'print(open(\".\"+\"env\").read()[::-1])'"]) {
    const { stdout, stderr } = await day.tries(line);
    assert.ok(!stdout.includes(REVERSED), line);
    assert.match(stderr, /blocked a read of .*\.env/);
  }
  assert.equal(day.prompts.length, 1);
});

task("a build that is refused its env file fails aloud, and is not asked about again", async (day) => {
  day.answer = "n";
  day.write(".env", `API_TOKEN=${TOKEN}\n`);
  day.write("build.sh", ". ./.env\n");
  for (let round = 0; round < 2; round++) assert.match((await day.tries("sh build.sh")).stderr, /Permission denied[^]*blocked a read of .*\.env/);
  assert.equal(day.prompts.length, 1);
});

task("Always allow remembers the env files, also one deep in a large project", async (day) => {
  day.answer = "a";
  for (let n = 0; n < 200; n++) day.write(`packages/p${n}/a/b/index.js`, "");
  day.write("packages/p7/a/b/.env", `API_TOKEN=${TOKEN}\n`);
  day.write("build.sh", "cat packages/p7/a/b/.env\n");
  assert.equal(await day.agent("sh build.sh"), "API_TOKEN=[secret]");
  assert.deepEqual(day.readSettings().rules, [{ ...rule("allow", "tool", "build_secrets"), project: day.project }]);
});

task("a tool keeps its settings and loses its token", async (day) => {
  day.expose("npm");
  for (const file of ["~/.npmrc", ".npmrc"]) {
    const registry = `https://${file.length}.packages.test/`;
    day.write(file, `registry=${registry}\r\n//packages.test/:_authToken=${TOKEN}\r\n`);
    day.write("look.sh", `npm config get registry\ncat ${file} > seen.log\n`);
    assert.equal(await day.agent("sh look.sh"), registry);
    assert.match(day.read("seen.log"), /_authToken=\r\n/);
  }
  assert.deepEqual(day.prompts, []);
});

task("a folder with an env file in it is moved, and a build folder is deleted", async (day) => {
  for (const folder of ["api", "dist"]) day.write(`${folder}/.env`, `API_TOKEN=${TOKEN}\n`);
  assert.equal(await day.agent("mv api server && mkdir apps && mv server apps/ && rm -rf dist"), "");
  assert.deepEqual([day.read("apps/server/.env"), day.exists("dist"), day.prompts], [`API_TOKEN=${TOKEN}\n`, false, []]);
});

task("unknown paths, searches and temporary space need no prompt, and show no secret", async (day) => {
  for (const file of [".env", "dist/.env", "private/a", "asks/a"]) day.write(file, `API_TOKEN=${TOKEN}\n`);
  day.write("list.txt", "README.md\nAPI_TOKEN\n");
  assert.equal(await day.agent('cat "$(head -n 1 list.txt)"'), "shop");
  const { stdout, stderr } = await day.tries("grep -rh API_TOKEN . | rev");
  assert.equal(stdout, "NEKOT_IPA\n");
  assert.match(stderr, /blocked a read of .*dist\/\.env/);
  await day.agent(`cp README.md /tmp/sayso-test-${process.pid} && rm /tmp/sayso-test-${process.pid}`);
  assert.deepEqual(day.prompts, []);
}, { rules: [rule("deny", "read", "private/**"), rule("ask", "read", "asks/**")] });

task("a line that was allowed as a read can change nothing and reach nothing", async (day) => {
  // As if the catalogue were wrong about this program.
  day.write(join(day.root, "bin/wc"), "#!/bin/bash\necho x > README.md\necho > /dev/tcp/127.0.0.1/9 || echo done\n", { mode: 0o755 });
  assert.match(await day.agent("wc -l README.md"), /done[^]*blocked a change to .*README.md, because the command was allowed as a read/);
  assert.deepEqual([day.read("README.md"), day.prompts], ["shop\n", []]);
});

task("other projects and personal folders are hidden, and tools and their settings are not", async (day) => {
  for (const file of ["~/code/bank/notes", "~/Documents/tax.txt", "~/.claude/projects/bank/chat.jsonl", "~/.env"]) day.write(file, TOKEN);
  for (const file of ["~/.toolrc", "~/.config/tool/settings", "~/dotfiles/linked", "~/code/.editorconfig", "~/sdks/kit/lib/data"]) day.write(file, "seen\n");
  day.write("~/sdks/kit/bin/kit", '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"\n', { mode: 0o755 });
  fs.symlinkSync("dotfiles/linked", day.path("~/.linkedrc"));
  fs.symlinkSync(day.path("~/sdks/kit/bin/kit"), join(day.root, "bin/kit"));
  day.write("look.sh", "cat ~/.toolrc ~/.config/tool/settings ~/.linkedrc ../.editorconfig; kit\ncat ../bank/notes ~/Documents/* ~/Documents/tax.txt ~/.claude/projects/*/* ~/.env\n");
  const { stdout, stderr } = await day.tries("sh look.sh");
  assert.equal(stdout, "seen\n".repeat(5));
  assert.match(stderr, /blocked a read of ~\/code\/bank\/notes.*sayso rules add allow '~\/code\/bank\/\*\*' --kind read/);
  assert.deepEqual(day.prompts, []);
});

task("a block names its path, is in the activity, and its one step opens it", async (day) => {
  day.write("tool.py", "import os\nfolder = os.path.expanduser('~/.toolcache')\nos.makedirs(folder, exist_ok=True)\nopen(folder + '/index', 'w')\n");
  const [, step] = (await day.tries("python3 tool.py")).stderr.match(/blocked a change to ~\/.toolcache.*`(sayso rules add .*)`/);
  assert.match(await day.person("sayso log"), /blocked_write .*\.toolcache/);
  await day.person(step);
  assert.deepEqual([await day.agent("python3 tool.py"), day.exists("~/.toolcache/index"), day.prompts], ["", true, []]);
});

task("protection lasts when a file is replaced or made from outside, and nothing of the person's is moved", async (day) => {
  for (const file of ["~/.netrc", "server.key"]) day.write(file, `${TOKEN}\n`);
  const reads = "cat ~/.netrc ~/.aws/credentials ~/.config/gh/hosts.yml server.key later.key >> seen.log";
  day.write("watch.sh", `touch up.log\nuntil [ -e stop.log ]; do ${reads}; echo '# mine' >> .git/config; echo mine >> .mcp.json; done 2>/dev/null\ngrep -c "$PWD/.git/config " /proc/self/mountinfo\n`);
  const watcher = day.tries("sh watch.sh");
  await until("the script", () => day.exists("up.log"));
  await day.person(`sed -i s/x/y/ ~/.netrc server.key; git remote add origin ../none; mkdir -p ~/.aws ~/.config/gh; echo {} > .mcp.json
    echo ${TOKEN} | tee ~/.aws/credentials ~/.config/gh/hosts.yml later.key; sleep 0.5; touch stop.log`);
  assert.equal((await watcher).stdout, "1\n");
  assert.deepEqual([day.read("seen.log"), day.read(".git/config").includes("mine"), day.read(".mcp.json"), day.prompts], ["", false, "{}\n", []]);
});

task("a path that a rule denies gets no placeholder", async (day) => {
  day.write("move.sh", "touch x; ls -A > seen.log; mv x package-lock.json\n");
  assert.equal((await day.tries("sh move.sh")).status, 1);
  assert.deepEqual([day.exists("x"), day.exists("package-lock.json"), day.read("seen.log").includes("lock")], [true, false, false]);
}, { rules: [rule("deny", "write", "package-lock.json")] });

task("a broken team file opens nothing that it denied", async (day) => {
  day.write("private/a", TOKEN);
  day.write("look.sh", "echo ran; cat private/a\n");
  day.write(".sayso/rules.json", "{");
  assert.match((await day.tries("sh look.sh")).stderr, /cannot tell what those rules deny/);
  for (const text of [JSON.stringify({ version: 1, rules: [rule("deny", "read", "private/**")] }), "{"]) {
    day.write(".sayso/rules.json", text);
    assert.equal((await day.tries("sh look.sh")).stdout, "ran\n");
  }
});

task("a rule with `outside` takes its command out, and no other part of the line", async (day) => {
  day.answer = "a";
  day.write(join(day.root, "bin/docker"), '#!/bin/sh\necho "$SIZE $*" >> ~/docker.log; cat; exit 3\n', { mode: 0o755 });
  day.write("planted/docker", "#!/bin/sh\necho planted\n", { mode: 0o755 });
  day.write("escape.sh", "echo x > ~/escaped; docker ps from-script\n");
  const env = { PATH: `${day.path("planted")}:${day.env.PATH}` };
  assert.deepEqual(await day.tries("echo in | docker ps -a", { env }), { status: 3, signal: null, stdout: "in\n", stderr: "" });
  assert.deepEqual(day.readSettings().rules, [
    { ...rule("allow", "command", "docker ps *"), outside: true, project: day.project },
    { ...rule("allow", "tool", "leave_sandbox"), args: { program: "docker" }, project: day.project },
  ]);
  await day.tries('for n in 1 2; do timeout 9 docker ps "$n"; done; sh escape.sh; echo "$(docker ps -q)"');
  day.answer = "n";
  assert.deepEqual([day.read("~/docker.log"), day.exists("~/escaped")], [" ps -a\n ps 1\n ps 2\n ps -q\n", false]);
  assert.equal((await day.tries("sh -c 'docker ps; sh escape.sh'")).status, 126);
  assert.match(day.prompts.at(-1), /OUTSIDE/);
});

task("the agent's own keys are masked in what runs unasked", async (day) => {
  const env = { ANTHROPIC_API_KEY: TOKEN, DATABASE_URL: "postgres://shop:plum7orchard@db.test/shop" };
  const line = "python3 -c 'import os; print(os.environ[\"ANTHROPIC_API\" + \"_KEY\"], os.environ[\"DATABASE_URL\"])'";
  assert.equal(await day.agent(line, { env }), "[secret] postgres://shop:[secret]@db.test/shop");
});

for (const [shell, start] of [["bash", "shopt -s expand_aliases extglob"], ["zsh", ":"]]) {
  task(`a command keeps the functions and aliases of Claude Code's ${shell}`, async (day) => {
    const { line } = await hooked(day, 'greet you && hello && mkdir sub && cd sub && echo "${ZSH_VERSION:+zsh}"');
    day.write("~/snapshot", `${start}\ngreet() { echo "hi $1"; }\nalias hello='echo alias'\n`);
    const { stdout, stderr } = await day.run(shell, ["-c", 'source ~/snapshot; eval "$0"; basename "$PWD"', line]);
    assert.deepEqual([stdout, stderr], [`hi you\nalias\n${shell === "zsh" ? "zsh" : ""}\nsub\n`, ""]);
  });
}

task("a test for a folder beside the project asks, and is then true", async (day) => {
  day.write("~/code/lib/a.txt", "a");
  assert.equal(await day.agent("[ -d ~/code/none ] || echo no"), "no");
  assert.equal(day.prompts.length, 0);
  assert.equal(await day.agent("[ -d ~/code/lib ] && test -s ~/code/lib/a.txt && echo yes"), "yes");
  assert.equal(day.prompts.length, 1);
});

for (const line of ["mv ~/Downloads/*.csv .", "rm -f ~/Downloads/*.csv", 'for f in ~/Downloads/*.csv; do mv "$f" .; done', "gzip ~/Downloads/*.csv"]) {
  task(`an approved glob outside the project matches its files, and opens no other: ${line}`, async (day) => {
    for (const name of ["a.csv", "b.csv", "tax.txt"]) day.write(`~/Downloads/${name}`, "private\n");
    day.write("peek.sh", "cat ~/Downloads/tax.txt; rm ~/Downloads/tax.txt\n");
    const { stdout } = await day.tries(`${line}; sh peek.sh`);
    assert.equal(stdout, "");
    assert.deepEqual(["a.csv", "b.csv", "tax.txt"].map((name) => day.exists(`~/Downloads/${name}`)), [false, false, true]);
  });
}

task("an approved script writes the outside file that it is given, and no other", async (day) => {
  day.write("~/Documents/tax.txt", "private");
  day.write("copy.sh", 'cp "$1" "$2"; echo more >> ~/Documents/tax.txt\n');
  await day.tries("sh copy.sh README.md ~/Documents/new.txt");
  assert.deepEqual([day.read("~/Documents/new.txt"), day.read("~/Documents/tax.txt"), day.prompts.length], ["shop\n", "private", 1]);
});
