import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { SAYSO_HOOK, startKeyring } from "../support/index.js";
import { fillSpool, SPOOL } from "./fixtures.js";
import { shellCall } from "./payloads.js";
import { count, sample, table, timed } from "./report.js";

/** At this size the waiting calls move to the database by themselves, so `sayso log` finds no more. */
const FULLEST_SPOOL = 4 << 20;

async function firstLog(fixtures) {
  const sized = fixtures.box();
  await fillSpool(sized, 100);
  const most = Math.floor((100 * FULLEST_SPOOL) / statSync(sized.path(SPOOL)).size);
  const [usual, backlog, calls] = [fixtures.box(), fixtures.box(), fixtures.size(100_000)];
  await fillSpool(usual, most);
  await fillSpool(backlog, calls);
  const whole = await timed(() => usual.sayso(["log"]));
  const log = backlog.start(["log"]);
  const sign = await timed(() => Promise.race([log.expect(/Adding the calls/, "stderr"), log.done]));
  const rest = await timed(() => log.done);
  return [
    { name: `\`sayso log\` with ${count(most)} calls waiting, the most that there can be`, samples: [whole], atMost: 1000 },
    { name: `with ${count(calls)} put there by hand: until it shows progress`, samples: [sign], atMost: 1000 },
    { name: "and until it ends", samples: [sign + rest] },
  ];
}

async function frozenKeyring(fixtures) {
  const box = fixtures.box();
  const { daemon } = await startKeyring(box);
  const secret = "kQ7vX2mZp9LrT4wYb8NcH3dF";
  assert.equal((await box.sayso(["env", "set", "API_TOKEN"], { input: secret })).status, 0);
  // Only a call with a word that could be the secret needs the keyring.
  const call = () => timed(() => box.run(SAYSO_HOOK, ["claude"], { input: shellCall(box, `echo ${secret}`) }));
  const sound = await sample(5, call);
  daemon.kill("SIGSTOP");
  return [
    { name: "a hook that needs the keyring", samples: sound },
    { name: "the first once that is frozen", samples: [await call()] },
    { name: "the next ones", samples: await sample(9, call), atMost: 50 },
  ];
}

export async function measure(fixtures) {
  table("ms", [...(await firstLog(fixtures)), ...(await frozenKeyring(fixtures))]);
}
