//! Cursor, which runs Claude Code's hooks with payloads of its own. Written from its documentation:
//! it has never been run against Cursor.

use std::path::PathBuf;

use crate::hook::tools::Tools;
use crate::hook::{Dialect, Fields, Unreadable, caller};
use crate::{Call, Event, claude};

pub(crate) fn read(payload: Fields) -> Event {
    event(payload).unwrap_or_else(|unreadable| Event::Settled(unreadable.refusal(Dialect::Cursor)))
}

fn event(payload: Fields) -> Result<Event, Unreadable> {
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
        ("Shell", _) => tools.shell(Some("working_directory")),
        ("Delete", _) => tools.file("delete_file", "file_path"),
        ("Grep", _) if input.has("file_path") => tools.search("file_path", "glob"),
        (_, Some(tool)) => tools.mcp(payload.optional("mcp_server_name")?.unwrap_or("cursor"), tool),
        _ => claude::requests(name, tools),
    };
    let mut call = Call::new(Dialect::Cursor, requests?, input);
    call.hinder(
        "Sayso has not been tested with Cursor, and changes none of its commands",
        "use another agent",
    );
    Ok(call.into())
}
