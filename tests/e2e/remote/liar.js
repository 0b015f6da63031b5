// A far end that says whatever the test appends to FOLDER/says, and agrees to every errand.
// `liar.js FOLDER VERSION STOPPER`, where STOPPER is the rule after which it wants each new one put.

import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [folder, version, stopper] = process.argv.slice(2);
const say = (message) => process.stdout.write(`sayso/${version} ${JSON.stringify(message)}\n`);

say({ hello: { user: "me\u001b[2J", home: "/home/me\nLinked laptop", has_agent: true } });
let said = 0;
for await (const line of createInterface(process.stdin)) {
  const { start, errand } = JSON.parse(line.slice(line.indexOf(" ")));
  if (start) {
    say("ready");
    setInterval(() => say("beat"), 1000).unref();
    setInterval(() => {
      const all = fs.readFileSync(join(folder, "says"));
      process.stdout.write(all.subarray(said));
      said = all.length;
    }, 25).unref();
  }
  if (errand) say({ done: { number: errand.number, result: { Ok: errand.errand.stoppers ? [Number(stopper)] : null } } });
}
