import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MAC, SAYSO, SAYSO_APP, SAYSO_HOOK } from "../support/index.js";

function libraries(program) {
  const [lister, ...flags] = process.platform === "darwin" ? ["otool", "-L"] : ["ldd"];
  return execFileSync(lister, [...flags, program], { encoding: "utf8" });
}

test("`sayso` links no WebKit, which would make every hook start many times slower", () => {
  assert.match(libraries(SAYSO_APP), /webkit/i);
  assert.doesNotMatch(libraries(SAYSO), /webkit|libgtk/i);
});

test("each program is loaded at a random address", { skip: MAC && "macOS has no other kind" }, () => {
  const POSITION_INDEPENDENT = 3;
  for (const program of [SAYSO, SAYSO_HOOK]) assert.equal(readFileSync(program).readUInt16LE(16), POSITION_INDEPENDENT, program);
});

test("`sayso-hook` holds none of the engine", () => {
  assert.doesNotMatch(libraries(SAYSO_HOOK), /webkit|libgtk|libgcc/i);
  const holdsEngine = (program) => readFileSync(program).includes("levels of nesting");
  assert.deepEqual([SAYSO, SAYSO_HOOK].map(holdsEngine), [true, false]);
});
