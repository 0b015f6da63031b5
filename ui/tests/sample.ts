import type { Request } from "../src/generated/Request";

/** A request with every field that the tests do not care about. */
export const request = (fields: Partial<Request> = {}): Request => ({
  tool: "bash",
  cwd: "/home/dev/shop",
  more_urls: [],
  edits: [],
  args: {},
  unattended: false,
  agent_mode: "normal",
  agent_rules: [],
  sandbox: "inside",
  ...fields,
});
