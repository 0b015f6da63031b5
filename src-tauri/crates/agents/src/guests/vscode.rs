//! The agent in VS Code, which runs Copilot's hooks, and Claude Code's if it is told to.

use sayso_policy::places::Footprint;

use crate::adapter::Declared;
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, ReplyFormat, Unreadable, caller};
use crate::{Event, Machine, Reply, claude};

const SHELLS: [&str; 2] = ["run_in_terminal", "runTerminalCommand"];
const TOOL_NAME: [&str; 2] = ["tool_name", "toolName"];

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &[],
        obeyed: &[],
        credentials: &[],
        may_hold_keys: &[],
        personal: &[],
        skills: &[],
        plans: &[],
        memory: &[],
        readable: &[],
        scratch: &[],
        project_folders: &[],
        project_obeyed: &[".vscode/mcp.json"],
        project_skills: &[],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[],
};

/// Its own rules are not read, so an approval leaves the call to them.
pub(super) const DIALECT: ReplyFormat = ReplyFormat {
    deny: |message| claude::reply::PRE_TOOL_USE.deny(message).also_blocking(message),
    allow: |_| Reply::default(),
    ask: |_, _| None,
};

/// Claude Code sends no time, and Copilot no id of the call.
pub(super) fn sent(machine: &Machine, payload: Fields) -> bool {
    let is_shell = |name: &serde_json::Value| SHELLS.iter().any(|shell| name == shell);
    let has_its_fields =
        payload.has("hookEventName") || (payload.has("timestamp") && payload.has("tool_use_id"));
    payload.get(payload.spelling(&TOOL_NAME)).is_some_and(is_shell)
        || (has_its_fields && !payload.has("permission_mode") && machine.variable("COPILOT_CLI").is_none())
}

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let session = payload.optional(payload.spelling(&["session_id", "sessionId"]))?;
    match payload.optional(payload.spelling(&["hook_event_name", "hookEventName"]))? {
        None | Some("PreToolUse" | "preToolUse") => {}
        Some("UserPromptSubmit") => return Ok(Event::new_prompt(session)),
        Some(_) => return Ok(Event::no_opinion()),
    }
    let cwd = payload.folder("cwd").or_else(|unreadable| machine.hook_folder().ok_or(unreadable))?;
    let caller = caller("VS Code", cwd.clone(), cwd, session);
    let name = payload.text(payload.spelling(&TOOL_NAME))?;
    let input = payload.object(payload.spelling(&["tool_input", "toolInput", "toolArgs"]))?;
    super::call("VS Code", DIALECT, requests(name, Tools { caller: &caller, input }), input)
}

fn requests(name: &str, tools: Tools) -> Requests {
    let input = tools.input;
    match name {
        _ if SHELLS.contains(&name) => tools.shell(None),
        "read_file" => tools.file("read_file", "filePath"),
        "list_dir" | "file_search" => tools.list("path"),
        "grep_search" | "semantic_search" => tools.search("path", "includePattern"),
        "create_file" => tools.write("filePath", "content"),
        "replace_string_in_file" => tools.replace("filePath", ["oldString", "newString", "replaceAll"]),
        "apply_patch" => tools.patch(input.text("input")?),
        "fetch_webpage" => tools.fetch(&input.texts("urls")?),
        "runSubagent" => tools.subagent(),
        "manage_todo_list" | "get_terminal_output" | "get_errors" => tools.bookkeeping(),
        _ => match name.strip_prefix("mcp_") {
            Some(joined) => tools.joined(joined, '_', &[]),
            None => tools.other(name),
        },
    }
}
