// It hands each call to Sayso.

import { tell } from "../wiring/tell.js";

/** A call that takes longer is waiting for the person. */
const QUIET_MS = 1000;
const NOBODY = "Nobody can be asked here. The person can answer such calls by running `sayso serve`.";

const about = (event, context) => ({
  hook_event_name: event,
  session_id: context.sessionManager.getSessionId(),
  cwd: context.cwd,
});

export default function sayso(pi) {
  pi.on("input", async ({ text, source }, context) => {
    if (source !== "extension") await tell({ ...about("UserPromptSubmit", context), prompt: text });
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const call = { ...about("PreToolUse", context), tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
    const notice = setTimeout(() => context.ui.setStatus("sayso", "Waiting for Sayso"), QUIET_MS);
    const { decision, reason, args } = await tell(call, [], context.signal);
    clearTimeout(notice);
    context.ui.setStatus("sayso", undefined);
    if (decision === "ask") {
      // As JSON, a control character in the model's text shows and does nothing.
      const question = `${reason}\n\n${JSON.stringify(input.command ?? input.path ?? input)}`;
      if (!context.hasUI) return { block: true, reason: `${reason} ${NOBODY}` };
      const agrees = await context.ui.confirm(`Allow ${toolName}?`, question);
      if (!agrees) return { block: true, reason: "The person did not allow this call." };
    } else if (decision !== "allow" && decision !== "defer") {
      return { block: true, reason };
    }
    Object.assign(input, args);
    return undefined;
  });

  pi.on("tool_result", async ({ toolCallId }, context) => {
    await tell({ ...about("PostToolUse", context), tool_use_id: toolCallId }, ["--ended"]);
  });
}
