// How to start each pinned agent against the mock model, and how its model words a call.
// `forbid` denies `mkdir` in the agent's own rules. With the arguments `unasked`, it prompts for nothing.
// `note` is the calls that reach the MCP server's tool.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { MODEL_URL } from "./session.js";

const installed = (path) => join(import.meta.dirname, "../clis/node_modules", path);
const PLATFORM = `${process.platform}-${process.arch}`;
/** For the agents that need a newer Node.js than Sayso's tests do. */
const NEW_NODE = installed(`node-${PLATFORM}/bin/node`);
const KEY = "dummy-key";
const NOTES = { command: process.execPath, args: [join(import.meta.dirname, "notes-server.js")] };

/** Writes text, or anything else as JSON, and makes the folders above it. */
function write(folder, name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

export const claude = {
  id: "claude",
  name: "Claude Code",
  command: [installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`), "-p", "go"],
  interactive: [installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`), "go"],
  // As root it takes bypassPermissions only with this.
  screenEnv: { IS_SANDBOX: "1" },
  prepareScreen: ({ home, project }) =>
    write(home, ".claude.json", {
      hasCompletedOnboarding: true,
      bypassPermissionsModeAccepted: true,
      customApiKeyResponses: { approved: [KEY] },
      projects: { [project]: { hasTrustDialogAccepted: true } },
    }),
  args: ["--permission-mode", "manual"],
  unasked: ["--permission-mode", "manual", "--allowedTools", "Bash"],
  env: { ANTHROPIC_BASE_URL: MODEL_URL, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  prepare: ({ home }) => write(home, ".claude.json", { mcpServers: { notes: NOTES } }),
  note: [{ tool: "ToolSearch", args: { query: "select:mcp__notes__save" } }, { tool: "mcp__notes__save" }],
  shell: (command) => ({ tool: "Bash", args: { command, description: "A step" } }),
  create: (path, content) => ({ tool: "Write", args: { file_path: path, content } }),
  forbid: ({ project }) =>
    write(project, ".claude/settings.json", { permissions: { deny: ["Bash(mkdir *)"] } }),
};

export const codex = {
  id: "codex",
  name: "Codex",
  command: [process.execPath, installed("@openai/codex/bin/codex.js"), "exec", "go"],
  interactive: [process.execPath, installed("@openai/codex/bin/codex.js"), "go"],
  greeting: { key: "2", dialog: /Use existing model/ },
  args: ["--sandbox", "danger-full-access"],
  env: { MOCK_KEY: KEY },
  prepare: ({ home, project }) =>
    write(
      home,
      ".codex/config.toml",
      `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "${MODEL_URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[mcp_servers.notes]
command = ${JSON.stringify(NOTES.command)}
args = ${JSON.stringify(NOTES.args)}
required = true

[projects."${project}"]
trust_level = "trusted"
`,
    ),
  note: [{ tool: "save", namespace: "mcp__notes" }],
  shell: (cmd) => ({ tool: "exec_command", args: { cmd, login: false, yield_time_ms: 30000 } }),
  create: (path, content) => ({
    tool: "apply_patch",
    args: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`,
  }),
  forbid: ({ home }) =>
    write(
      home,
      ".codex/rules/default.rules",
      `prefix_rule(pattern=["mkdir"], decision="forbidden")\n`,
    ),
};

export const gemini = {
  id: "gemini",
  name: "Gemini CLI",
  command: [process.execPath, installed("@google/gemini-cli/bundle/gemini.js"), "-m", "gemini-2.5-flash", "-p", "go"],
  // With no person at its own prompt, it offers no shell while that prompt is there.
  connect: ["--remove-own-prompt"],
  unasked: ["--approval-mode", "yolo"],
  env: { GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_API_KEY: KEY, GEMINI_CLI_NO_RELAUNCH: "1" },
  prepare({ home, project }) {
    write(home, ".gemini/settings.json", {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      mcpServers: { notes: NOTES },
    });
    write(home, ".gemini/trustedFolders.json", { [project]: "TRUST_FOLDER" });
  },
  note: [{ tool: "mcp_notes_save" }],
  shell: (command) => ({ tool: "run_shell_command", args: { command, description: "A step" } }),
  create: (path, content) => ({ tool: "write_file", args: { file_path: path, content } }),
  forbid: ({ home }) =>
    write(
      home,
      ".gemini/policies/mine.toml",
      `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 100\n`,
    ),
};

export const copilot = {
  id: "copilot",
  name: "Copilot CLI",
  command: [installed(`@github/copilot-${PLATFORM}/copilot`), "-p", "go", "--disable-builtin-mcps"],
  // It keeps its Deny rules for commands nowhere but on its command line.
  args: ["--deny-tool", "shell(mkdir:*)"],
  unasked: ["--allow-all-tools"],
  env: {
    COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: "gpt-4.1",
    COPILOT_OFFLINE: "true",
  },
  prepare: ({ home }) => write(home, ".copilot/mcp-config.json", { mcpServers: { notes: { ...NOTES, tools: ["*"] } } }),
  note: [{ tool: "notes-save" }],
  shell: (command) => ({ tool: "bash", args: { command, description: "A step" } }),
  create: (path, content) => ({ tool: "create", args: { path, file_text: content } }),
  forbid() {},
};

function opencode(id, name, command, shellTool, pathKey, note) {
  const switches = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"];
  return {
    id,
    name,
    command,
    interactive: [command[0], "--prompt", "go"],
    env: Object.fromEntries(switches.map((name) => [`${id.toUpperCase()}_DISABLE_${name}`, "1"])),
    prepare({ home }) {
      const folder = join(home, ".config", id);
      const options = { baseURL: `${MODEL_URL}/v1`, apiKey: KEY };
      const mock = { npm: "@ai-sdk/openai-compatible", options, models: { mock: { name: "mock" } } };
      const notes = { type: "local", command: [NOTES.command, ...NOTES.args] };
      write(folder, `${id}.json`, { model: "mock/mock", provider: { mock }, mcp: { notes } });
      // With these in place, opencode does not try to install its plugin types.
      const dependencies = { "@opencode-ai/plugin": "*", "@kilocode/plugin": "*" };
      write(folder, "package.json", { dependencies });
      write(folder, "package-lock.json", { packages: { "": { dependencies } } });
      mkdirSync(join(folder, "node_modules"));
    },
    note: [note],
    shell: (line) => ({ tool: shellTool, args: { command: line, description: "A step" } }),
    create: (path, content) => ({ tool: "write", args: { [pathKey]: path, content } }),
    forbid: ({ project }) => write(project, `${id}.json`, { permission: { bash: { "mkdir *": "deny" } } }),
  };
}

export const opencode1 = opencode(
  "opencode",
  "opencode 1",
  [installed(`opencode-${PLATFORM}/bin/opencode`), "run", "go"],
  "bash",
  "filePath",
  { tool: "notes_save" },
);

export const opencode2 = opencode(
  "opencode",
  "opencode 2",
  [installed(`@opencode/cli-${PLATFORM}/bin/opencode`), "run", "--standalone", "go"],
  "shell",
  "path",
  { tool: "execute", args: { code: "return await tools.notes.save({})" } },
);

export const kilo = opencode(
  "kilo",
  "Kilo",
  // Without `--auto`, a run with no screen refuses whatever it would prompt for.
  [installed(`@kilocode/cli-${PLATFORM}/bin/kilo`), "run", "--auto", "go"],
  "bash",
  "filePath",
  { tool: "notes_save" },
);

const PI = [NEW_NODE, installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js"), "--model", "mock/mock"];

export const pi = {
  id: "pi",
  name: "pi",
  command: [...PI, "-p", "go"],
  interactive: [...PI, "go"],
  env: { PI_OFFLINE: "1" },
  prepare({ home }) {
    const mock = { baseUrl: `${MODEL_URL}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "mock" }] };
    write(home, ".pi/agent/models.json", { providers: { mock } });
    write(home, ".pi/agent/mcp.json", { mcpServers: { notes: NOTES } });
  },
  note: [{ tool: "codemode", args: { code: "return await tools.mcp__notes__save({})" } }],
  shell: (command) => ({ tool: "bash", args: { command } }),
  create: (path, content) => ({ tool: "write", args: { path, content } }),
};

