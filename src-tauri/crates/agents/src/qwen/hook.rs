//! Qwen Code's payloads. `PreToolUse` sees every call, and only `PermissionRequest` answers its prompt.

use sayso_policy::{AgentAsks, AgentMode, SandboxUse};

use super::{reply, rules};
use crate::hook::pass::{self, Earned, Pass};
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, Unreadable, caller, prompted};
use crate::rules::OwnRules;
use crate::{Agent, Call, Event, Machine};

const QUESTIONS: &[&str] = &[
    "ask_user_question",
    "ask_user_question_async",
    "wait_for_user_input",
    "enter_plan_mode",
    "exit_plan_mode",
    "propose_goal",
];

const BOOKKEEPING: &[&str] = &[
    "todo_write",
    "tool_search",
    "task_create",
    "task_update",
    "task_list",
    "task_stop",
    "list_agents",
    "list_sub_sessions",
    "wait_sub_sessions",
    "get_context_remaining",
    "get_goal",
    "update_goal",
    "cron_list",
    "loop_wakeup",
    "send_message",
    "structured_output",
    "report_findings",
    "search_memory",
    "record_artifact",
    "record_source",
];

const PATHS: &[&str] = &["file_path", "notebook_path", "path", "directory"];

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    match payload.optional("hook_event_name")?.unwrap_or("PreToolUse") {
        "PreToolUse" => call(machine, payload),
        "PermissionRequest" => {
            let (scope, subject) = identify(payload)?;
            let approved = pass::redeem(machine, &scope, &subject);
            Ok(Event::Settled(reply::PERMISSION_REQUEST.allow(approved, None, None)))
        }
        "UserPromptSubmit" => prompted(Agent::Qwen, payload, '/', machine.path_in("QWEN_PROJECT_DIR")),
        other => Err(Unreadable::event(other)),
    }
}

fn call(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let (name, input, cwd) =
        (payload.text("tool_name")?, payload.object("tool_input")?, payload.folder("cwd")?);
    if QUESTIONS.contains(&name) {
        return Ok(Event::no_opinion());
    }
    let project = machine.path_in("QWEN_PROJECT_DIR").unwrap_or_else(|| cwd.clone());
    let mut caller = caller(Agent::Qwen.name(), cwd, project.clone(), payload.optional("session_id")?);
    caller.agent_mode = match payload.optional("permission_mode")? {
        Some("auto_edit") => AgentMode::AcceptEdits,
        Some("plan") => AgentMode::Plan,
        Some("auto" | "yolo") => AgentMode::Unasked,
        _ => AgentMode::Normal,
    };
    let mut call = Call::new(reply::PRE_TOOL_USE, requests(name, Tools { caller: &caller, input })?, input);
    // None of its modes passes over a hook's question.
    call.asks = Some(AgentAsks::Surely);
    let (scope, subject) = identify(payload)?;
    // It prompts for a skill or a subagent only if the person has told it to.
    call.passes.push(Pass::new(&scope, subject, if call.acts() { Earned::Always } else { Earned::ByPerson }));
    if !call.acts() {
        return Ok(call.into());
    }
    let (own, sandboxed) = rules::read(OwnRules::strict(), machine, Some(&project), Some(&call));
    call.add_own_rules(own);
    if caller.agent_mode == AgentMode::Plan {
        // It checks for itself that a line only reads, and no rewritten line passes.
        call.held_by_agent(SandboxUse::HeldByAgent, "Qwen Code is in plan mode", "leave that mode");
    } else if sandboxed || machine.variable("SANDBOX").is_some() {
        call.inside_sandbox_of(Agent::Qwen, "its tools.executionSandbox and tools.sandbox settings");
    }
    Ok(call.into())
}

/// What both events of one call have in common. Between them it may add to the arguments of its own tools.
fn identify(payload: Fields<'_>) -> Result<([&str; 3], String), Unreadable> {
    let (name, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let subject = match name {
        "run_shell_command" | "monitor" => input.text("command")?.to_owned(),
        "write_file" | "edit" => input.text("file_path")?.to_owned(),
        _ => payload.get("tool_input").map(ToString::to_string).unwrap_or_default(),
    };
    Ok(([Agent::Qwen.id(), payload.optional("session_id")?.unwrap_or_default(), name], subject))
}

fn requests(name: &str, tools: Tools) -> Requests {
    // It takes a backslash for a shell's escape, and drops the spaces around a path.
    let files = || tools.unless_changed(PATHS, |path| path.contains('\\') || path.trim() != path);
    match name {
        "run_shell_command" | "monitor" => files()?.shell(Some("directory")),
        "read_file" => files()?.file("read_file", "file_path"),
        "list_directory" => files()?.list("path"),
        "glob" => files()?.glob("path"),
        "grep_search" => files()?.search("path", "glob"),
        "write_file" => files()?.write("file_path", "content"),
        "edit" => files()?.replace("file_path", ["old_string", "new_string", "replace_all"]),
        "notebook_edit" => files()?.notebook(),
        "web_fetch" => tools.fetch(&[tools.input.text("url")?]),
        "web_search" => tools.web_search(),
        "skill" => tools.skill("skill"),
        // These two are other programs, whose calls never reach this hook.
        "agent" if !matches!(tools.input.optional("subagent_type")?, Some("codex" | "claude-code")) => {
            tools.subagent()
        }
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => tools.other(name),
    }
}
