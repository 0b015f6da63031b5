import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { act, AUTO, hooked, rule, webServer } from "../support/acting.js";
import { needs, scratch, startKeyring } from "../support/index.js";
import { FRAMEWORKS } from "./secrets/frameworks.js";
import { command, madeUp, random } from "./secrets/planted.js";

const SEED = Number(process.env.SAYSO_SEED ?? 1);
const COMMANDS = Number(process.env.SAYSO_PLANTED ?? 40);
const KEYRINGS = {
  unlocked: () => {},
  locked: (keyring) => keyring.lock(),
  absent: (keyring) => keyring.daemon.stop(),
};

function storedFiles(box) {
  const files = fs.readdirSync(box.root, { recursive: true }).map((name) => join(box.root, name));
  return files.filter((file) => fs.lstatSync(file).isFile()).map((file) => fs.readFileSync(file, "latin1"));
}

for (const [state, put] of Object.entries(KEYRINGS)) {
  test(`a planted secret is nowhere, with the keyring ${state}`, state === "unlocked" ? needs.keyring : needs.secretService, async (t) => {
    const dice = random(SEED + state.length);
    const asked = [];
    const model = await webServer(t, async (request, response) => {
      asked.push(Buffer.concat(await request.toArray()).toString());
      response.end(JSON.stringify({ choices: [{ message: { content: '{"label": "RISKY", "reason": "unsure"}' } }] }));
    });
    const classifier = { endpoint: model.url, model: "mock" };
    const box = scratch(t, { settings: { enable_llm_classifier: true, classifier } });
    const keyring = await startKeyring(box);
    const stored = madeUp(dice);
    await box.sayso(["env", "set", "SHOP_VALUE"], { input: stored.value });
    await put(keyring);
    const secrets = Array.from({ length: COMMANDS }, (_, index) => (index % 2 ? stored : madeUp(dice)));
    const lines = secrets.map((secret) => command(dice, secret.value, secret === stored));
    const leaks = [];
    const look = (where, text) => {
      const at = Math.max(...secrets.flatMap(({ halves }) => halves.map((half) => text.indexOf(half.slice(0, 5)))));
      if (at >= 0) leaks.push(`${where}: ${text.slice(Math.max(0, at - 150), at + 60)}`);
    };

    const gate = box.terminal(["serve"]);
    await gate.expect(/Sayso is listening/);
    for (const line of lines) {
      const reply = hooked(box, line);
      await gate.expect(/Allow\? \[y\/n\] /);
      gate.write("n\n");
      look("a reply", (await reply).reply);
    }
    gate.write("\x03");
    const { stdout: screen } = await gate.done;
    look("the prompt", screen);

    const requests = lines.map((line) => `${JSON.stringify({ tool: "bash", command: line, cwd: box.project })}\n`);
    look("a suggestion", (await box.sayso(["check", "--json"], { input: requests.join("") })).stdout);
    box.writeSettings({ rules: [rule("deny", "command", "*")] });
    for (const line of lines) look("a refusal", (await hooked(box, line)).reply);
    storedFiles(box).forEach((text) => look("a file", text));
    const { stdout: log } = await box.sayso(["log", "--json", "--limit", `${2 * COMMANDS}`]);
    look("the log", log);
    storedFiles(box).forEach((text) => look("a file", text));
    asked.forEach((text) => look("the classifier", text));

    assert.deepEqual(leaks, []);
    assert.equal(log.trim().split("\n").length, 2 * COMMANDS);
    assert.match(screen, state === "unlocked" ? /\[secret\]/ : /could be a secret is \[hidden\]/);
    assert.equal(asked.length > 0, state === "unlocked");
  });
}

for (const [framework, { env, secrets, ordinary }] of Object.entries(FRAMEWORKS)) {
  test(`after a ${framework} .env is imported, only its secrets are masked`, needs.keyring, async (t) => {
    const box = scratch(t, { settings: AUTO });
    await startKeyring(box);
    box.write("settings.txt", env);
    const { stdout: shown } = await box.sayso(["env", "import", "settings.txt"]);
    assert.match(shown, /secret[^]*plain|plain[^]*secret/);
    box.write("ordinary.txt", ordinary);
    box.write("planted.txt", secrets.join("\n"));
    assert.equal((await act(box, "cat ordinary.txt").done).stdout, ordinary);
    assert.equal((await act(box, "cat planted.txt").done).stdout, secrets.map(() => "[secret]").join("\n"));
    const { stdout: environment } = await act(box, "env").done;
    assert.deepEqual(secrets.filter((secret) => environment.includes(secret)), []);
    assert.doesNotMatch(environment, /\$\{?(APP_NAME|POSTGRES_|NEXT_)/);
  });
}

test("an import in a terminal is shown first, can be changed, and keeps the choice", needs.keyring, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  box.write("vars", "SITE=orchard-north\nDEMO_TOKEN=plum7c41\nPORT=3000\n");
  const list = async () => JSON.parse((await box.sayso(["env", "list", "--json"])).stdout).filter(({ secret }) => secret).map(({ name }) => name);
  const terminal = box.terminal(["env", "import", "vars"]);
  await terminal.expect(/DEMO_TOKEN +secret\s+PORT +plain\s+SITE +plain[^]*\[y\/n\]/);
  assert.deepEqual(await list(), []);
  terminal.write("site demo_token\n");
  await terminal.expect(/DEMO_TOKEN +plain[^]*SITE +secret[^]*\[y\/n\]/);
  terminal.write("y\n");
  await terminal.done;
  assert.deepEqual(await list(), ["SITE"]);
  await box.sayso(["env", "import", "vars"]);
  assert.deepEqual(await list(), ["SITE"]);
  await box.sayso(["env", "import", "vars", "--plain=SITE", "--secret", "DEMO_TOKEN"]);
  assert.deepEqual(await list(), ["DEMO_TOKEN"]);
});

