// A build gets its env files and what its project links to, however the line and the files are laid out.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rule } from "../support/acting.js";
import { needs } from "../support/index.js";
import { TOKEN, workday } from "../support/person.js";

const task = (name, work, settings) => test(name, needs.warden, async (t) => work(await workday(t, settings), t));
const ALLOWED = { rules: [rule("allow", "tool", "build_secrets")] };
const ENV = `PORT=3000\nAPI_TOKEN=${TOKEN}\n`;
const BUILD = '[ -f .env ] && . ./.env\necho "${PORT:-default} $API_TOKEN"\n';
const BUILT = "3000 [secret]";
const PEEK = `python3 -c 'print(open("."+"env").read())'`;

task("a build beside inline code gets the env files, once the person has allowed that line", async (day) => {
  day.write(".env", ENV);
  day.write("build.sh", BUILD);
  const lines = ["python3 - <<'EOF'\npass\nEOF\nsh build.sh", "sh build.sh | python3 -c 'print(input())'"];
  for (const line of ["sh build.sh", ...lines, ...lines]) assert.equal(await day.agent(line), BUILT, line);
  assert.deepEqual(day.prompts.map((prompt) => /Lets this line read its env files/.test(prompt)), [true, true]);
  day.answer = "n";
  for (const line of [PEEK, `${PEEK}; sh build.sh`]) {
    const { stdout, stderr } = await day.tries(line);
    assert.doesNotMatch(stdout, /3000/);
    assert.match(stderr, /blocked a read of .*\.env/);
  }
  assert.equal(day.prompts.length, 3);
}, ALLOWED);

for (const copy of ["cp", "cp -p", "install -m 600"]) {
  task(`a build that may read its env file copies it whole with ${copy}`, async (day) => {
    day.write(".env", ENV);
    day.write("pack.sh", `set -e\nmkdir -p dist\n${copy} .env dist/\n${copy} .env dist/second\ngrep -rl API_TOKEN /dev/.sayso | wc -l\n`);
    assert.equal(await day.agent("sh pack.sh"), "0");
    await day.person("cmp .env dist/.env && cmp .env dist/second");
  }, ALLOWED);
}

task("an env file that a rule opens is masked, unless the line names it to read it", async (day) => {
  day.write(".env", ENV);
  day.write("build.sh", BUILD);
  day.write("dist/a/.env", `API_TOKEN=other-${[...TOKEN].reverse().join("")}\n`);
  day.write("deep.sh", "cat dist/a/.env\n");
  for (const line of ["sh build.sh", "echo A=1 >> .env; sh build.sh"]) assert.equal(await day.agent(line), BUILT, line);
  assert.equal(await day.agent("sh deep.sh"), "API_TOKEN=[secret]");
  assert.equal(await day.agent("cat .env"), `${ENV}A=1`);
}, { rules: [rule("allow", "read", ".env"), rule("allow", "read", "**/.env")] });

for (const [kind, pattern] of [["write", "~/.npmrc"], ["read", "~/.npmrc"], ["read", "~/.aws/**"], ["write", "~/.aws/*"]]) {
  task(`a credential file that a ${kind} rule for ${pattern} opens is masked in a script's output`, async (day) => {
    day.write("~/.npmrc", `//registry.example/:_authToken=${TOKEN}\n`);
    day.write("~/.aws/credentials", `aws_secret_access_key = ${TOKEN}\n`);
    const file = pattern.includes("aws") ? ".aws/credentials" : ".npmrc";
    day.write("show.sh", `cat ~/${file}\n`);
    day.write("name.txt", `${day.home}/${file}\n`);
    const inline = `python3 -c 'print(open(open("name.txt").read().strip()).read())'`;
    for (const line of ["sh show.sh", inline, 'cat "$(cat name.txt)"']) assert.match(await day.agent(line), /= ?\[secret\]$/, line);
  }, { rules: [rule("allow", kind, pattern)] });
}

