import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { SAYSO, startKeyring, which } from "../support/index.js";
import { race } from "./processes.js";
import { sample, table, timed } from "./report.js";

const BODY = "A line of a page.\n".repeat(1000);
const SETTINGS = { confirm_commands: false, rules: [{ action: "allow", kind: "domain", pattern: "127.0.0.1" }] };

export async function measure(fixtures) {
  const server = createServer((_, response) => response.setHeader("content-type", "text/plain").end(BODY));
  await once(server.listen(0, "127.0.0.1"), "listening");
  fixtures.stopLater(() => once(server.close(), "close"));
  const url = `http://127.0.0.1:${server.address().port}/`;

  const [box, withSecret] = [fixtures.box(SETTINGS), fixtures.box(SETTINGS)];
  await startKeyring(withSecret);
  const stored = await withSecret.sayso(["env", "set", "BENCH_TOKEN"], { input: "a-made-up-value" });
  assert.equal(stored.status, 0, stored.stderr);
  await fixtures.startApp(box);
  await fixtures.startApp(withSecret);

  const shell = { name: "bash -c true", box, command: [which("bash"), "-c", "true"] };
  const fetched = ({ stdout }) => assert.equal(stdout, BODY);
  const curl = { name: "curl", box, command: [which("curl"), "--silent", "--fail", url], check: fetched };
  const entries = [
    shell,
    { name: "sayso run -c true", box, command: [SAYSO, "run", "-c", "true"], against: shell },
    { name: "the same with a secret", box: withSecret, command: [SAYSO, "run", "-c", 'test "$BENCH_TOKEN"'], against: shell },
    curl,
    { name: "sayso fetch", box, command: [SAYSO, "fetch", url], check: fetched, against: curl },
  ];
  table("ms", [...(await race(entries, { seconds: 1 })), ...(await mcpTools(box, url, shell, curl))]);
}

async function mcpTools(box, url, shell, curl) {
  box.write(".claude/skills/greet/SKILL.md", "---\nname: greet\ndescription: Greets.\n---\n");
  box.write(".claude/skills/greet/scripts/hello.sh", "#!/bin/sh\necho hello\n", { mode: 0o755 });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: SAYSO, args: ["mcp"], cwd: box.project, env: box.env }));
  const rows = [];
  try {
    for (const [name, args, expected, against] of [
      ["bash", { command: "echo hello" }, /hello/, shell],
      ["run_skill_script", { skill: "greet", script: "hello.sh" }, /hello/, shell],
      ["fetch", { url }, /A line of a page/, curl],
    ]) {
      const call = async () => {
        const { isError, content } = await client.callTool({ name, arguments: args });
        assert.ok(!isError && expected.test(content[0].text), content[0].text);
      };
      rows.push({ name: `MCP ${name}, one call`, samples: await sample(200, () => timed(call)), against });
    }
  } finally {
    await client.close();
  }
  return rows;
}