test("the settings that 0.1.0 marked secret are no longer masked, and its secrets still are", needs.keyring, async (t) => {
  const box = scratch(t, { settings: AUTO });
  await startKeyring(box);
  box.write("vars", "APP_NAME=Webshop\nDEBUG=1\nWORD=swordfish\n");
  await box.sayso(["env", "import", "vars", "--secret", "APP_NAME,DEBUG,WORD"]);
  const [file] = fs.readdirSync(box.path("~/.local/share/sayso/env")).map((name) => `~/.local/share/sayso/env/${name}`);
  const vars = ["APP_NAME", "DEBUG", "WORD"].map((name) => ({ name, secret: true }));
  box.write(file, JSON.stringify({ version: 1, project: box.project, vars, telltale_run: 4 }));
  assert.equal((await act(box, 'echo "$APP_NAME $DEBUG $WORD"').done).stdout, "Webshop 1 [secret]\n");
  assert.match((await box.sayso(["env", "list"])).stdout, /APP_NAME +plain\nDEBUG +plain\nWORD +secret/);
});

test("a folder keeps its variables when one above it becomes a project", needs.keyring, async (t) => {
  const box = scratch(t, { settings: AUTO });
  await startKeyring(box);
  box.project = box.path("~/notes/site");
  box.write("show.sh", "echo $STAGE");
  await box.sayso(["env", "set", "STAGE", "--plain"], { input: "draft" });
  box.writeSettings({ ...AUTO, projects: ["~/notes"] });
  assert.equal((await box.sayso(["run", "-c", "sh show.sh"])).stdout, "draft\n");
});

test("a secret that a stored rule holds is not printed with the rules", needs.keyring, async (t) => {
  const exact = (pattern) => ({ action: "allow", kind: "command", pattern, exact: true });
  const tool = { action: "allow", kind: "tool", pattern: "mcp__db__login", args: { login: { password: "fig-9d52-Leaf" } } };
  const box = scratch(t, { settings: { rules: [exact("mysql -udev -pplum7c41 shop"), exact("./login.sh pear-'8e63'-Root"), tool, exact("make")] } });
  await startKeyring(box);
  await box.sayso(["env", "set", "SHOP_VALUE"], { input: "pear-8e63-Root" });
  for (const args of [["rules"], ["rules", "list", "--json"], ["rules", "export"], ["config", "get", "rules"]]) {
    const { stdout, stderr } = await box.sayso(args);
    assert.match(stdout, /-p\[secret\] shop.*login\.sh \[secret\].*password.*\[secret\].*make/s);
    assert.doesNotMatch(stdout + stderr, /plum7c41|8e63|9d52/);
    assert.deepEqual(stderr.match(/rule \d holds a secret/g), [1, 2, 3].map((number) => `rule ${number} holds a secret`));
  }
  assert.match((await box.sayso(["rules", "add", "allow", "sshpass -p plum7c41 ssh *"])).stdout, /-p \[secret\].*plain text/s);
});

test("an import leaves out what needs more than the file, so commands still find their programs", needs.keyring, async (t) => {
  const box = scratch(t, { settings: AUTO });
  await startKeyring(box);
  box.write("vars", "PATH=./bin:$PATH\nspring.profile=dev\nSTAGE=${STAGE-draft}\n");
  const { status, stderr } = await box.sayso(["env", "import", "vars"]);
  assert.equal(status, 0);
  assert.match(stderr, /line 1 is left out: `PATH` needs.*line 2 is left out: `spring.profile`/s);
  assert.equal((await act(box, 'echo "$STAGE" | cat').done).stdout, "draft\n");
});

test("a password in the classifier's address is not printed with the settings", async (t) => {
  const box = scratch(t, { settings: { classifier: { endpoint: "https://me:plum7c41@model.test/v1" } } });
  for (const args of [["list"], ["list", "--json"], ["get", "classifier"], ["get", "classifier.endpoint"]]) {
    assert.match((await box.sayso(["config", ...args])).stdout, /me:\[secret\]@model/);
  }
});
