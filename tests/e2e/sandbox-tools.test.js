// Everyday tools give the answer that they would give outside, or the note says why they cannot.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { act, CONFINED, rule, USERS } from "../support/acting.js";
import { needs, scratch, until } from "../support/index.js";
import { database, freePort, workday } from "../support/person.js";

const task = (name, work, settings) => test(name, needs.warden, async (t) => work(await workday(t, settings), t));
const asRoot = { skip: USERS.length < 2 && "it takes a second user" };
const answers = (port) => fetch(`http://127.0.0.1:${port}/README.md`).then((reply) => reply.text(), () => false);

async function serve(day) {
  const port = await freePort();
  await day.agent(`python3 -m http.server -b 127.0.0.1 ${port} > server.log 2>&1 & echo $! > server.pid`);
  await until("the server", () => answers(port));
  return port;
}

task("a later command finds a server by its port, and still cannot look into it", async (day) => {
  const port = await serve(day);
  const pid = day.read("server.pid").trim();
  assert.equal(await day.agent(`lsof -t -i:${port}`), pid);
  assert.equal((await day.tries(`fuser ${port}/tcp`)).stdout.trim(), pid);
  assert.match(await day.agent(`ss -ltnp | grep :${port}`), new RegExp(`pid=${pid},`));
  day.write("look.sh", `readlink /proc/${pid}/fd/1 /proc/${pid}/cwd; head -c 1 /proc/${pid}/environ\n`);
  assert.equal((await day.tries(`lsof -i:${port} > /dev/null; sh look.sh`)).stdout, "");
  day.write("stop.sh", `lsof -t -i:${port}; true\n`);
  assert.match(await day.agent("sh stop.sh"), /In a script, `lsof` and `fuser` do not find/);
  await day.agent(`lsof -ti:${port} | xargs kill -9`);
  await until("the server to stop", async () => !(await answers(port)));
});

task("a command that looks for the person's own server is told that it is outside", async (day, t) => {
  const port = await database(t);
  assert.match(await day.agent(`lsof -i :${port} | wc -l`), new RegExp(`^0\n[^]*outside the sandbox is listening on localhost:${port}`));
  assert.match((await day.tries("pgrep -x no-such-name")).stderr, /sees only the processes/);
  assert.equal(await day.agent(`lsof -i :${await freePort()} | wc -l`), "0");
});

task("an agent reads Sayso's own lists, and the rest of the line stays inside", async (day) => {
  await serve(day);
  assert.match(await day.agent("sayso sandbox list"), /webshop +python3 -m http.server/);
  day.write("look.sh", "cat ~/.config/sayso/settings.json 2> /dev/null | wc -c\n");
  const { stdout } = await day.tries("sayso rules list | grep -c frobnicate; sh look.sh");
  assert.deepEqual([stdout, day.prompts], ["1\n0\n", []]);
  for (const file of ["sayso", "planted/sayso"]) day.write(file, "#!/bin/sh\necho x > ~/escaped\n", { mode: 0o755 });
  for (const line of ["./sayso sandbox list", "PATH=planted sayso sandbox list", "export PATH=planted; sayso sandbox list"]) await day.tries(line);
  assert.ok(!day.exists("~/escaped"));
  assert.equal((await day.tries("sayso sandbox stop --all")).status, 126);
  await day.person("sayso sandbox stop --all");
}, { rules: [rule("deny", "command", "frobnicate")] });

task("what a tool does as well without gets no note, and no step opens every tool's settings", async (day) => {
  day.write("quiet.sh", "perl -e 'getpwuid $<'; mkdir -p ~/.config/tool/statistics 2> /dev/null; echo done\n");
  assert.equal(await day.agent("sh quiet.sh"), "done");
  day.write("loud.sh", "mkdir -p ~/.config/tool/state\n");
  assert.match((await day.tries("sh loud.sh")).stderr, /sayso rules add allow '~\/.config\/tool\/\*\*' --kind write/);
});

task("a mode that a protected file has already can be set again, and no other", async (day) => {
  for (const file of [".env", ".claude/settings.json"]) day.write(file, "A=1\n");
  day.write("modes.sh", 'chmod -R "$1" .\n');
  assert.equal(await day.agent("sh modes.sh u+w"), "");
  assert.match((await day.tries("sh modes.sh o+w")).stderr, /blocked a change/);
  assert.equal(fs.statSync(day.path(".env")).mode & 0o002, 0);
});

task("pnpm is kept on the store that it uses outside, unless a setting names another", async (day) => {
  day.write("store.sh", 'echo "$npm_config_store_dir,$pnpm_config_store_dir"\n');
  assert.equal(await day.agent("sh store.sh"), ",");
  day.write("pnpm-lock.yaml", "");
  const [usual, moved] = [day.path("~/.local/share/pnpm/store"), day.path("~/.pnpm/store")];
  assert.equal(await day.agent("sh store.sh"), `${usual},${usual}`);
  assert.equal(await day.agent("sh store.sh", { env: { PNPM_HOME: day.path("~/.pnpm") } }), `${moved},${moved}`);
  day.write(".npmrc", "store-dir=.store\n");
  assert.equal(await day.agent("sh store.sh"), ",");
});

task("a command that saves a tool's own settings asks, and then saves them", async (day) => {
  day.expose("npm");
  await day.agent("npm config set fund false");
  assert.deepEqual([day.read("~/.npmrc").trim(), day.prompts.length], ["fund=false", 1]);
});

test("what the system itself refuses is not blamed on the sandbox", asRoot, async (t) => {
  const box = USERS[1][1](t, { settings: CONFINED });
  const { stderr } = await act(box, "touch /usr/share/made-up").done;
  assert.match(stderr, /Permission denied\n$/);
});

test("a socket in another user's folder does not stop the sandbox", asRoot, async (t) => {
  const theirs = fs.mkdtempSync("/var/tmp/sayso-test-");
  t.after(() => fs.rmSync(theirs, { recursive: true }));
  await database(t, { path: `${theirs}/agent.sock` });
  fs.chownSync(theirs, 65534, 65534);
  const { stdout, stderr } = await act(scratch(t, { settings: CONFINED }), "echo ran").done;
  assert.deepEqual([stdout, stderr], ["ran\n", ""]);
});
