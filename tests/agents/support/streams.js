// One reply of a model, as the server-sent events of each API. `call` is null for a closing word.

let serial = 0;

function anthropic(call) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = call
    ? [
        { type: "tool_use", id: call.id, name: call.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "done" },
      ];
  const message = { id: `msg_${++serial}`, type: "message", role: "assistant", model: "mock", content: [], usage };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responsesItem(call) {
  if (!call) return { type: "message", role: "assistant", id: "m1", content: [{ type: "output_text", text: "done" }] };
  const named = { call_id: call.id, name: call.tool, namespace: call.namespace };
  return typeof call.args === "string"
    ? { type: "custom_tool_call", ...named, input: call.args }
    : { type: "function_call", ...named, arguments: JSON.stringify(call.args) };
}

function responses(call) {
  const id = `resp_${++serial}`;
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: responsesItem(call) },
    { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
  ];
}

export function gemini(call) {
  const part = call ? { functionCall: { name: call.tool, args: call.args } } : { text: "done" };
  return [
    {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    },
  ];
}

function chat(call) {
  const base = { id: `chat_${++serial}`, object: "chat.completion.chunk", created: 1, model: "mock" };
  const used = call && { name: call.tool, arguments: JSON.stringify(call.args) };
  const said = call ? { tool_calls: [{ index: 0, id: call.id, type: "function", function: used }] } : { content: "done" };
  return [
    { ...base, choices: [{ index: 0, delta: { role: "assistant", ...said }, finish_reason: null }] },
    {
      ...base,
      choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    },
    "[DONE]",
  ];
}

const APIS = { "/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini, "/chat/completions": chat };

/** The body that answers a request to `path`. */
export function stream(path, call) {
  const [, events] = Object.entries(APIS).find(([ending]) => path.endsWith(ending));
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  return events(call).map(frame).join("");
}

export const isStreamed = (path) => Object.keys(APIS).some((ending) => path.endsWith(ending));
