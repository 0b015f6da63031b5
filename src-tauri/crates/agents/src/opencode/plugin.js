// It hands each call to Sayso, and serves opencode 1 and Kilo (`server`), and opencode 2 (`setup`).

import { tell } from "../wiring/tell.js";

const REMEMBERED_CALLS = 1000;
/** A call that takes longer is waiting for the person. */
const QUIET_MS = 1000;
const WAITING = { message: "Waiting for Sayso", variant: "info", duration: 2 * QUIET_MS };

/** The calls that Sayso approved, whose prompts in opencode it may answer. */
const approved = new Set();

/** Throws to refuse the call. Resolves to its new arguments, if it has any. */
async function judge(call, payload) {
  approved.delete(call);
  const { decision, reason, args } = await tell(payload);
  if (decision !== "allow" && decision !== "defer") throw new Error(reason);
  if (decision === "allow") approved.add(call);
  if (approved.size > REMEMBERED_CALLS) approved.delete(approved.values().next().value);
  return args;
}

// `doom_loop` asks whether to go on repeating a call, which no popup of Sayso's has asked.
const answers = (call, permission) => approved.has(call) && permission !== "doom_loop";

export default {
  id: "sayso",

  async server({ client, directory, worktree }) {
    const agents = new Map();
    return {
      async "chat.message"({ sessionID }, { message }) {
        agents.set(sessionID, message.agent);
        await tell({ prompted: sessionID });
      },
      async "tool.execute.before"(input, output) {
        const payload = { input, output, directory, worktree, agent: agents.get(input.sessionID) };
        // A toast cannot be taken back, so a short one is shown again and again.
        const notice = setInterval(() => client.tui.showToast({ body: WAITING }).catch(() => {}), QUIET_MS);
        const judged = judge(`${input.sessionID} ${input.callID}`, payload).finally(() => clearInterval(notice));
        // opencode 1 ignores a new object.
        Object.assign(output.args, await judged);
      },
      async "tool.execute.after"({ sessionID, callID }) {
        await tell({ sessionID, callID }, ["--ended"]);
      },
      async event({ event: { type, properties: asked } }) {
        if (type === "permission.asked" && answers(`${asked.sessionID} ${asked.tool?.callID}`, asked.permission)) {
          const path = { id: asked.sessionID, permissionID: asked.id };
          await client.postSessionIdPermissionsPermissionId({ path, body: { response: "once" } });
        }
      },
    };
  },

  async setup(context) {
    // opencode 1 calls this too, with no tools to hook.
    if (!context.tool) return;
    const { directory } = context.location;
    await context.tool.hook("execute.before", async (event) => {
      const args = await judge(`${event.sessionID} ${event.id}`, { event, directory });
      if (args) event.input = args;
    });
    await context.tool.hook("execute.after", async ({ sessionID, id, result }) => {
      const goesOn = JSON.stringify(result?.content ?? "").includes("Command moved to the background");
      if (!goesOn) await tell({ sessionID, id }, ["--ended"]);
    });
    await context.permission.hook("evaluate", (asked) => {
      if (asked.effect === "ask" && answers(`${asked.sessionID} ${asked.source?.id}`, asked.action)) {
        asked.effect = "allow";
      }
    });
    await context.session.hook("prompt", async ({ sessionID }) => void (await tell({ prompted: sessionID })));
  },
};