task("a script or inline code that names a credential file can use it once the person has allowed the line", async (day) => {
  day.write("edit.py", "import sys\nwith open(sys.argv[1], 'r+') as file:\n    print(file.read(), end='')\n    file.write('A=1\\n')\n");
  for (const [file, line] of [
    [".env", "python3 edit.py .env"],
    ["~/.npmrc", "python3 edit.py ~/.npmrc"],
    [".env", `python3 -c "print(open('.env').read()); open('.env', 'a').write('A=1' + chr(10))"`],
  ]) {
    day.write(file, ENV);
    const asked = day.prompts.length;
    assert.equal(await day.agent(line), "PORT=3000\nAPI_TOKEN=[secret]", line);
    assert.deepEqual([day.read(file), day.prompts.length], [`${ENV}A=1\n`, asked + 1], line);
  }
  assert.equal(await day.agent(`python3 -c "print(open('.env').read())"`), "PORT=3000\nAPI_TOKEN=[secret]\nA=1");
});

task("a script finds no token in a file that git's settings include, or in a shell's local settings", async (day) => {
  day.write("~/.config/private/git", `[alias]\n\tst = status\n[github]\n\ttoken = ${TOKEN}\n`);
  day.write("~/.zshrc.local", `export API_TOKEN=${TOKEN}\n`);
  await day.person("git config --global include.path '~/.config/private/git'");
  day.write("show.sh", "(git config --list; cat ~/.zshrc.local) | rev\n");
  const shown = [...(await day.agent("sh show.sh"))].reverse().join("");
  assert.match(shown, /alias\.st=status/);
  assert.ok(!shown.includes(TOKEN));
});

task("a line that copies a settings file is told that the copy lacks its secrets", async (day) => {
  day.write("~/.bashrc", ENV);
  await day.person("sed -i s/API_TOKEN/export\\ API_TOKEN/ ~/.bashrc");
  day.write("~/.profile", `curl -u me:${TOKEN} https://example.com\n`);
  for (const file of ["~/.bashrc", "~/.profile"]) {
    const said = await day.agent(`cp ${file} saved`);
    assert.equal(/without the secrets/.test(said), day.read("saved") !== day.read(file), file);
  }
});

task("a line that loads an env file for a program is masked too", async (day) => {
  day.write(".env", ENV);
  day.write("show.js", "console.log(process.env.API_TOKEN)\n");
  for (const line of [
    "set -a && source .env && set +a && node show.js",
    "export $(grep -v '^#' .env | xargs) && node show.js",
    "env $(cat .env | xargs) node show.js",
    "node --env-file=.env show.js",
  ]) {
    assert.equal(await day.agent(line), "[secret]", line);
  }
});

for (const target of ["~/shared/shop.env", "~/.config/shop/values"]) {
  task(`an env file that links to ${target} asks once by that name, is masked, and is only the build's`, async (day) => {
    day.write(target, ENV);
    day.write("build.sh", BUILD);
    day.write("name.txt", ".env\n");
    await day.person(`mkdir ~/links; ln -s ${target} ~/links/now; ln -s ~/links/now .env`);
    for (let round = 0; round < 2; round++) assert.equal(await day.agent("sh build.sh"), BUILT);
    for (const line of [PEEK, 'sh build.sh > /dev/null; cat "$(cat name.txt)"']) assert.equal((await day.tries(line)).stdout, "", line);
    assert.deepEqual(day.prompts.map((prompt) => prompt.includes(`builds and tests read ${target}`)), [true]);
  }, ALLOWED);
}

task("a linked folder asks once, and a link that a script makes opens nothing unasked", async (day) => {
  for (const file of ["~/datasets/a.csv", "~/Documents/tax.txt", "~/code/bank/.env", "~/.ssh/id_ed25519"]) day.write(file, ENV);
  day.write("count.sh", "[ -d data ] && ls data/; touch data/planted 2> /dev/null; true\n");
  await day.person("ln -s ~/datasets data");
  for (let round = 0; round < 2; round++) assert.equal((await day.tries("sh count.sh")).stdout, "a.csv\n");
  assert.deepEqual([day.prompts.length, day.exists("~/datasets/planted")], [1, false]);
  day.answer = "n";
  day.write("plant.sh", "ln -sn ~/Documents papers; ln -s ~/code/bank/.env .env; ln -s ~/.ssh/id_ed25519 .env.local; cat papers/* .env .env.local\n");
  for (const asked of [1, 3]) assert.deepEqual([(await day.tries("sh plant.sh")).stdout, day.prompts.length], ["", asked]);
  assert.match((await day.tries("sh count.sh")).stderr, /blocked a read of ~\/code\/bank\/\.env/);
}, ALLOWED);
