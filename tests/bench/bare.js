import { existsSync } from "node:fs";
import { join } from "node:path";
import { BIN, startDesktop } from "../support/index.js";

/** Starts the app in bare_window.rs, and resolves once its window is drawn. */
export async function startBareApp(box) {
  const program = join(BIN, "examples/bare-window");
  if (!existsSync(program)) throw new Error(`${program} is missing; \`make bench\` builds it`);
  await startDesktop(box);
  const app = box.spawn(program, [], { input: null });
  await app.expect(/painted/);
  return app;
}
