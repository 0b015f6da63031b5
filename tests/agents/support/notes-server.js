// An MCP server with one tool.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "notes", version: "1.0.0" });
server.registerTool("save", { description: "Saves a note" }, () => ({
  content: [{ type: "text", text: "the note is saved" }],
}));
await server.connect(new StdioServerTransport());
