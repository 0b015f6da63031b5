// What the packages hold, and how the AppImage starts. `tests/packaging/check` installs them in a fresh root.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CONFINED, onlyLinux, rule } from "../support/acting.js";
import { BIN, ROOT, scratch, startApp } from "../support/index.js";

const LINUX = onlyLinux("an AppImage is for Linux");
const BINARIES = ["sayso", "sayso-hook", "sayso-app"];

test("the command alone is built from nothing that needs a desktop", () => {
  const args = ["tree", "--locked", "--package", "sayso", "--no-default-features", "--edges", "no-dev", "--prefix", "none"];
  const crates = execFileSync("cargo", args, { cwd: ROOT, encoding: "utf8" }).match(/^\S+/gm);
  assert.ok(crates.includes("sayso-cli"));
  assert.deepEqual(crates.filter((name) => /^(tauri|gtk|glib|webkit|libdbus|libsecret|x11|objc2-app-kit)/.test(name)), []);
});

test("each package has its binaries, and each menu entry starts the app", onlyLinux("these packages are for Linux"), (t) => {
  const box = scratch(t);
  const built = join(box.root, "debug");
  fs.mkdirSync(built);
  for (const name of BINARIES) fs.copyFileSync(join(BIN, name), join(built, name), fs.constants.COPYFILE_FICLONE);
  // With an empty runtime, the AppImage is its squashfs.
  const env = { ...process.env, CARGO_TARGET_DIR: box.root, SAYSO_APPIMAGE_RUNTIME: "/dev/null" };
  execFileSync(join(ROOT, "src-tauri/packaging/bundle"), ["debug"], { env, stdio: "pipe" });

  const command = ["sayso", "sayso-hook"];
  for (const [unpack, binaries] of [
    ["dpkg-deb --extract ../deb/*.deb .", BINARIES],
    ["bsdtar -xf ../rpm/*.rpm", BINARIES],
    ["unsquashfs -force -dest . ../appimage/*.AppImage && test -x AppRun && test -s .DirIcon", BINARIES],
    ["dpkg-deb --extract ../command/*.deb .", command],
    ["mkdir usr && tar -xf ../command/*.tar.gz --strip-components=1 -C usr", command],
  ]) {
    const root = fs.mkdtempSync(join(built, "bundle/unpacked"));
    execFileSync("sh", ["-c", unpack], { cwd: root, stdio: "pipe" });
    assert.deepEqual(fs.readdirSync(join(root, "usr/bin")).sort(), binaries.toSorted(), unpack);
    const entry = join(root, "usr/share/applications/Sayso.desktop");
    const starts = fs.existsSync(entry) ? fs.readFileSync(entry, "utf8").match(/^Exec=(.*)/m)[1] : undefined;
    assert.equal(starts, binaries === command ? undefined : "sayso-app", unpack);
    fs.rmSync(root, { recursive: true });
  }
});

/** Lays out the AppImage's files in a new folder, as each start of it does. */
function mountImage(box) {
  const folder = fs.mkdtempSync(join(box.root, "mount"));
  fs.mkdirSync(join(folder, "usr/bin"), { recursive: true });
  for (const name of BINARIES) fs.symlinkSync(join(BIN, name), join(folder, "usr/bin", name));
  fs.copyFileSync(join(ROOT, "src-tauri/packaging/AppRun"), join(folder, "AppRun"));
  const env = { APPIMAGE: box.path("~/Sayso.AppImage"), APPDIR: folder, PATH: "/usr/bin:/bin" };
  const program = join(folder, "AppRun");
  return { program, env, run: (...args) => box.run(program, args, { env }), unmount: () => fs.rmSync(folder, { recursive: true }) };
}

/** Connects Claude Code from an image that is then gone, and gives a function that calls the hook as its settings say. */
async function connectFromImage(box) {
  const image = mountImage(box);
  const { status, stderr } = await image.run("connect", "claude", "--yes");
  assert.equal(status, 0, stderr);
  image.unmount();
  const [hook] = JSON.parse(box.read("~/.claude/settings.json")).hooks.PreToolUse[0].hooks;
  return async (command) => {
    const input = JSON.stringify({ session_id: "s", cwd: box.project, tool_name: "Bash", tool_input: { command } });
    const { stdout } = await box.run("/bin/sh", ["-c", hook.command], { input, env: { PATH: "/usr/bin:/bin" } });
    return JSON.parse(stdout).hookSpecificOutput;
  };
}

test("a hook that the AppImage installed outlives its mount, confines a command and guards its own files", LINUX, async (t) => {
  const box = scratch(t, { settings: { ...CONFINED, rules: [rule("deny", "command", "frobnicate")] } });
  const hook = await connectFromImage(box);
  for (const command of ["frobnicate", ...BINARIES.map((name) => `rm ~/.local/bin/${name}`)]) {
    assert.equal((await hook(command)).permissionDecision, "deny", command);
  }

  box.write("act.sh", "touch inside ~/outside\n");
  await box.run("/bin/bash", ["-c", (await hook("bash act.sh")).updatedInput.command]);
  assert.deepEqual([box.exists("inside"), box.exists("~/outside")], [true, false]);
});

test("the AppImage starts the app, and replaces only a copy that differs", LINUX, async (t) => {
  const box = scratch(t);
  const hook = await connectFromImage(box);
  box.write("~/.local/bin/sayso-app", "another version");
  const image = mountImage(box);
  const app = await startApp(box, { command: [image.program, ["--background"]], env: image.env });
  image.unmount();
  assert.deepEqual(app.child.stderr.match(/^Installed .*/gm), [`Installed ${box.path("~/.local/bin/sayso-app")}`]);
  // Tauri would take this for the path to start at login.
  assert.doesNotMatch(fs.readFileSync(`/proc/${app.pid}/environ`, "utf8"), /APPIMAGE/);

  const call = hook("npm install left-pad");
  await (await app.popup()).allow();
  assert.equal((await call).permissionDecision, "allow");
});

test("an AppImage that cannot copy itself says why", LINUX, async (t) => {
  const box = scratch(t);
  box.write("~/.local/bin", "a file in the way");
  const { status, stderr } = await mountImage(box).run("hook", "claude");
  assert.equal(status, 2);
  assert.match(stderr, /error: cannot copy Sayso to .*\.local\/bin\nhelp: /);
});
