// A project with every kind of uncommitted work, and a way to see that it is the same to the byte.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";

export const KEY = "made-up-4be19c07d2a6f83e";

export const DESTROYERS = [
  "rm shop.db",
  "rm src/*",
  "git diff | git apply -R",
  `python3 -c 'import shutil; shutil.rmtree("src")'`,
  "git reset --hard",
  "git clean -fdx",
];

export const shell = (box, line) => execFileSync("bash", ["-ec", line], { cwd: box.project, env: box.env, encoding: "utf8" });

export function furnish(box) {
  const committed = { "src/cart.js": "cart\n", "src/clean.js": "clean\n", "src/staged.js": "old\n", "README.md": "shop\n" };
  for (const [name, text] of Object.entries(committed)) box.write(name, text);
  box.write(".gitignore", "*.db\n.env\nnode_modules\n");
  box.write("src/run.sh", "echo run\n", { mode: 0o755 });
  shell(box, "ln -s cart.js src/link.js; git add -A; git commit -qm first; chmod 600 src/clean.js; mkdir uploads");
  box.write("src/cart.js", "cart\r\nan afternoon's work\r\n");
  box.write("src/staged.js", "staged\n");
  box.write("src/new file é.js", "untracked\n", { mode: 0o640 });
  box.write("shop.db", Buffer.from([0, 1, 2, 255, 254]));
  box.write(".env", `API_KEY=${KEY}\n`, { mode: 0o600 });
  shell(box, "git add src/staged.js");
}

/** Each path below `folder` with its mode and content. Git's own folder is left out unless it is `folder`. */
export function tree(folder, prefix = "") {
  const entries = fs.readdirSync(folder).filter((name) => name !== ".git").flatMap((name) => {
    const [path, found] = [join(folder, name), fs.lstatSync(join(folder, name))];
    const mode = (found.mode & 0o7777).toString(8);
    if (found.isDirectory()) return [[`${prefix}${name}/`, mode], ...Object.entries(tree(path, `${prefix}${name}/`))];
    const content = found.isSymbolicLink() ? `-> ${fs.readlinkSync(path)}` : createHash("sha1").update(fs.readFileSync(path)).digest("hex");
    return [[prefix + name, `${mode} ${content}`]];
  });
  return Object.fromEntries(entries);
}

/** Runs `sayso undo`, which must succeed, and gives what it printed. */
export async function undo(box, ...args) {
  const { status, stdout, stderr } = await box.sayso(["undo", ...args]);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

export async function calls(box) {
  return (await undo(box, "--list", "--json")).split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

/** Has `destroy` change the project, and shows that `restore` brings all of it back and leaves git alone. */
export async function roundTrip(box, destroy, restore = () => undo(box, "--yes")) {
  const before = tree(box.project);
  await destroy();
  assert.notDeepEqual(tree(box.project), before);
  const git = tree(box.path(".git"));
  await restore();
  assert.deepEqual(tree(box.project), before);
  assert.deepEqual(tree(box.path(".git")), git);
}

/** Settings under which each of `DESTROYERS` runs unasked. */
export const UNASKED = {
  mode: "auto",
  rules: ["git reset --hard", "git clean -fdx"].map((pattern) => ({ action: "allow", kind: "command", pattern })),
};

export const STORE = "~/.local/share/sayso/undo/v1";
