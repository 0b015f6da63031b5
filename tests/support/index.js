export { startApp } from "./app.js";
export { ask } from "./ask.js";
export { busCall, startBus, startKeyring } from "./bus.js";
export { findWindow, POPUP, SETTINGS, startDesktop, xdotool, xprop } from "./desktop.js";
export { BIN, loopbackOnly, MAC, needs, ROOT, SAYSO, SAYSO_APP, SAYSO_HOOK, which } from "./programs.js";
export { scratch } from "./scratch.js";
export { until } from "./until.js";
