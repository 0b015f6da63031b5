import { hook } from "./hook.js";
import { race } from "./processes.js";
import { count, table } from "./report.js";

export async function measure(fixtures) {
  const decisions = fixtures.size(1_000_000);
  const [fresh, used] = [fixtures.box(), await fixtures.usedBox(decisions)];
  await fixtures.startApp(fresh);
  await fixtures.startApp(used);
  const first = hook("a new home", fresh, "claude", {});
  const name = `${count(fixtures.size(5000))} rules, ${count(decisions)} decisions`;
  table("ms", await race([first, hook(name, used, "claude", { against: first, atMost: 1.2 })]));
}
