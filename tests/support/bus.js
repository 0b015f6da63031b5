import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { MAC, which } from "./programs.js";
import { until } from "./until.js";

/** Gives the box a session bus of its own, on which no service starts by itself. */
export async function startBus(box) {
  if (box.env.DBUS_SESSION_BUS_ADDRESS) return;
  const address = `unix:path=${join(box.env.XDG_RUNTIME_DIR, "bus")}`;
  const config = box.write(
    join(box.root, "bus.conf"),
    `<busconfig>
      <type>session</type>
      <listen>${address}</listen>
      <policy context="default">
        <allow own="*"/><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/>
      </policy>
    </busconfig>`,
  );
  await box.spawn(which("dbus-daemon"), [`--config-file=${config}`, "--nofork", "--print-address"]).expect(/unix:/);
  box.env.DBUS_SESSION_BUS_ADDRESS = address;
}

/** Calls a method on the box's bus, and returns the reply as `gdbus` prints it. */
export async function busCall(box, name, path, method, ...args) {
  const call = ["call", "--session", "--dest", name, "--object-path", path, "--method", method, "--", ...args];
  const { status, stdout, stderr } = await box.run(which("gdbus"), call);
  if (status !== 0) throw new Error(stderr);
  return stdout;
}

/** macOS finds the default keychain through `HOME`, so the developer's own is not touched. */
async function makeKeychain(box) {
  const keychain = box.path("~/Library/Keychains/login.keychain-db");
  for (const folder of ["Keychains", "Preferences"]) mkdirSync(box.path(`~/Library/${folder}`), { recursive: true });
  const steps = [["create-keychain", "-p", "password"], ["set-keychain-settings"], ["unlock-keychain", "-p", "password"], ["default-keychain", "-s"]];
  for (const step of steps) {
    const { status, stderr } = await box.run("/usr/bin/security", [...step, keychain]);
    if (status !== 0) throw new Error(stderr);
  }
}

/** Starts an unlocked gnome-keyring on the box's bus. On macOS it makes a keychain, and gives nothing to stop or lock. */
export async function startKeyring(box) {
  if (MAC) return makeKeychain(box);
  await startBus(box);
  const args = ["--foreground", "--unlock", "--components=secrets"];
  const daemon = box.spawn(which("gnome-keyring-daemon"), args, { input: "password" });
  const service = (method, ...args) =>
    busCall(box, "org.freedesktop.secrets", "/org/freedesktop/secrets", `org.freedesktop.Secret.Service.${method}`, ...args);
  const [collection] = await until("the keyring", async () => (await service("ReadAlias", "default")).match(/\/org[^']+/));
  return { daemon, lock: () => service("Lock", `['${collection}']`) };
}
