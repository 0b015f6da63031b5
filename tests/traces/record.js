// Records what real tools do in a small project, as the operations that Seatbelt would be asked about.
// The tests of the macOS profile replay them. It needs Linux, strace, and npm's registry for Vite and tsx.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join, resolve } from "node:path";
import { ROOT, scratch, which } from "../support/index.js";

const TRACES = join(ROOT, "src-tauri/crates/runner/src/sandbox/seatbelt/traces");
const TOOLS = {
  git: "git status && git add -A && git commit -m one && git switch -c next && echo >>main.ts && git stash && git stash pop",
  pytest: "python3 -m pytest -q",
  vite: "node_modules/.bin/vite build && node serve.mjs",
  tsx: "node_modules/.bin/tsx main.ts",
  cargo: "cargo test --offline",
};
const FILES = {
  ".env": "VITE_NAME=shop\n",
  ".gitignore": ".env\nnode_modules\n",
  "package.json": "{}",
  "main.ts": "console.log(1 as number);\n",
  "index.html": '<script type="module" src="/main.ts"></script>\n',
  "serve.mjs": `import { createServer } from "vite";
    const server = await (await createServer()).listen();
    await (await fetch(server.resolvedUrls.local[0] + "main.ts")).text();
    await server.close();`,
  "test_it.py": "import multiprocessing\ndef test_it(tmp_path):\n    (tmp_path / 'x').touch()\n    multiprocessing.Manager().shutdown()\n",
  "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[workspace]\n',
  "src/lib.rs": "#[test]\nfn passes() {}\n",
  "~/.cargo/.package-cache": "",
  "~/.cargo/.package-cache-mutate": "",
};

/** Each call's operation on its first path, and on its second. */
const CALLS = [
  [/^(stat|lstat|newfstatat|statx|f?access|readlink|chdir)/, "file-read-metadata"],
  [/^execve/, "process-exec"],
  [/^(mkdir|mknod)/, "file-write-create"],
  [/^(unlink|rmdir)/, "file-write-unlink"],
  [/^rename/, "file-write-unlink", "file-write-create"],
  [/^link/, "file-link", "file-write-create"],
  [/^symlink/, undefined, "file-write-create"],
  [/^(f?chmod|utimensat)/, "file-write-mode"],
  [/^bind/, "network-bind"],
  [/^connect/, "network-outbound"],
  [/^open(?!.*"\/dev\/).*O_CREAT/, "file-write-create"],
  [/^open.*O_(WRONLY|RDWR)/, "file-write-data"],
  [/^open/, "file-read-data"],
];

function* operations(line, project) {
  if (line.startsWith("inotify_add_watch")) return yield ["mach-lookup", "com.apple.FSEvents"];
  const [, ...kinds] = CALLS.find(([call]) => call.test(line)) ?? [];
  if (line.includes("sa_family=AF_INET")) return /"(127\.0\.0\.1|::1)"/.test(line) && kinds[0] && (yield [kinds[0], "localhost"]);
  const named = [...line.matchAll(/(?:<(\/[^>]*)>, )?"([^"]*)"/g)];
  for (const [index, [, folder, name]] of named.entries()) {
    if (kinds[index] && name) yield [kinds[index], resolve(folder ?? project, name)];
  }
}

/** The path as the tests name it. Nothing for Linux's own places, and for reads of the system. */
function portable(operation, path, box, temporary) {
  if (!path.startsWith("/")) return path;
  const places = [[box.project, "~/app"], [box.home, "~"], [temporary, "$TMPDIR"]];
  const [real, name] = places.find(([real]) => `${path}/`.startsWith(`${real}/`)) ?? [];
  if (!real) return /^file-(write|link)/.test(operation) && !/^\/(proc|dev\/shm)\//.test(path) ? path : undefined;
  // Below these, all goes by the same rule.
  const rest = path.slice(real.length).replace(/^\/target\w{6}/, "/target").replace(/(\/(node_modules|target|objects|dist|__pycache__|\.pytest_cache))\/.*/, "$1/x");
  return name + (real === temporary ? rest.replace(/\/[^/]+/g, "/x") : rest.replace(/\.\d+/, ".1"));
}

const box = scratch();
try {
  const temporary = join(box.root, "tmp");
  fs.mkdirSync(temporary);
  fs.mkdirSync(TRACES, { recursive: true });
  fs.renameSync(box.project, box.path("~/app"));
  box.project = box.path("~/app");
  for (const [name, text] of Object.entries(FILES)) box.write(name, text);
  execFileSync("npm", ["install", "--silent", "--no-audit", "--ignore-scripts", "vite@8", "tsx@4"], { cwd: box.project });
  const cargo = join(execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim(), "bin");
  for (const [tool, line] of Object.entries(TOOLS)) {
    const logs = fs.mkdtempSync(join(box.root, "log"));
    const flags = ["-ff", "-y", "--seccomp-bpf", "-e", "trace=%file,bind,connect", "-o", join(logs, "pid")];
    const env = { TMPDIR: temporary, PATH: `${cargo}:${box.env.PATH}` };
    const { status, stdout, stderr } = await box.run(which("strace"), [...flags, "bash", "-c", line], { env });
    if (status !== 0) throw new Error(`${line}\n${stdout}${stderr}`);
    const calls = fs.readdirSync(logs).flatMap((log) => fs.readFileSync(join(logs, log), "utf8").split("\n"));
    const done = calls.filter((call) => / = (\d|-1 EINPROGRESS)/.test(call)).flatMap((call) => [...operations(call, box.project)]);
    const rows = done.map(([operation, path]) => [operation, portable(operation, path, box, temporary)]).filter(([, path]) => path);
    fs.writeFileSync(join(TRACES, `${tool}.txt`), [...new Set(rows.map((row) => `${row.join(" ")}\n`))].sort().join(""));
  }
} finally {
  await box.close();
}
