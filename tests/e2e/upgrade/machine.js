// What the recording of 0.1.0's home and its test share. Sayso names files and keyring items after a project's path, and a
// hook holds the path of `sayso`, so both run with their scratch folder mounted at the same place.

import fs from "node:fs";
import { join } from "node:path";
import { which } from "../../support/index.js";

const ROOT = "/srv";
export const HOME = `${ROOT}/home`;
export const WEBSHOP = `${HOME}/code/webshop`;
export const BLOG = `${HOME}/code/blog`;
export const SAYSO = `${ROOT}/sayso/sayso`;

export const ARCHIVE = join(import.meta.dirname, "home-0.1.0.tar.gz");
export const ANSWERS = join(import.meta.dirname, "answers-0.1.0.json");

export const VARIABLES = {
  API_TOKEN: "tok-5f1c9e27b04d8a63",
  DATABASE_URL: "postgres://shop:Vq7pLx29mZt4@localhost/shop",
  DEBUG: "1",
  SIGNING_KEY: "Zk3vR8nQ1xWc6LtB0yHs\nM4dPa9JeU2gF7oXi5KbN",
  STAGE: "staging",
};
export const CLASSIFIER_KEY = "key-83b6d0a41e97c25f";
/** 0.1.0 did not take this for a password, and logged it. */
export const LOGGED_PASSWORD = "Tr0ub4dor9x";

/** The agents' files as they were before 0.1.0 connected them. */
export const AGENT_FILES = {
  "~/.claude/settings.json": '{ "model":  "opus" }\n',
  "~/.codex/config.toml": '# My settings\nmodel = "gpt-5"\n',
  "~/.gemini/settings.json": '{\r\n  "theme": "Dracula"\r\n}\r\n',
  "~/.gemini/trustedFolders.json": JSON.stringify({ [HOME]: "TRUST_FOLDER" }),
};
export const AGENTS = ["claude", "codex", "gemini", "copilot", "opencode"];

const bash = (command, cwd = WEBSHOP) => ({ tool: "bash", cwd, command });

/** One call for each setting and rule of the recording. They are judged, and never run. */
export const REQUESTS = [
  bash("npm install left-pad"),
  bash("npm install right-pad"),
  bash("git push --force"),
  bash("git commit -m fix"),
  bash("cargo build"),
  bash("cargo build --release"),
  bash("./deploy staging"),
  bash("./deploy production"),
  bash("./deploy staging", BLOG),
  bash("with-env -- ls"),
  bash("shopctl status"),
  bash("cat /opt/shared/notes.txt"),
  bash("cat /opt/other/notes.txt"),
  bash("shopctl seed"),
  bash("shopctl reset"),
  bash("blogctl publish", BLOG),
  bash("blogctl reset", BLOG),
  { tool: "read_file", cwd: WEBSHOP, path: "customers/list.csv" },
  { tool: "write_file", cwd: WEBSHOP, path: "docs/guide.md" },
  { tool: "write_file", cwd: WEBSHOP, path: "src/main.js" },
  { tool: "fetch", cwd: WEBSHOP, url: "https://docs.example.test/guide" },
  { tool: "fetch", cwd: WEBSHOP, url: "https://other.example.test/" },
  { tool: "mcp__tracker__comment", cwd: WEBSHOP, args: { board: "shop" } },
  { tool: "mcp__tracker__comment", cwd: WEBSHOP, args: { board: "payroll" } },
];

const word = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Runs programs that see `box` at the fixed place, with the binaries of the folder `bin` as the installed Sayso. */
export function machine(box, bin) {
  box.addProject("blog");
  fs.mkdirSync(join(box.root, "sayso"));
  const mounts = ["--dev-bind", "/", "/", "--bind", box.root, ROOT, "--ro-bind", bin, `${ROOT}/sayso`, "--die-with-parent"];
  const env = { HOME, PATH: `${ROOT}/sayso:${ROOT}/bin:/usr/bin:/bin` };
  const command = (program, args, cwd = WEBSHOP) => [which("bwrap"), [...mounts, "--chdir", cwd, program, ...args]];
  const start = (program, args, { cwd, ...options } = {}) =>
    box.spawn(...command(program, args, cwd), { ...options, env: { ...env, ...options.env } });

  /** What `sayso` printed. Throws if it failed. */
  async function sayso(args, options) {
    const { status, stdout, stderr } = await start(SAYSO, args, options).done;
    if (status !== 0) throw new Error(`sayso ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  const json = async (...args) => JSON.parse(await sayso(args));
  const lines = async (args, options) => (await sayso(args, options)).trim().split("\n").map((line) => JSON.parse(line));
  const verdicts = async () => {
    const answers = await lines(["check", "--json"], { input: REQUESTS.map((request) => JSON.stringify(request)).join("\n") });
    return REQUESTS.map((request, index) => `${answers[index].verdict}: ${Object.values(request).map(word).join(" ")}`);
  };
  return { env, command, start, sayso, json, verdicts, log: (...args) => lines(["log", "--json", ...args]) };
}
