// An agent's interactive screen, in a terminal that a test can read and type into.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";

import { until } from "../../support/index.js";
import { prepareRun } from "./session.js";

/** Starts `agent` as a person would, and gives it a first prompt. */
export async function startScreen(t, box, agent, args = []) {
  const { model, command, env } = await prepareRun(t, box, agent, [...agent.interactive, ...args]);
  agent.prepareScreen?.(box);
  const socket = join(mkdtempSync(join(box.root, "x")), "s");
  box.spawn("tmux", ["-S", socket, "-f", "/dev/null", "-D"], { env: { ...env, ...agent.screenEnv } });
  await until("the terminal", () => existsSync(socket));
  const tmux = async (...words) => {
    const { status, stdout, stderr } = await box.run("tmux", ["-S", socket, ...words], { env });
    assert.equal(status, 0, stderr);
    return stdout;
  };
  await tmux("set", "-g", "remain-on-exit", "on", ";", "new-session", "-d", "-x", "160", "-y", "60", ...command.flat());

  // Codex copies itself into the home folder, and leaves that copy running.
  t.after(() => {
    const copies = spawnSync("pgrep", ["-f", `^${box.home}/`], { encoding: "utf8" }).stdout;
    for (const pid of copies.split("\n").filter(Boolean)) process.kill(Number(pid), "SIGKILL");
  });

  let last = "";
  const screen = {
    model,
    text: async () => (last = await tmux("capture-pane", "-p", "-J")),
    keys: (...keys) => tmux("send-keys", ...keys),
    shows: (pattern) => until(() => `${pattern} in:\n${last}`, async () => pattern.test(await screen.text())),
    /** A key that comes too soon after a dialog opens is ignored. */
    press: (key, dialog) =>
      until(
        () => `${key} to close ${dialog} in:\n${last}`,
        async () => !dialog.test(await screen.text()) || (await screen.keys(key), false),
      ),
    /** Fails with the screen if the call has not ended in time, as when the agent has a question of its own. */
    async call(step) {
      let result;
      void model.call(step).then((text) => (result = { text }));
      return (await until(() => `the call to end, at:\n${last}`, async () => (await screen.text(), result))).text;
    },
    shell: (line) => screen.call(agent.shell(line)),
  };
  if (agent.greeting) {
    await screen.shows(agent.greeting.dialog);
    await screen.press(agent.greeting.key, agent.greeting.dialog);
  }
  return screen;
}
