import { startBus } from "./bus.js";
import { which } from "./programs.js";
import { PATIENCE_MS, until } from "./until.js";

/** The windows' titles. */
export const POPUP = "Sayso request";
export const SETTINGS = "Sayso";

/** Gives the box an X server with a window manager, and unless `bus` is false a session bus. */
export async function startDesktop(box, { bus = true, scale = 1, compositor = false } = {}) {
  if (bus) await startBus(box);
  if (box.env.DISPLAY) return;
  const screen = `${1440 * scale}x${900 * scale}x24`;
  const server = box.spawn(which("Xvfb"), ["-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"]);
  const [, number] = await server.expect(/(\d+)\n/);
  // Asked nicely, it removes its socket from /tmp.
  server.stopSignal = "SIGTERM";
  Object.assign(box.env, {
    DISPLAY: `:${number}`,
    GDK_SCALE: `${scale}`,
    NO_AT_BRIDGE: "1",
    GSETTINGS_BACKEND: "memory",
    GIO_USE_VFS: "local",
  });
  box.spawn(which("openbox"), ["--sm-disable"]);
  await until("the window manager", async () => (await xprop(box, "-root", "_NET_SUPPORTING_WM_CHECK")).includes("#"));
  if (compositor) box.spawn(which("xcompmgr"));
}

export async function xprop(box, ...args) {
  return (await box.run(which("xprop"), args)).stdout;
}

/** Real keys, clicks and window management, through the X server. */
export async function xdotool(box, ...args) {
  return (await box.run(which("xdotool"), args.map(String), { timeout: PATIENCE_MS })).stdout.trim();
}

/** The id of the window on screen that has this title, or "". */
export function findWindow(box, title) {
  return xdotool(box, "search", "--onlyvisible", "--name", `^${title}$`);
}
