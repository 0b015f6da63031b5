// Other makers' programs, for comparison. Each is left out, and says so, when it is not installed.

import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { ROOT } from "../support/index.js";

function find(name, ...more) {
  const found = [...process.env.PATH.split(delimiter), ...more].map((folder) => join(folder, name)).find(existsSync);
  if (!found) console.log(`${name} is not installed, so it is left out.`);
  return found;
}

/** `pip install nah==0.11.0` */
export const findNah = () => find("nah");

/** Codex's own binary, from PATH or from `make test-agents`. npm's launcher would add Node's start-up. */
export function findCodex() {
  const scope = join(ROOT, "tests/agents/clis/node_modules/@openai");
  const found = find("codex", ...nativeFolders(scope));
  if (!found || !realpathSync(found).endsWith(".js")) return found;
  const launcher = dirname(dirname(realpathSync(found)));
  const [folder] = [dirname(launcher), join(launcher, "node_modules/@openai")].flatMap(nativeFolders);
  return folder ? join(folder, "codex") : found;
}

function nativeFolders(scope) {
  const vendor = join(scope, `codex-linux-${process.arch}/vendor`);
  return existsSync(vendor) ? readdirSync(vendor).map((target) => join(vendor, target, "bin")) : [];
}
