import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { SAYSO, which } from "../support/index.js";
import { findCodex } from "./peers.js";
import { race } from "./processes.js";
import { count, table } from "./report.js";

const BARE = "--ro-bind / / --unshare-all --dev /dev --proc /proc true".split(" ");
const FILES_IN_A_FOLDER = 100;

function fill(project, files) {
  for (let file = 0; file < files; file += 1) {
    const folder = `${project}/src/part${Math.floor(file / FILES_IN_A_FOLDER)}`;
    if (file % FILES_IN_A_FOLDER === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/file${file}.txt`, "");
  }
}

export async function measure(fixtures) {
  const files = fixtures.size(100_000);
  const settings = (network, rules = []) => ({ sandbox: { enabled: true, auto_allow: true, network }, rules });
  const [small, offline, large] = ["ask", "off", "ask"].map((network) => fixtures.box(settings(network)));
  const walking = fixtures.box(settings("ask", [{ action: "deny", kind: "read", pattern: "**/*.pem" }]));
  fill(large.project, files);
  walking.project = large.project;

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
    confined("sayso run -- true, small project", small, 3),
    confined("the same with the network off", offline, 3),
    confined(`${count(files)} files`, large, 3),
    confined(`${count(files)} files and a ** Deny rule`, walking),
  ];
  const codex = findCodex();
  if (codex) {
    entries.push({ name: "codex sandbox", box: small, command: [codex, "sandbox", "--", "true"], offline: true, against: bare });
  }
  table("ms", await race(entries));
}
