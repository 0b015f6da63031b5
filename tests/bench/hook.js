import assert from "node:assert/strict";
import { SAYSO, SAYSO_HOOK, until } from "../support/index.js";
import { USUAL_LINE, USUAL_READ } from "./fixtures.js";
import { AGENTS, shellCall } from "./payloads.js";
import { findCodex, findNah } from "./peers.js";
import { peakMemory, race } from "./processes.js";
import { sample, table } from "./report.js";

export function hook(name, box, agent, { line = USUAL_READ, ...row }) {
  // The log shows that this very call reached the engine and was allowed.
  const marker = `${agent}-${Math.random().toString().slice(2, 8)}`;
  const command = line.replace(/--workspace|TODO/, marker);
  const check = async () => {
    const logged = await until(`${name} in the log`, async () => {
      const { stdout } = await box.sayso(["log", "--json", "-n", "1"]);
      return stdout.includes(marker) && stdout;
    });
    assert.doesNotMatch(logged, /"verdict": ?"(deny|ask)"/);
  };
  return { name, box, command: [SAYSO_HOOK, agent], input: shellCall(box, command, agent), check, ...row };
}

function peers(box, against) {
  const [codex, nah] = [findCodex(), findNah()];
  const policy = box.write("~/bench.rules", 'prefix_rule(pattern=["cargo", "test"], decision="allow")\n');
  const entries = [
    codex && {
      name: "codex execpolicy check",
      command: [codex, "execpolicy", "check", "--rules", policy, "cargo", "test", "--workspace"],
      check: ({ stdout }) => assert.match(stdout, /"allow"/),
    },
    nah && {
      name: "nah's hook",
      command: [nah, "_claude-hook"],
      input: shellCall(box, USUAL_LINE),
      check: ({ stdout }) => assert.match(stdout, /permissionDecision/),
    },
  ];
  return entries.filter(Boolean).map((entry) => ({ ...entry, box, against, offline: true }));
}

export async function measure(fixtures) {
  const [open, closed] = [fixtures.box(), fixtures.box()];
  await fixtures.startApp(open);

  const floor = { name: "/bin/true", box: open, command: ["/bin/true"] };
  const running = AGENTS.map((agent) => hook(`hook ${agent}, app running`, open, agent, { against: floor, atMost: 2 }));
  const [claude] = running;
  const alone = hook("hook claude, app closed", closed, "claude", { against: floor, atMost: 6 });
  const earlier = hook("`sayso hook claude`, app running", open, "claude", { command: [SAYSO, "hook", "claude"], against: floor });
  const keeping = hook("hook claude, a build: Undo looks at a small project", open, "claude", { line: USUAL_LINE, against: floor });
  const ended = { name: "the hook after a read", box: open, command: [...claude.command, "--ended"], input: claude.input, against: floor };
  const others = peers(closed, floor);
  table("ms", await race([floor, ...running, alone, earlier, keeping, ended, ...others]));

  const memory = [];
  for (const entry of [claude, alone, ...others]) {
    const samples = await sample(9, () => peakMemory(entry));
    memory.push({ name: `peak memory: ${entry.name}`, samples, atMost: entry.offline ? undefined : 4 });
  }
  table("MiB", memory);
}