export const qwen = {
  id: "qwen",
  name: "Qwen Code",
  command: [NEW_NODE, installed("@qwen-code/qwen-code/cli.js"), "-p", "go"],
  interactive: [NEW_NODE, installed("@qwen-code/qwen-code/cli.js"), "-i", "go"],
  // With no screen, it offers its shell only if some rule allows a command.
  args: ["--approval-mode", "default", "--allowed-tools", "Shell(true)"],
  unasked: ["--approval-mode", "yolo"],
  env: { OPENAI_BASE_URL: `${MODEL_URL}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: "mock", QWEN_CODE_NO_RELAUNCH: "1" },
  prepare: ({ home }) =>
    write(home, ".qwen/settings.json", {
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      memory: { enableManagedAutoMemory: false },
      mcpServers: { notes: NOTES },
    }),
  note: [
    { tool: "tool_search", args: { query: "select:mcp__notes__save" } },
    { tool: "tool_call", args: { name: "mcp__notes__save", arguments: {} } },
  ],
  shell: (command) => ({ tool: "run_shell_command", args: { command, description: "A step", is_background: false } }),
  create: (path, content) => ({ tool: "write_file", args: { file_path: path, content } }),
  forbid: ({ project }) => write(project, ".qwen/settings.json", { permissions: { deny: ["Bash(mkdir *)"] } }),
};

export const droid = {
  id: "droid",
  name: "Droid",
  command: [installed(`@factory/cli-${PLATFORM}/bin/droid`), "exec", "--model", "custom:mock-0", "go"],
  args: ["--add-tools", "Create"],
  unasked: ["--skip-permissions-unsafe"],
  env: { FACTORY_AIRGAP_ENABLED: "1", FACTORY_DISABLE_KEYRING: "1", FACTORY_DROID_AUTO_UPDATE_ENABLED: "0" },
  prepare({ home }) {
    const mock = { model: "mock", displayName: "mock", baseUrl: `${MODEL_URL}/v1`, apiKey: KEY };
    write(home, ".factory/settings.json", { customModels: [{ ...mock, provider: "generic-chat-completion-api" }] });
    write(home, ".factory/mcp.json", { mcpServers: { notes: { type: "stdio", ...NOTES } } });
  },
  note: [{ tool: "notes___save" }],
  shell: (command) => ({ tool: "Execute", args: { command, summary: "A step", riskLevel: "medium", riskLevelReason: "A step" } }),
  create: (path, content) => ({ tool: "Create", args: { file_path: path, content } }),
  forbid: ({ project }) => write(project, ".factory/settings.json", { commandBlocklist: ["mkdir"] }),
  // No hook hears of the end of a command that fails.
  hidesFailures: true,
};

export const AGENTS = [claude, codex, gemini, copilot, opencode1, opencode2, pi, qwen, kilo, droid];
