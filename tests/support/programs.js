import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const BIN = resolve(
  ROOT,
  process.env.SAYSO_BIN_DIR ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug"),
);
export const SAYSO = join(BIN, "sayso");
export const SAYSO_HOOK = join(BIN, "sayso-hook");
export const SAYSO_APP = join(BIN, "sayso-app");
export const SYSTEM_PATH = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/** Where a program is on the developer's own PATH, which a scratch home does not inherit. */
export function which(name) {
  const folders = [...process.env.PATH.split(delimiter), ...SYSTEM_PATH];
  const found = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!found) throw new Error(`${name} is not installed; \`make test\` installs what the tests need`);
  return found;
}

const onLinux = (reason) => ({ skip: process.platform !== "linux" && reason });

export const MAC = process.platform === "darwin";

/** Options for `test`. On Linux nothing is skipped: a missing program fails the test. */
export const needs = {
  windows: onLinux("macOS has no WebDriver for an app's web view"),
  // macOS makes a keychain in the scratch home, and takes its terminal from Python.
  keyring: {},
  terminal: {},
  secretService: onLinux("it stops or locks the Secret Service, or looks at its bus"),
  warden: onLinux("only on Linux does Sayso hear of a confined command's calls"),
  namespaces: onLinux("network namespaces exist only on Linux"),
  agents: { skip: MAC && !process.env.CI && "macOS cannot keep an agent off the network, so this runs only in CI" },
};

/** `[program, args]` that run the given program with no network but its own loopback. macOS has no way to. */
export function loopbackOnly(program, args) {
  if (MAC) return [program, args];
  const user = process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const script = `${which("ip")} link set lo up && exec ${which("setpriv")} --ambient-caps=-all "$@"`;
  return [which("unshare"), [...user, "--net", "sh", "-c", script, "sh", program, ...args]];
}
