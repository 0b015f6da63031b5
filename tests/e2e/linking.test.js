import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { SAYSO, SAYSO_APP } from "../support/index.js";

function libraries(program) {
  const [lister, ...flags] = process.platform === "darwin" ? ["otool", "-L"] : ["ldd"];
  return execFileSync(lister, [...flags, program], { encoding: "utf8" });
}

test("`sayso` links no WebKit, which would make every hook start many times slower", () => {
  assert.match(libraries(SAYSO_APP), /webkit/i);
  assert.doesNotMatch(libraries(SAYSO), /webkit|libgtk/i);
});
