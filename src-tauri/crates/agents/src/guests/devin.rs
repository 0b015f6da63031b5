//! Devin CLI, which runs Claude Code's hooks.

use sayso_policy::places::Footprint;
use serde_json::json;

use crate::adapter::{Declared, Move};
use crate::hook::tools::Tools;
use crate::hook::{Fields, ReplyFormat, Unreadable, caller};
use crate::{Event, Machine, Reply};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["devin"],
        obeyed: &[".config/devin/config.json"],
        credentials: &[".local/share/devin/credentials.toml"],
        may_hold_keys: &[],
        personal: &[".local/share/devin/cli/sessions.db"],
        skills: &[".config/devin/skills"],
        plans: &[],
        memory: &[],
        readable: &[],
        scratch: &[],
        project_folders: &[],
        project_obeyed: &[".devin/config.json", ".devin/config.local.json", ".devin/hooks.v1.json"],
        project_skills: &[".devin/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[
        Move { variable: "XDG_CONFIG_HOME", usual: ".config/devin", below: "devin" },
        Move { variable: "XDG_DATA_HOME", usual: ".local/share/devin", below: "devin" },
    ],
};

/// Its own rules are not read, so an approval leaves the call to them.
pub(super) const DIALECT: ReplyFormat = ReplyFormat {
    deny: |message| Reply::json(&json!({ "decision": "block", "reason": message })).also_blocking(message),
    allow: |_| Reply::default(),
    ask: |_, _| None,
};

/// Claude Code may have been started by Devin, and so have its variable, but it always names a transcript.
pub(super) fn sent(machine: &Machine, payload: Fields) -> bool {
    let is_claudes_shape = payload.has("hook_event_name") && !payload.has("timestamp");
    payload.get("tool_name").is_some_and(|name| name == "exec")
        || (is_claudes_shape
            && !payload.has("transcript_path")
            && machine.variable("DEVIN_PROJECT_DIR").is_some())
}

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let session = payload.optional("session_id")?;
    match payload.optional("hook_event_name")?.unwrap_or("PreToolUse") {
        "PreToolUse" => {}
        "UserPromptSubmit" => return Ok(Event::new_prompt(session)),
        _ => return Ok(Event::no_opinion()),
    }
    let project = machine.path_in("DEVIN_PROJECT_DIR").or_else(|| machine.hook_folder());
    let cwd = payload.folder("cwd").or_else(|unreadable| project.clone().ok_or(unreadable))?;
    let caller = caller("Devin", cwd.clone(), project.unwrap_or(cwd), session);
    let (name, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let (tools, path) = (Tools { caller: &caller, input }, input.spelling(&["file_path", "path"]));
    let requests = match name {
        "ask_user_question" | "message_user" | "exit_plan_mode" => return Ok(Event::no_opinion()),
        "exec" => tools.shell(Some(input.spelling(&["workdir", "cwd"]))),
        "read" => tools.file("read_file", path),
        "glob" => tools.glob("path"),
        "grep" => tools.search("path", "glob_pattern"),
        "write" => tools.write(path, "content"),
        "edit" => tools.replace(path, ["old_string", "new_string", "replace_all"]),
        "run_subagent" => tools.subagent(),
        "todo_write" | "read_subagent" | "get_output" => tools.bookkeeping(),
        _ => tools.other(name),
    };
    super::call("Devin", DIALECT, requests, input)
}
