//! Gemini's payloads. Its own policies and prompt come after the hook, and no reply skips them.

use std::path::Path;

use sayso_policy::AgentMode;

use super::{Gemini, OPEN_POLICY_FILE, reply, rules};
use crate::adapter::Adapter;
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, Unreadable, caller};
use crate::{Agent, Call, Event, Machine, launch};

const QUESTIONS: &[&str] = &["ask_user", "enter_plan_mode", "exit_plan_mode"];

const BOOKKEEPING: &[&str] = &[
    "write_todos",
    "update_topic",
    "complete_task",
    "get_internal_docs",
    "list_background_processes",
    "read_background_output",
    "list_mcp_resources",
    "tracker_create_task",
    "tracker_update_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_add_dependency",
    "tracker_visualize",
];

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let session = payload.optional("session_id")?;
    match payload.optional("hook_event_name")?.unwrap_or("BeforeTool") {
        "BeforeTool" => {}
        "BeforeAgent" => return Ok(Event::new_prompt(session)),
        other => return Err(Unreadable::event(other)),
    }
    let (name, input, cwd) =
        (payload.text("tool_name")?, payload.object("tool_input")?, payload.folder("cwd")?);
    if QUESTIONS.contains(&name) {
        return Ok(Event::no_opinion());
    }
    let project = machine.path_in("GEMINI_PROJECT_DIR").unwrap_or_else(|| cwd.clone());
    let mut caller = caller(Agent::Gemini.name(), cwd, project.clone(), session);
    let launched = machine.agent_arguments();
    if launched.iter().any(|word| word == "--yolo" || word == "-y")
        || launch::values(launched, &["--approval-mode"]).contains(&"yolo")
    {
        caller.agent_mode = AgentMode::Unasked;
    }
    let tools = Tools { caller: &caller, input };
    let requests = if payload.has("mcp_context") {
        let context = payload.object("mcp_context")?;
        tools.mcp(context.text("server_name")?, context.text("tool_name")?)
    } else {
        for key in ["file_path", "dir_path", "include"] {
            input.texts(key).unwrap_or_default().into_iter().try_for_each(plain_path)?;
        }
        requests(name, tools)
    };
    let mut call = Call::new(reply::BEFORE_TOOL, requests?, input);
    if name == "replace" && !input.optional("old_string")?.unwrap_or_default().is_empty() {
        pin(&mut call, machine, input.text("file_path")?, &caller.cwd);
    }
    // The policy that removes its prompt outranks an extension's, so those need Sayso to hold.
    let is_open = call.acts() && Gemini.folder(machine).join(OPEN_POLICY_FILE).exists();
    call.asks.take_if(|_| is_open && caller.agent_mode != AgentMode::Unasked);
    if call.shell().is_some() || is_open {
        if input.has("additional_permissions") {
            call.leave_agents_sandbox();
        }
        let (own, sandboxed) = rules::for_call(machine, &project, name);
        call.add_own_rules(own);
        if sandboxed || machine.variable("SANDBOX").is_some() {
            call.inside_sandbox_of(Agent::Gemini, "its tools.sandbox and security.toolSandboxing settings");
        }
    }
    Ok(call.into())
}

/// Gemini drops NULs and a leading `@` and decodes `%2e`, so it would open a file we did not judge.
fn plain_path(path: &str) -> Result<(), Unreadable> {
    let encoded = path
        .as_bytes()
        .windows(3)
        .any(|three| matches!(three, [b'%', a, b] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit()));
    if encoded || path.contains('\0') || path.starts_with('@') || path.starts_with("file:") {
        return Err(Unreadable(format!(
            "the path `{path}` is ambiguous; give it as an absolute path, with no %-escapes"
        )));
    }
    Ok(())
}

/// When the file to edit is not there, Gemini takes one elsewhere whose path ends the same.
/// An absolute path stops that search.
fn pin(call: &mut Call, machine: &Machine, path: &str, cwd: &Path) {
    let is_plan = machine.path_in("GEMINI_PLANS_DIR").is_some_and(|plans| plans.join(path).exists());
    if Path::new(path).is_relative() && cwd.is_dir() && !cwd.join(path).exists() && !is_plan {
        call.input.insert("file_path".to_owned(), cwd.join(path).to_string_lossy().into());
        call.corrected = true;
    }
}

fn requests(name: &str, tools: Tools) -> Requests {
    match name {
        "run_shell_command" => tools.shell(Some("dir_path")),
        "read_file" => tools.file("read_file", "file_path"),
        "read_many_files" => tools.read_many("include"),
        "list_directory" => tools.list("dir_path"),
        "glob" => tools.glob("dir_path"),
        "grep_search" | "search_file_content" => tools.search("dir_path", "include_pattern"),
        "write_file" => tools.write("file_path", "content"),
        "replace" => tools.replace("file_path", ["old_string", "new_string", "allow_multiple"]),
        "web_fetch" => {
            let prompt = tools.input.optional("prompt")?.unwrap_or_default();
            let words = prompt.split(|c: char| c.is_whitespace() || c == '\u{feff}');
            let urls =
                tools.input.optional("url")?.into_iter().chain(words.filter(|word| word.contains("://")));
            tools.fetch(&urls.collect::<Vec<_>>())
        }
        "google_web_search" => tools.web_search(),
        "activate_skill" => tools.skill("name"),
        "invoke_agent" => tools.subagent(),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => match name.strip_prefix("mcp_") {
            Some(joined) => tools.joined(joined, '_', &[]),
            None => tools.other(name),
        },
    }
}
