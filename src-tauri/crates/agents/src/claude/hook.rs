//! Claude Code's payloads. Copilot and the guests run the same hook with payloads of their own.

use sayso_policy::{AgentMode, SandboxUse};

use super::{reply, rules};
use crate::hook::pass::{self, Earned, Pass};
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, Unreadable, caller, prompted};
use crate::rules::OwnRules;
use crate::{Agent, Call, Event, Machine};

const QUESTIONS: &[&str] =
    &["AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ProposeSkills", "ProposeGoal"];

const BOOKKEEPING: &[&str] = &[
    "TodoWrite",
    "TodoRead",
    "TaskCreate",
    "TaskGet",
    "TaskUpdate",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "BashOutput",
    "KillShell",
    "KillBash",
    "ToolSearch",
    "ListAgents",
    "SendMessage",
    "ReportFindings",
    "ScheduleWakeup",
    "CronList",
    "ReadNotifications",
    "PushNotification",
    "StructuredOutput",
    "ListMcpResourcesTool",
    "RefreshMcpTools",
];

const REPLACEMENT: [&str; 3] = ["old_string", "new_string", "replace_all"];

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let session = payload.optional("session_id")?;
    match payload.optional("hook_event_name")?.unwrap_or("PreToolUse") {
        "PreToolUse" => call(machine, payload, session),
        "PermissionRequest" => {
            let (scope, subject) = identify(payload, session)?;
            let approved = pass::redeem(machine, &scope, &subject);
            Ok(Event::Settled(reply::PERMISSION_REQUEST.allow(approved, None, None)))
        }
        "UserPromptSubmit" => prompted(Agent::Claude, payload, '/', machine.path_in("CLAUDE_PROJECT_DIR")),
        other => Err(Unreadable::event(other)),
    }
}

fn call(machine: &Machine, payload: Fields, session: Option<&str>) -> Result<Event, Unreadable> {
    let (name, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    if QUESTIONS.contains(&name) {
        return Ok(Event::no_opinion());
    }
    let cwd = payload.folder("cwd")?;
    let project = machine.path_in("CLAUDE_PROJECT_DIR").unwrap_or_else(|| cwd.clone());
    let mut caller = caller(Agent::Claude.name(), cwd, project.clone(), session);
    match payload.optional("permission_mode")? {
        Some("acceptEdits") => caller.agent_mode = AgentMode::AcceptEdits,
        Some("plan") => caller.agent_mode = AgentMode::Plan,
        Some("dontAsk") => caller.unattended = true,
        None | Some("default" | "manual") => {}
        // As `auto` and `bypassPermissions`, a mode that is not known may run a call unasked.
        Some(_) => caller.agent_mode = AgentMode::Unasked,
    }
    let mut call = Call::new(reply::PRE_TOOL_USE, requests(name, Tools { caller: &caller, input })?, input);
    if !call.acts() {
        return Ok(call.into());
    }
    let (scope, subject) = identify(payload, session)?;
    call.passes.push(Pass::new(&scope, subject, Earned::ByPersonOrRewrite));
    if input.flag("dangerouslyDisableSandbox") {
        call.leave_agents_sandbox();
    }
    let mut own = OwnRules::strict();
    let mut sandboxed = rules::from_files(&mut own, machine, Some(&project));
    // Its flags hold against an Allow by themselves. Only a rewrite could hide a call from them.
    if call.shell().is_some() {
        sandboxed = rules::from_arguments(&mut own, machine, &project).or(sandboxed);
    }
    own.strictest_last();
    call.add_own_rules(own);
    if caller.agent_mode == AgentMode::Plan {
        // It checks for itself that a line only reads, whatever a hook says, and no rewritten line passes.
        call.held_by_agent(SandboxUse::HeldByAgent, "Claude Code is in plan mode", "leave that mode");
    } else if sandboxed == Some(true) {
        call.inside_sandbox_of(Agent::Claude, "/sandbox");
    }
    Ok(call.into())
}

/// What both events of one call have in common.
fn identify<'a>(payload: Fields<'a>, session: Option<&'a str>) -> Result<([&'a str; 3], String), Unreadable> {
    let (name, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let subject = match name {
        "Bash" | "Monitor" if input.has("command") => input.text("command")?.to_owned(),
        _ => payload.get("tool_input").map(ToString::to_string).unwrap_or_default(),
    };
    Ok(([Agent::Claude.id(), session.unwrap_or_default(), name], subject))
}

pub(crate) fn requests(name: &str, tools: Tools) -> Requests {
    let input = tools.input;
    match name {
        "Bash" => tools.shell(None),
        "Monitor" if input.has("command") && !input.has("ws") => tools.shell(None),
        "Monitor" if !input.has("command") => tools.fetch(&[input.object("ws")?.text("url")?]),
        "Monitor" => Err(Unreadable("it has both a command and a socket".to_owned())),
        "Read" => tools.file("read_file", "file_path"),
        "NotebookRead" => tools.file("read_file", "notebook_path"),
        "LS" => tools.list("path"),
        "Glob" => tools.glob("path"),
        "Grep" => tools.search("path", "glob"),
        "LSP" => tools.file("lsp", "filePath"),
        "Write" => tools.write("file_path", "content"),
        "Edit" => tools.replace("file_path", REPLACEMENT),
        "MultiEdit" => tools.replace_many("file_path", REPLACEMENT),
        "NotebookEdit" => tools.notebook(),
        "WebFetch" => tools.fetch(&[input.text("url")?]),
        "WebSearch" => tools.web_search(),
        "Skill" => tools.skill("skill"),
        // A remote subagent's calls never reach this machine's hook.
        "Agent" | "Task" if input.optional("isolation")? != Some("remote") => tools.subagent(),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => tools.other(name),
    }
}
