// Makes home-0.1.0.tar.gz, a home folder that Sayso 0.1.0 has been used in, and answers-0.1.0.json, what 0.1.0 said about it.
// The keyring in it is gnome-keyring's own file, with the password "password" and made-up secrets.
//
//   git worktree add ../sayso-0.1.0 da4247a
//   (cd ../sayso-0.1.0 && cargo build --locked --bin sayso)
//   SAYSO_BIN_DIR=../sayso-0.1.0/target/debug node tests/e2e/upgrade/record.js

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { BIN, scratch, startKeyring, which } from "../../support/index.js";
import {
  AGENT_FILES, AGENTS, ANSWERS, ARCHIVE, BLOG, CLASSIFIER_KEY, LOGGED_PASSWORD, machine, SAYSO, VARIABLES, WEBSHOP,
} from "./machine.js";

const SETTINGS = {
  presets: "build,git",
  wrappers: "with-env --",
  read_only_commands: "shopctl status",
  allowed_outside_paths: "/opt/shared",
  ask_timeout_seconds: "300",
  "classifier.model": "small",
  "sandbox.network": "off",
  first_run_done: "on",
  // So that the calls do not expire as the recording gets older.
  activity_days: "36500",
};

const RULES = [
  ["deny", "git push --force", "--reason", "Open a pull request"],
  ["ask", "cargo build --release"],
  ["allow", "./deploy staging", "--exact", "--project"],
  ["deny", "customers/**", "--kind", "read"],
  ["allow", "docs/**", "--kind", "write", "--project"],
  ["allow", "docs.example.test", "--kind", "domain"],
  ["allow", "mcp__tracker__comment", "--kind", "tool", "--arg", "board=shop"],
];

const box = scratch();
const { sayso, start, json, log, verdicts } = machine(box, BIN);

function hook(command, cwd = WEBSHOP) {
  const input = JSON.stringify({ session_id: "s", cwd, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } });
  return sayso(["hook", "claude"], { input, cwd });
}

async function writeTeamRules() {
  for (const [project, allowed, denied] of [["webshop", "shopctl seed", "shopctl reset"], ["blog", "blogctl publish", "blogctl reset"]]) {
    const rules = [{ action: "allow", kind: "command", pattern: allowed }, { action: "deny", kind: "command", pattern: denied }];
    box.write(`~/code/${project}/.sayso/rules.json`, JSON.stringify({ version: 1, rules }));
  }
  // The blog's stay unreviewed.
  const [, hash] = (await sayso(["rules", "review"])).match(/--accept (\w+)/);
  await sayso(["rules", "review", "--accept", hash]);
}

async function setVariables() {
  await sayso(["env", "set", "API_TOKEN"], { input: VARIABLES.API_TOKEN });
  await sayso(["env", "set", "SIGNING_KEY"], { input: VARIABLES.SIGNING_KEY });
  await sayso(["env", "set", "STAGE", "--plain"], { input: VARIABLES.STAGE });
  const file = box.write(".env", `DATABASE_URL=${VARIABLES.DATABASE_URL}\nDEBUG=${VARIABLES.DEBUG}\n`);
  await sayso(["env", "import", ".env"]);
  fs.rmSync(file);
  await sayso(["config", "set-key"], { input: CLASSIFIER_KEY });
}

async function answerInTerminal() {
  const serve = start(which("script"), ["-qfec", `exec ${SAYSO} serve`, "/dev/null"], { input: null, env: { TERM: "xterm" } });
  await serve.expect(/Sayso is listening/);
  const answers = [["npm install left-pad", "x"], ["npm install right-pad", "n Use padEnd"], ["./migrate", "y"]];
  for (const [command, answer] of answers) {
    const call = hook(command);
    await serve.expect(/\[y\/n\]/);
    serve.write(`${answer}\n`);
    await call;
  }
  await hook("git push --force");
  await hook(`sshpass -p ${LOGGED_PASSWORD} git push --force`);
  serve.write("\x03");
  await serve.done;
}

function pack() {
  // A ticket lasts for minutes, and names the session bus of the machine that it was made on.
  const left = [".git", ".gitconfig", "tickets"].map((name) => `--exclude=${name}`);
  const options = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", ...left];
  execFileSync("tar", ["--create", "--gzip", "--file", ARCHIVE, ...options, "--directory", box.home, "."]);
  assert.ok(!gunzipSync(fs.readFileSync(ARCHIVE)).includes(box.root), "the archive names a folder of this machine");
}

try {
  assert.equal(await sayso(["--version"]), "sayso 0.1.0\n");
  await startKeyring(box);
  for (const [key, value] of Object.entries(SETTINGS)) await sayso(["config", "set", key, value]);
  for (const rule of RULES) await sayso(["rules", "add", ...rule]);
  await writeTeamRules();
  await setVariables();
  for (const [file, text] of Object.entries(AGENT_FILES)) box.write(file, text);
  for (const agent of AGENTS) await sayso(["connect", agent, "--yes", ...(agent === "gemini" ? ["--remove-own-prompt"] : [])]);
  await answerInTerminal();
  // With no gate running these wait in the spool, so the home is packed before `sayso log` moves them to the database.
  await hook("ls", BLOG);
  await hook(`sshpass -p ${LOGGED_PASSWORD} blogctl reset`, BLOG);
  pack();

  const answers = {
    settings: await json("config", "list", "--json"),
    rules: await json("rules", "export"),
    variables: await json("env", "list", "--json"),
    verdicts: await verdicts(),
    activity: await log(),
  };
  fs.writeFileSync(ANSWERS, `${JSON.stringify(answers, null, 1)}\n`);
} finally {
  await box.close();
}
