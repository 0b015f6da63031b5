import { setTimeout as pause } from "node:timers/promises";
import { startApp } from "../support/index.js";
import { startBareApp } from "./bare.js";
import { shellCall, writeCall } from "./payloads.js";
import { count, sample, table } from "./report.js";

/** Leaves the machine to the app: asking the page whether it is drawn would slow its drawing. */
const QUIET_MS = 200;

export async function measure(fixtures) {
  const box = fixtures.box();
  const bare = await startBareApp(box);
  const openWindow = async () => {
    await pause(QUIET_MS);
    bare.write("\n");
    return Number((await bare.expect(/([\d.]+) ms/))[1]);
  };
  const fresh = { name: "a new bare window", samples: await sample(10, openWindow) };
  await bare.stop();

  const app = await startApp(box);
  // From the moment that a waiting hook is given its payload. Ending the hook hides the popup again.
  const ask = async (payload, expected) => {
    const hook = box.start(["hook", "claude"], { input: null });
    await pause(QUIET_MS);
    const sent = Date.now();
    hook.process.stdin.end(payload);
    await pause(QUIET_MS);
    const popup = await app.popup();
    await popup.waitFor(expected);
    await hook.stop();
    await popup.gone();
    return popup.paintedAt - sent;
  };
  const command = (run) => ask(shellCall(box, `npm install left-pad@1.${run}`), `left-pad@1.${run}`);

  const lines = fixtures.size(10_000);
  const text = (word) => Array.from({ length: lines / 2 }, (_, line) => `const ${word}${line} = ${line};\n`).join("");
  box.write("src/table.js", text("before"));
  const edit = () => ask(writeCall(box, "src/table.js", text("after")), "before0");

  table("ms", [
    fresh,
    { name: "the first popup after a start", samples: [await command(100)], against: fresh },
    { name: "a command", samples: await sample(30, command), against: fresh, atMost: 0.2 },
    { name: `an edit with a diff of ${count(lines)} lines`, samples: await sample(10, edit), atMost: 100 },
  ]);
}
