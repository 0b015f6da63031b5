//! What our extension sends, which is in Claude Code's shape.

use super::reply;
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, Unreadable, caller, prompted};
use crate::{Agent, Call, Event};

/// A script reaches the machine only through other tools, and each of those calls comes by itself.
const BOOKKEEPING: &[&str] =
    &["codemode", "tool_search", "list_mcp_resources", "list_mcp_resource_templates"];

pub(super) fn read(payload: Fields) -> Result<Event, Unreadable> {
    match payload.optional("hook_event_name")?.unwrap_or("PreToolUse") {
        "PreToolUse" => {}
        "UserPromptSubmit" => return prompted(Agent::Pi, payload, '/', None),
        other => return Err(Unreadable::event(other)),
    }
    let (name, input, cwd) =
        (payload.text("tool_name")?, payload.object("tool_input")?, payload.folder("cwd")?);
    let caller = caller(Agent::Pi.name(), cwd.clone(), cwd, payload.optional("session_id")?);
    let call = Call::new(reply::TO_EXTENSION, requests(name, Tools { caller: &caller, input })?, input);
    Ok(call.into())
}

fn requests(name: &str, tools: Tools) -> Requests {
    // It decodes a URL, some versions drop an `@`, and for a missing file it tries plain spaces in place of others.
    let changes = |path: &str| {
        let has_odd_space = path.contains(|c: char| c.is_whitespace() && !c.is_ascii());
        path.starts_with("file://")
            || path.starts_with('@')
            || (has_odd_space && !tools.caller.cwd.join(path).exists())
    };
    let files = || tools.unless_changed(&["path"], changes);
    match name {
        "bash" => tools.shell(None),
        "read" => files()?.file("read_file", "path"),
        "ls" => files()?.list("path"),
        "find" => files()?.glob("path"),
        "grep" => files()?.search("path", "glob"),
        "write" => files()?.write("path", "content"),
        "edit" if tools.input.has("edits") => {
            files()?.replace_many("path", ["oldText", "newText", "replaceAll"])
        }
        "edit" => files()?.replace("path", ["oldText", "newText", "replaceAll"]),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => tools.other(name),
    }
}
