// What each agent sends to its hook.

const claude = (cwd, tool_name, tool_input) => ({
  session_id: "bench",
  cwd,
  permission_mode: "default",
  hook_event_name: "PreToolUse",
  tool_name,
  tool_input,
  tool_use_id: "call_0",
});

const SHELL_CALLS = {
  claude: (cwd, command) => claude(cwd, "Bash", { command }),
  codex: (cwd, command) => ({ ...claude(cwd, "Bash", { command }), turn_id: "turn_0", model: "mock" }),
  gemini: (cwd, command) => ({
    session_id: "bench",
    cwd,
    hook_event_name: "BeforeTool",
    tool_name: "run_shell_command",
    tool_input: { command },
  }),
  copilot: (cwd, command) => ({ sessionId: "bench", timestamp: Date.now(), cwd, toolName: "bash", toolArgs: { command } }),
  opencode: (directory, command) => ({
    input: { tool: "bash", sessionID: "bench", callID: "call_0" },
    output: { args: { command } },
    directory,
    worktree: directory,
  }),
};

export const AGENTS = Object.keys(SHELL_CALLS);

export const shellCall = (box, command, agent = "claude") => JSON.stringify(SHELL_CALLS[agent](box.project, command));

export const writeCall = (box, file, content) =>
  JSON.stringify(claude(box.project, "Write", { file_path: box.path(file), content }));

export const grepCall = (box, pattern) => JSON.stringify(claude(box.project, "Grep", { pattern }));
