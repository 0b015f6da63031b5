//! Copilot's payloads. An Allow from a hook beats its own Deny rules, so Sayso enforces those.

use std::path::Path;

use sayso_policy::{AgentMode, Edit};
use serde_json::Value;

use super::{Copilot, reply, rules};
use crate::adapter::Adapter;
use crate::hook::pass::{self, Earned, Pass};
use crate::hook::tools::{Requests, Tools};
use crate::hook::transcript::{self, text};
use crate::hook::{Fields, Unreadable, caller};
use crate::rules::OwnRules;
use crate::{Agent, Call, Event, Machine, config, launch};

const QUESTIONS: &[&str] = &["ask_user", "exit_plan_mode", "AskUserQuestion"];

const BOOKKEEPING: &[&str] = &[
    "read_bash",
    "stop_bash",
    "list_bash",
    "fetch_copilot_cli_documentation",
    "sql",
    "session_store_sql",
    "read_agent",
    "list_agents",
    "write_agent",
    "task_complete",
    "report_intent",
    "update_todo",
    "tool_search_tool",
    "TodoWrite",
];

const OWN_KEYS: [&str; 3] = ["sessionId", "toolName", "toolArgs"];
const CLAUDE_KEYS: [&str; 3] = ["session_id", "tool_name", "tool_input"];

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let keys @ [session, name, _] = if payload.has("hook_event_name") { CLAUDE_KEYS } else { OWN_KEYS };
    let event = payload.optional("hookName")?.or(payload.optional("hook_event_name")?);
    // A subagent has a session of its own, but the person's prompts and skills are its parent's.
    let session = payload.optional("parentAgentId")?.or(payload.optional(session)?);
    match event {
        Some("permissionRequest") => {
            let (name, input) = (payload.text("toolName")?, payload.object("toolInput")?);
            let subject = match (name, input.get("file_path").and_then(Value::as_str)) {
                ("edit", Some(path)) => path.to_owned(),
                _ => whole_call(&name.replacen('/', "-", 1), input),
            };
            let approved = pass::redeem(machine, &scope(session), &subject);
            Ok(Event::Settled(reply::PERMISSION_REQUEST.allow(approved, None, None)))
        }
        Some("PermissionRequest") => Ok(Event::no_opinion()),
        _ if payload.has("prompt") && !payload.has(name) => {
            Ok(Event::new_prompt(session.filter(|_| !payload.has("parentAgentId"))))
        }
        None | Some("preToolUse" | "PreToolUse") => call(machine, payload, keys, session),
        Some(other) => Err(Unreadable::event(other)),
    }
}

/// Whether a payload for Claude Code's hook is Copilot's.
pub(crate) fn sent(payload: Fields) -> bool {
    payload.has("timestamp") && !payload.has("transcript_path") && !payload.has("permission_mode")
}

/// Copilot also runs the hooks in a project's `.claude` folder. If it has ours, that one asks.
pub(crate) fn read_borrowed(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let is_copilot = machine.variable("COPILOT_CLI").is_some();
    if is_copilot && Copilot.hooks_file(machine).exists() {
        Ok(Event::no_opinion())
    } else {
        read(machine, payload)
    }
}

fn whole_call(name: &str, input: Fields) -> String {
    let mut input = Value::Object(input.to_map());
    input.sort_all_objects();
    format!("{name} {input}")
}

fn scope(session: Option<&str>) -> [&str; 2] {
    [Agent::Copilot.id(), session.unwrap_or_default()]
}

