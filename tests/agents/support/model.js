// A mock model on a Unix socket. It holds each of the agent's requests until the test names the next call.

import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { gemini, isStreamed, stream } from "./streams.js";

/** What the agent sent back for a call, in any of the APIs. */
function resultOf(node, id) {
  if (node === null || typeof node !== "object") return undefined;
  if (node.tool_use_id === id || node.tool_call_id === id) return node.content;
  if (node.call_id === id && node.type?.endsWith("_output")) return node.output;
  if (node.functionResponse) return node.functionResponse.response;
  return Object.values(node)
    .map((child) => resultOf(child, id))
    .findLast((found) => found !== undefined);
}

/** Requests for a title or a summary offer none of the agent's tools. */
function offersTools(body) {
  const extra = Array.isArray(body.input) ? body.input.filter((item) => item.type === "additional_tools") : [];
  return /"[bB]ash"|"shell"|exec_command|"Execute"|"read_file"|"run_shell_command"/.test(JSON.stringify([body.tools, extra]));
}

export async function startModel(socket) {
  const events = new EventEmitter();
  const turns = on(events, "turn");
  const received = [];
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    const sent = await text(request);
    received.push(sent);
    const send = (type, body) => response.writeHead(200, { "content-type": type }).end(body);
    if (/count_?tokens$/i.test(path)) return send("application/json", '{"input_tokens":1,"totalTokens":1}');
    if (path.endsWith(":generateContent")) return send("application/json", JSON.stringify(gemini(null)[0]));
    if (request.method !== "POST" || !isStreamed(path)) return response.writeHead(404).end("{}");
    const body = JSON.parse(sent);
    const reply = (call) => send("text/event-stream", stream(path, call));
    return offersTools(body) ? events.emit("turn", { body, reply }) : reply(null);
  });
  await once(server.listen(socket), "listening");

  const nextTurn = async () => (await turns.next()).value[0];
  let turn;
  let calls = 0;
  return {
    /** Every request body so far: all that the model was told. */
    received,
    /** Makes the agent call a tool, and resolves to the text that the model gets back. */
    async call(call) {
      const id = `call_${calls++}`;
      (turn ?? (await nextTurn())).reply({ id, ...call });
      turn = await nextTurn();
      const result = resultOf(turn.body, id);
      return typeof result === "string" ? result : JSON.stringify(result);
    },
    finish() {
      turn?.reply(null);
      events.on("turn", (late) => late.reply(null));
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
