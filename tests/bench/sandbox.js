import assert from "node:assert/strict";
import { SAYSO, which } from "../support/index.js";
import { findCodex } from "./peers.js";
import { race } from "./processes.js";
import { count, table } from "./report.js";
import { fill } from "./trees.js";

const BARE = "--ro-bind / / --unshare-all --dev /dev --proc /proc true".split(" ");
const PROTECTED_FILES = 300;

export async function measure(fixtures) {
  const files = fixtures.size(100_000);
  const settings = (network, rules = []) => ({ sandbox: { enabled: true, auto_allow: true, network }, rules });
  const [small, offline, large] = ["ask", "off", "ask"].map((network) => fixtures.box(settings(network)));
  const denying = (count) => Array.from({ length: count }, (_, n) => ({ action: "deny", kind: "read", pattern: `**/*.kind${n}` }));
  const [walking, walkingTen] = [1, 10].map((count) => fixtures.box(settings("ask", denying(count))));
  fill(large.project, files);
  walking.project = walkingTen.project = large.project;
  const guarded = fixtures.box(settings("ask", denying(1)));
  for (let file = 0; file < PROTECTED_FILES; file += 1) guarded.write(`data/${file % 10}/${file}.kind0`, "");

  const bare = { name: "bare bwrap", box: small, command: [which("bwrap"), ...BARE] };
  const confined = (name, box, atMost) => {
    const check = async () => {
      const escape = `require("fs").writeFileSync(process.env.HOME + "/escaped", "")`;
      const { stderr } = await box.sayso(["run", "--unattended", "--", "node", "-e", escape]);
      assert.match(stderr, /EROFS|EACCES/);
      assert.ok(!box.exists("~/escaped"), `${name} is not confined`);
    };
    return { name, box, command: [SAYSO, "run", "--", "true"], check, against: bare, atMost };
  };
  const entries = [
    bare,
    confined("sayso run -- true, small project", small, 2.5),
    confined("the same with the network off", offline, 2.5),
    confined(`${count(files)} files`, large, 2.5),
    confined(`${count(files)} files and a ** Deny rule`, walking),
    confined("the same with ten such rules", walkingTen),
    confined(`${PROTECTED_FILES} protected files`, guarded, 10),
  ];
  const codex = findCodex();
  if (codex) {
    entries.push({ name: "codex sandbox", box: small, command: [codex, "sandbox", "--", "true"], offline: true, against: bare });
  }
  table("ms", await race(entries));

  small.write("flood.sh", `head -c ${fixtures.size(500_000_000)} /dev/zero\n`);
  const pair = (name, box, line, atMost) => {
    const plain = { name: `${name}, unconfined`, box, command: [which("bash"), "-c", `${line} | cat > /dev/null`] };
    const command = [which("bash"), "-c", `"$0" run -c '${line}' | cat > /dev/null`, SAYSO];
    return [plain, { name: "the same, confined", box, command, against: plain, atMost }];
  };
  table("ms", await race([...pair("500 MB of output", small, "sh flood.sh", 2), ...pair(`opening ${count(files)} files`, large, "grep -rc x src")]));
}