fn call(
    machine: &Machine,
    payload: Fields,
    keys: [&str; 3],
    session: Option<&str>,
) -> Result<Event, Unreadable> {
    let ([_, name, arguments], cwd) = (keys, payload.folder("cwd")?);
    let name = payload.text(name)?;
    if QUESTIONS.contains(&name) {
        return Ok(Event::no_opinion());
    }
    // A patch comes as bare text, and earlier versions send every tool's arguments as JSON in text.
    let bare = payload.get(arguments).and_then(Value::as_str);
    let decoded = bare.map(|text| match serde_json::from_str(text) {
        Ok(object @ Value::Object(_)) => object,
        _ => serde_json::json!({ "input": text }),
    });
    let input = decoded.as_ref().map_or_else(|| payload.object(arguments), Fields::of)?;

    let project = machine.path_in("COPILOT_PROJECT_DIR").unwrap_or_else(|| cwd.clone());
    let launched = machine.agent_arguments();
    let mut caller = caller(Agent::Copilot.name(), cwd, project.clone(), session);
    if plans(machine, session, launched) {
        caller.agent_mode = AgentMode::Plan;
    } else if launched
        .iter()
        .any(|word| ["--yolo", "--allow-all", "--allow-all-tools"].contains(&word.as_str()))
    {
        caller.agent_mode = AgentMode::Unasked;
    }
    let mut call =
        Call::new(reply::PRE_TOOL_USE, requests(name, Tools { caller: &caller, input }, machine)?, input);
    if !call.acts() {
        return Ok(call.into());
    }
    // An Allow does not skip its prompt for an MCP tool, nor the one for each file of an edit.
    let pass = |edit: &Edit| {
        let path: std::path::PathBuf = caller.cwd.join(&edit.path).components().collect();
        Pass::new(&scope(session), path.to_string_lossy(), Earned::Always)
    };
    call.passes = call.requests.iter().flat_map(|request| &request.edits).map(pass).collect();
    if call.requests.iter().any(|request| request.tool.starts_with("mcp__")) {
        call.passes.push(Pass::new(&scope(session), whole_call(name, input), Earned::Always));
    }
    if input.flag("requestSandboxBypass") {
        call.leave_agents_sandbox();
    }
    let mut own = OwnRules::strict();
    let sandboxed = rules::from_settings(&mut own, machine, Some(&project));
    rules::from_arguments(&mut own, launched);
    call.add_own_rules(own);
    if sandboxed || launched.iter().any(|word| word == "--sandbox") {
        call.inside_sandbox_of(Agent::Copilot, "/sandbox");
    }
    Ok(call.into())
}

/// Its log of the session says, once it has been written. Until then, how it was started does.
fn plans(machine: &Machine, session: Option<&str>, launched: &[String]) -> bool {
    let log =
        Copilot.folder(machine).join("session-state").join(session.unwrap_or_default()).join("events.jsonl");
    let logged =
        transcript::last(&log, &["\"session.mode_changed\"", "\"user.message\""], |event| {
            match text(event, "/type")? {
                "session.mode_changed" => Some(text(event, "/data/newMode") == Some("plan")),
                "user.message" if event.get("agentId").is_none() => {
                    Some(text(event, "/data/agentMode") == Some("plan"))
                }
                _ => None,
            }
        });
    let asked = || {
        launched.iter().any(|word| word == "--plan")
            || launch::values(launched, &["--mode"]).contains(&"plan")
    };
    logged.unwrap_or_else(asked)
}

fn requests(name: &str, tools: Tools, machine: &Machine) -> Requests {
    let input = tools.input;
    let paths = if input.has("paths") { "paths" } else { "path" };
    match name {
        "bash" | "Bash" => tools.shell(None),
        "view" | "Read" => tools.file("read_file", "path"),
        "glob" | "Glob" => tools.glob(paths),
        "grep" | "rg" | "Grep" => tools.search(paths, "glob"),
        "create" | "Write" => tools.write("path", "file_text"),
        "apply_patch" | "Edit" if !input.has("path") => {
            tools.patch(input.optional("patch")?.map_or_else(|| input.text("input"), Ok)?)
        }
        "edit" | "Edit" => tools.replace("path", ["old_str", "new_str", "replace_all"]),
        "web_fetch" | "WebFetch" => tools.fetch(&[input.text("url")?]),
        "web_search" | "WebSearch" => tools.web_search(),
        "skill" => tools.skill("skill"),
        "task" | "Agent" | "Task" => tools.subagent(),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => tools.joined(name, '-', &servers(machine, tools.caller.project.as_deref())),
    }
}

fn servers(machine: &Machine, project: Option<&Path>) -> Vec<String> {
    let mut files = vec![Copilot.folder(machine).join("mcp-config.json")];
    files.extend(
        project
            .into_iter()
            .flat_map(|project| [".mcp.json", ".github/mcp.json"].map(|name| project.join(name))),
    );
    let mut names = vec!["github-mcp-server".to_owned()];
    for listed in files.iter().filter_map(|path| config::setting(path, "/mcpServers")) {
        names.extend(listed.as_object().into_iter().flat_map(|servers| servers.keys().cloned()));
    }
    names
}
