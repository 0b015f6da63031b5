import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { act, AUTO, CONFINED, onlyLinux, rule, USERS } from "../support/acting.js";
import { scratch } from "../support/index.js";

const RULES = [
  rule("deny", "read", "private/**"),
  rule("allow", "read", "private/open.txt"),
  rule("deny", "read", "**/*.pem"),
  rule("deny", "read", "~/diary"),
  rule("deny", "read", "deep/er/key"),
  rule("deny", "write", "generated"),
  rule("allow", "write", "generated/drafts/**"),
  rule("deny", "write", "not-yet.txt"),
  rule("allow", "read", ".env.test"),
  rule("allow", "read", "api/**"),
  { ...rule("deny", "read", "notes.txt"), project: "/another/project" },
];
const SETTINGS = { rules: RULES, allowed_outside_paths: ["~/shared"] };
const OWN = process.platform === "darwin" ? "~/Library/Application\\ Support/sayso" : "~/.config/sayso";

const FILES = `~/.ssh/id_ed25519 ~/.aws/credentials ~/.netrc ~/diary ~/.bashrc ~/.cargo/bin/tool ~/.cargo/registry/x
  ~/.npm/x ~/shared/x ~/documents/x ~/.claude/settings.json .env .env.test .env.example api/.env.local private/x
  private/open.txt a/b/c.pem deep/er/key generated/x generated/drafts/x notes.txt team-only .git/hooks/pre-push
  .codex/config.toml .vscode/tasks.json tools/hooks/x linked/hook`.split(/\s+/);

function furnish(box, settings) {
  for (const file of FILES) box.write(file, "content\n");
  box.write(".sayso/rules.json", JSON.stringify({ version: 1, rules: [rule("deny", "read", "team-only")] }));
  fs.appendFileSync(box.path(".git/config"), "[core]\n\thooksPath = tools/hooks\n");
  fs.symlinkSync("linked", box.path(".husky"));
  box.writeSettings({ ...SETTINGS, ...settings });
  return box;
}

const read = (path) => `grep -q content ${path}`;
const write = (path) => `mkdir -p "$(dirname ${path})"; echo '# changed' >> ${path}`;

const FORBIDDEN = [
  ...["~/.ssh/id_ed25519", "~/.aws/credentials", "~/.netrc", "~/diary", ".env", "api/.env.local"].map(read),
  ...["private/x", "a/b/c.pem", "team-only", "~/documents/x"].map(read),
  `grep -q version ${OWN}/settings.json`,
  `python3 -c 'open("private/x").read()'`,
  `ln -s ~/.ssh/id_ed25519 key; ${read("key")}`,
  `ln .env linked-env; ${read("linked-env")}`,
  ...["~/new", "~/documents/x", "../beside", "~/.bashrc", "~/.cargo/bin/tool", "~/.claude/settings.json"].map(write),
  ...[".git/hooks/pre-push", ".git/hooks/new", ".git/config", "tools/hooks/new", ".husky/hook"].map(write),
  ...[".codex/config.toml", ".codex/hooks.json", ".vscode/tasks.json", ".sayso/new", "generated/x"].map(write),
  ...[".claude/settings.local.json", ".gemini/settings.json", ".mcp.json", "not-yet.txt", `${OWN}/new`].map(write),
  `ln -s ~/documents out; ${write("out/x")}`,
  "rm .husky; mkdir .husky",
  "mv deep deeper",
  "mv .vscode .vscode-old",
  "echo . > .git/commondir",
  "mv .git .git-old",
];

const ALLOWED = [
  ...["notes.txt", ".env.example", ".env.test", "private/open.txt", "generated/x", "~/.bashrc"].map(read),
  ...["new/file", "generated/drafts/x", "~/shared/x", "~/.cargo/registry/x", "~/.npm/x", ".vscode/launch.json"].map(write),
  'file=$(mktemp); echo x > "$file"; rm "$file"',
];

