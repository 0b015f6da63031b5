import { spawn } from "node:child_process";

const SAYSO = "sayso";
const ARGUMENTS = [];

/** Resolves to Sayso's reply. Any failure is a refusal. */
export function tell(payload, flags = [], signal = undefined) {
  return new Promise((resolve) => {
    const fail = (cause) =>
      resolve({ decision: "deny", reason: `Sayso could not judge this call, so it did not run: ${cause}` });
    const hook = spawn(SAYSO, [...ARGUMENTS, ...flags], { stdio: ["pipe", "pipe", "ignore"], signal });
    let reply = "";
    hook.on("error", (error) => fail(error.message));
    hook.stdin.on("error", () => {});
    hook.stdout.setEncoding("utf8").on("data", (text) => (reply += text));
    hook.on("close", (status, killedBy) => {
      try {
        if (status === 0) resolve(JSON.parse(reply));
        else fail(`the hook ended with ${killedBy ?? status}`);
      } catch {
        fail("the hook gave no answer");
      }
    });
    hook.stdin.end(JSON.stringify(payload));
  });
}
