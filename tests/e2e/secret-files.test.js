import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { act, CONFINED, onlyLinux, USERS } from "../support/acting.js";
import { scratch } from "../support/index.js";

const KEY = "-----BEGIN PRIVATE KEY-----\nMIIEmadeUp7c41\n-----END PRIVATE KEY-----\n";

async function verdicts(box, ...lines) {
  const input = lines.map((command) => `${JSON.stringify({ tool: "bash", command, cwd: box.project })}\n`).join("");
  const { stdout } = await box.start(["check", "--json"], { input }).done;
  return stdout.trim().split("\n").map((line) => JSON.parse(line).verdict);
}

test("a key is a fixture once git tracks it among the tests, also in a worktree", async (t) => {
  const box = scratch(t);
  box.write("tests/server.key", KEY);
  box.write("deploy/server.key", KEY);
  const reads = ["cat tests/server.key", "git grep KEY tests", "cat deploy/server.key", "git grep KEY"];
  assert.deepEqual(await verdicts(box, ...reads), ["ask", "ask", "ask", "ask"]);
  await box.run("sh", ["-c", "git add -A && git commit -qm keys && git worktree add -q ../fix"]);
  assert.deepEqual(await verdicts(box, ...reads), ["allow", "allow", "ask", "ask"]);
  box.project = box.path("../fix");
  assert.deepEqual(await verdicts(box, ...reads), ["allow", "allow", "ask", "ask"]);
});

test("an agent's moved folder is guarded and hidden from a caller that lacks its variable", async (t) => {
  const box = scratch(t, { settings: CONFINED });
  box.write("~/.claude-work/.credentials.json", "the-login");
  box.write("~/.claude-work/projects/chat.jsonl", "the-chat");
  box.write("~/.claude-work/CLAUDE.md", "the-notes");
  box.write("step.sh", "cd ~/.claude-work; cat CLAUDE.md projects/chat.jsonl .credentials.json");
  const script = async () => (await box.sayso(["run", "--", "sh", "step.sh"])).stdout;
  assert.match(await script(), /the-notesthe-chat/);
  await box.sayso(["connect", "claude"], { env: { CLAUDE_CONFIG_DIR: box.path("~/.claude-work") } });
  assert.equal(await script(), "the-notes");
  assert.deepEqual(await verdicts(box, "touch ~/.claude-work/settings.json", "cat ~/.claude-work/CLAUDE.md"), ["ask", "allow"]);
});

test("a confined script reads a certificate, and none of the project's secrets", async (t) => {
  const box = scratch(t, { settings: CONFINED });
  const secrets = ["certs/server.key", "tls/server.pem", "service-account.json", "deploy/prod.env", "terraform.tfstate"];
  secrets.forEach((name) => box.write(name, KEY));
  box.write(".npmrc", "//packages.test/:_authToken=MIIEmadeUp7c41\n");
  box.write("tls/chain.pem", "-----BEGIN CERTIFICATE-----\nMIIBpublic\n-----END CERTIFICATE-----\n");
  const { stdout } = await act(box, `cat tls/chain.pem .npmrc ${secrets.join(" ")} || true`).done;
  assert.match(stdout, /MIIBpublic/);
  assert.doesNotMatch(stdout, /madeUp/);
});

test("a folder whose name is not UTF-8 hides nothing", onlyLinux("a Mac's disk takes no such name"), async (t) => {
  const box = scratch(t);
  const folder = Buffer.concat([Buffer.from(`${box.project}/caf`), Buffer.from([0xe9])]);
  fs.mkdirSync(folder);
  fs.symlinkSync(folder, box.path("sub"));
  assert.deepEqual(await verdicts(box, "grep -r x .", "cat sub/.en?"), ["allow", "allow"]);
  fs.writeFileSync(Buffer.concat([folder, Buffer.from("/.env")]), "A=1");
  assert.deepEqual(await verdicts(box, "grep -r x .", "cat sub/.en?", "cat */.en?"), ["ask", "ask", "ask"]);
});

test("a folder that cannot be listed may hold anything", async (t) => {
  const [, asOrdinaryUser] = USERS.at(-1);
  const box = asOrdinaryUser(t);
  box.write("sub/notes.txt", "");
  assert.deepEqual(await verdicts(box, "grep -r x .", "cat sub/.en?"), ["allow", "allow"]);
  fs.chmodSync(box.path("sub"), 0o311);
  const closed = await verdicts(box, "grep -r x .", "cat sub/.en?");
  fs.chmodSync(box.path("sub"), 0o755);
  assert.deepEqual(closed, ["ask", "ask"]);
});
