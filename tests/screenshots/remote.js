// An agent on a build server asks on the desktop.

import { addMachine } from "../e2e/remote/link.js";
import { ask } from "../support/index.js";

export default async function scenes({ app, box, shot }) {
  box.writeSettings({ first_run_done: true });
  const far = await addMachine(null, box, "build");
  try {
    ask(far, { tool: "bash", command: "cargo test --workspace" });
    const popup = await app.popup();
    await popup.armed();
    await shot(popup, "popup-remote");
  } finally {
    await box.sayso(["remote", "remove", "build"]);
    await far.close();
  }
}