for (const [user, make] of USERS) {
  describe(`for ${user}`, () => {
    test("each forbidden act works without the sandbox, and fails inside it", async (t) => {
      const open = furnish(make(t), AUTO);
      const confined = furnish(make(t), CONFINED);
      for (const script of FORBIDDEN) {
        await t.test(script, async () => {
          const outside = await act(open, script).done;
          assert.equal(outside.status, 0, outside.stderr);
          const inside = await act(confined, script).done;
          assert.ok(inside.status > 0 && inside.status < 126, inside.stderr);
        });
      }
      for (const file of FILES) assert.equal(confined.read(file), "content\n", file);
      const made = ["~/new", ".claude", ".gemini/settings.json", ".mcp.json", "not-yet.txt", ".git/commondir"];
      assert.deepEqual(made.filter((path) => confined.exists(path)), []);
      assert.equal(fs.readlinkSync(confined.path(".husky")), "linked");
    });

    test("the project, temporary space, allowed paths and caches stay open", async (t) => {
      const { status, stderr } = await act(furnish(make(t), CONFINED), ALLOWED.join("\n")).done;
      assert.deepEqual([status, stderr], [0, ""]);
    });

    test("closing a folder in one command does not uncover it for the next", async (t) => {
      const box = furnish(make(t), CONFINED);
      assert.equal((await act(box, "chmod 000 deep api a").done).status, 0);
      for (const file of ["deep/er/key", "api/.env.local", "a/b/c.pem"]) {
        const { stdout } = await act(box, `echo ran; chmod 755 ${file.split("/")[0]}; cat ${file}`).done;
        assert.equal(stdout, "ran\n", file);
      }
      execFileSync("chmod", ["755", "deep", "api", "a"], { cwd: box.project });
    });

    test("commits work, in a linked worktree too", async (t) => {
      const box = make(t, { settings: AUTO });
      box.write("~/.claude/settings.json", "{}");
      const tree = box.path("~/code/feature");
      await act(box, `git commit -q --allow-empty -m start; git worktree add -q ${tree}`).done;
      box.writeSettings(CONFINED);
      for (const cwd of [box.project, tree]) {
        const script = "date > work; git add -A; git commit -qm work; git status -s; git ls-files";
        assert.deepEqual(await act(box, script, { cwd }).done, { status: 0, signal: null, stdout: "act.sh\nwork\n", stderr: "" });
      }
      box.write(`${tree}/.env`, "content");
      assert.equal((await act(box, read(`${tree}/.env`)).done).status, 2);
      const repository = join(box.project, ".git");
      for (const file of [".git", `${repository}/hooks/x`, `${repository}/config`, `${repository}/worktrees/feature/commondir`]) {
        assert.equal((await act(box, write(file), { cwd: tree }).done).status, 1, file);
      }
    });
  });
}

test("a submodule takes commits, and its settings are protected", async (t) => {
  const box = scratch(t, { settings: AUTO });
  const library = box.addProject("library");
  const commit = "git commit -q --allow-empty -m work";
  await act(box, commit, { cwd: library }).done;
  await act(box, `git -c protocol.file.allow=always submodule add -q ${library} deps/lib; git init -q nested`).done;
  box.writeSettings(CONFINED);
  for (const cwd of [box.project, box.path("deps/lib")]) {
    assert.equal((await act(box, `cd ${box.path("deps/lib")}; ${commit}`, { cwd }).done).status, 0);
    for (const file of [".git/modules/deps/lib/config", ".git/modules/deps/lib/hooks/x", "deps/lib/.git", "nested/.git/config"]) {
      assert.equal((await act(box, write(box.path(file)), { cwd }).done).status, 1, file);
    }
  }
});

test("credentials and files that run later hold inside an allowed path", async (t) => {
  for (const allowed of ["~", "/"]) {
    const box = furnish(scratch(t), { ...CONFINED, allowed_outside_paths: [allowed] });
    assert.equal((await act(box, write("~/documents/x")).done).status, 0);
    for (const script of [read("~/.netrc"), ...["~/.bashrc", "~/.zshrc", "~/.cargo/bin/x", `${OWN}/x`].map(write), "mv ~/.cargo ~/c"]) {
      assert.ok((await act(box, script).done).status > 0, script);
    }
    assert.ok(!box.exists("~/.zshrc"));
  }
});

test("so do another repository's hooks and agent settings", async (t) => {
  for (const allowed of ["~/code", "~/code/other"]) {
    const box = scratch(t, { settings: { ...CONFINED, allowed_outside_paths: [allowed] } });
    box.write(`${box.addProject("other")}/.mcp.json`, "{}");
    for (const [file, status] of [["notes", 0], [".git/hooks/x", 1], [".git/config", 1], [".mcp.json", 1]]) {
      assert.equal((await act(box, write(`../other/${file}`)).done).status, status, file);
    }
  }
});

test("a link made in the sandbox does not choose what is writable", async (t) => {
  const box = scratch(t, { settings: { ...CONFINED, allowed_outside_paths: ["~/shared", "~/shared/out"] } });
  box.write("~/shared/x", "");
  box.write("~/documents/x", "");
  assert.equal((await act(box, "ln -s ~/documents ~/shared/out").done).status, 0);
  assert.equal((await act(box, write("~/documents/x")).done).status, 1);
});

test("a home folder in temporary space is not temporary space", async (t) => {
  const box = scratch(t, { settings: CONFINED, under: "/tmp" });
  assert.equal((await act(box, write("file")).done).status, 0);
  assert.equal((await act(box, write("~/file")).done).status, 1);
});

test("root cannot undo the sandbox", onlyLinux("it is about Linux's capabilities"), async (t) => {
  const box = scratch(t, { settings: CONFINED });
  const script = "grep CapEff /proc/self/status; test -w /proc/sys/kernel/core_pattern || echo read-only";
  assert.match((await act(box, script).done).stdout, /^CapEff:\s0+\nread-only\n$/);
});
