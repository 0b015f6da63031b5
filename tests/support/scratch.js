import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { Child } from "./child.js";
import { BIN, MAC, SAYSO, SYSTEM_PATH, which } from "./programs.js";
import { until } from "./until.js";

const CONFIG = MAC ? "Library/Application Support" : ".config";
/** BSD's `script` refuses an input that is a socket, as Node's are. */
const ON_A_TERMINAL = "import os, pty, sys; code = os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])); sys.exit(128 - code if code < 0 else code)";

/**
 * A home folder with one git project, and an environment that knows nothing else. It is not under
 * /tmp, which Sayso treats as temporary space. Removed after the test `t`, or by `box.close()`.
 */
export function scratch(t, { settings, under = join(homedir(), ".cache/sayso-tests") } = {}) {
  fs.mkdirSync(under, { recursive: true });
  const box = new Box(fs.realpathSync(fs.mkdtempSync(join(under, "t"))));
  t?.after(() => box.close());
  if (settings) box.writeSettings(settings);
  return box;
}

class Box {
  #children = [];

  constructor(root) {
    this.root = root;
    this.home = join(root, "home");
    this.settingsFile = join(this.home, CONFIG, "sayso/settings.json");
    for (const folder of ["home", "bin", "run"]) fs.mkdirSync(join(root, folder), { mode: 0o700 });
    this.env = {
      HOME: this.home,
      PATH: [BIN, join(root, "bin"), ...SYSTEM_PATH].join(delimiter),
      XDG_RUNTIME_DIR: join(root, "run"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
    };
    this.expose("node");
    fs.writeFileSync(join(this.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.test\n");
    this.project = this.addProject("webshop");
  }

  /** Puts one of the developer's programs on this PATH. */
  expose(name) {
    fs.symlinkSync(which(name), join(this.root, "bin", name));
  }

  /** Makes `~/code/NAME` a git work tree, and returns its path. */
  addProject(name) {
    const folder = join(this.home, "code", name);
    execFileSync("git", ["init", "--quiet", "--initial-branch=main", folder], { env: this.env });
    return folder;
  }

  /** A path in the project, or below the home folder if it starts with `~/`. */
  path(name) {
    return name.startsWith("~/") ? join(this.home, name.slice(2)) : resolve(this.project, name);
  }

  write(name, content, options) {
    const path = this.path(name);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content, options);
    return path;
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  writeSettings(settings) {
    const draft = this.write(`${this.settingsFile}.draft`, JSON.stringify({ version: 1, ...settings }, null, 2));
    fs.renameSync(draft, this.settingsFile);
  }

  readSettings() {
    return JSON.parse(this.read(this.settingsFile));
  }

  /** Starts a program in the project. `env` adds variables, or with `undefined` removes them. */
  spawn(program, args = [], { env, cwd = this.project, ...options } = {}) {
    const child = new Child(program, args, { ...options, cwd, env: { ...this.env, ...env } });
    this.#children.push(child);
    return child;
  }

  run(program, args, options) {
    return this.spawn(program, args, options).done;
  }

  /** Starts `sayso`. */
  start(args, options) {
    return this.spawn(SAYSO, args, options);
  }

  /** Runs `sayso` to its end. */
  sayso(args, options) {
    return this.start(args, options).done;
  }

  /** Starts `sayso` on a pseudo-terminal. `write` types, and `stdout` is the screen. */
  terminal(args, options) {
    const words = [SAYSO, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
    // `script` gives it a session of its own, out of reach of the group that is killed.
    const line = `stty cols 100 rows 40; exec ${MAC ? "" : "setpriv --pdeathsig KILL "}${words.join(" ")}`;
    const command = MAC ? [which("python3"), ["-c", ON_A_TERMINAL, "/bin/sh", "-c", line]] : [which("script"), ["-qfec", line, "/dev/null"]];
    const env = { TERM: "xterm-256color", ...options?.env };
    return this.spawn(...command, { ...options, env, input: null });
  }

  async close() {
    for (const child of this.#children.splice(0).reverse()) await child.stop();
    // A process that had left its group may still be writing, until it notices that the rest has gone.
    await until(`${this.root} to be removed`, () => fs.rmSync(this.root, { recursive: true, force: true }) ?? true);
  }
}
