export { busCall, startBus, startKeyring } from "./bus.js";
export { BIN, loopbackOnly, needs, ROOT, SAYSO, SAYSO_APP, which } from "./programs.js";
export { scratch } from "./scratch.js";
export { until } from "./until.js";
