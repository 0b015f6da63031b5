import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { SAYSO_HOOK, which } from "../support/index.js";
import { grepCall } from "./payloads.js";
import { race } from "./processes.js";
import { count, table, timed } from "./report.js";
import { fill } from "./trees.js";

export async function measure(fixtures) {
  const [files, box, closed] = [fixtures.size(300_000), fixtures.box(), fixtures.box()];
  fill(box.project, files);
  closed.project = box.project;
  await fixtures.startApp(box);
  // A folder that has only just changed is not remembered.
  await pause(1000);

  const find = { name: `find, ${count(files)} files`, short: "find", box, command: [which("find"), ".", "-name", "absent"] };
  const check = ({ stdout }) => assert.match(stdout, /"allow"/);
  const grep = (name, box, row) => ({ name, box, command: [SAYSO_HOOK, "claude"], input: grepCall(box, "TODO"), check, against: find, ...row });
  const again = grep("its hook again, app running", box, { atMost: 0.1 });
  const first = await timed(() => box.run(SAYSO_HOOK, ["claude"], { input: again.input }));
  const rows = await race([find, again, grep("its hook, app closed", closed)], { seconds: 1 });
  table("ms", [...rows, { name: "its first hook, app running", samples: [first], against: find }]);

  box.write("src/part7/id_rsa", `-----BEGIN OPENSSH PRIVATE KEY-----\n${"b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQ".repeat(4)}\n`);
  const unattended = JSON.stringify({ ...JSON.parse(again.input), permission_mode: "dontAsk" });
  assert.match((await box.run(SAYSO_HOOK, ["claude"], { input: unattended })).stdout, /"deny".*id_rsa/);
}
