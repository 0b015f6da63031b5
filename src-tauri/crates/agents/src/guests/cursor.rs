//! Cursor, which runs Claude Code's hooks.

use std::path::PathBuf;

use sayso_policy::places::Footprint;
use serde_json::json;

use crate::adapter::Declared;
use crate::hook::reply::plain;
use crate::hook::tools::Tools;
use crate::hook::{Fields, ReplyFormat, Unreadable, caller};
use crate::{Event, Reply, claude};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["cursor-agent"],
        obeyed: &[".cursor/hooks.json", ".cursor/cli-config.json", ".cursor/mcp.json"],
        credentials: &[".config/cursor/auth.json"],
        may_hold_keys: &[],
        personal: &[".cursor/chats", ".cursor/projects"],
        skills: &[".cursor/skills"],
        plans: &[],
        memory: &[],
        readable: &[],
        scratch: &[],
        project_folders: &[".cursor"],
        project_obeyed: &[".cursor/hooks.json", ".cursor/cli.json", ".cursor/mcp.json"],
        project_skills: &[".cursor/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[],
};

pub(super) const DIALECT: ReplyFormat = ReplyFormat {
    // It can lose the output of a hook that exits quickly.
    deny: |message| {
        Reply::json(&json!({ "permission": "deny", "user_message": message, "agent_message": message }))
            .also_blocking(message)
    },
    allow: |parts| plain([("permission", parts.allow)]),
    // It ignores an `ask` for this event.
    ask: |_, _| None,
};

pub(super) fn read(payload: Fields) -> Result<Event, Unreadable> {
    let session = payload.optional("conversation_id")?;
    match payload.text("hook_event_name")? {
        "preToolUse" | "PreToolUse" => {}
        "beforeSubmitPrompt" | "UserPromptSubmit" => return Ok(Event::new_prompt(session)),
        // Its other events repeat a call that `preToolUse` has had.
        _ => return Ok(Event::no_opinion()),
    }
    let root = payload.texts("workspace_roots")?.first().map(PathBuf::from).filter(|root| root.is_absolute());
    let cwd = payload.folder("cwd").or_else(|unreadable| root.clone().ok_or(unreadable))?;
    let caller = caller("Cursor", cwd.clone(), root.unwrap_or(cwd), session);
    let (name, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let tools = Tools { caller: &caller, input };
    let requests = match (name, name.strip_prefix("MCP:")) {
        ("Shell", _) => tools.shell(Some(input.spelling(&["cwd", "working_directory"]))),
        ("Delete", _) => tools.file("delete_file", "file_path"),
        ("Grep", _) if input.has("file_path") => tools.search("file_path", "glob"),
        (_, Some(tool)) => tools.mcp(payload.optional("mcp_server_name")?.unwrap_or("cursor"), tool),
        _ => claude::requests(name, tools),
    };
    super::call("Cursor", DIALECT, requests, input)
}
