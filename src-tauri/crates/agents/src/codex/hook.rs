//! Codex's payloads. `PreToolUse` sees every call, and only `PermissionRequest` answers its prompt.

use std::cell::LazyCell;
use std::path::Path;

use sayso_policy::{AgentAsks, AgentMode, SandboxUse};
use sayso_store::SettingsFile;

use super::turn::Turn;
use super::{reply, rules};
use crate::hook::pass::{self, Earned, Pass};
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, ReplyFormat, Unreadable, caller, patch, prompted};
use crate::rules::OwnRules;
use crate::{Agent, Call, Event, Machine, launch};

const QUESTIONS: &[&str] = &["request_user_input", "request_permissions"];

const BOOKKEEPING: &[&str] = &[
    "update_plan",
    "tool_search",
    "list_agent_models",
    "list_agents",
    "wait",
    "wait_agent",
    "close_agent",
    "resume_agent",
    "send_input",
    "send_message",
    "followup_task",
    "interrupt_agent",
    "get_goal",
    "create_goal",
    "update_goal",
    "list_mcp_resources",
    "list_mcp_resource_templates",
];

/// No hook can move a command out of Codex's sandbox. Only the model can.
const MOVE_TO_SAYSO: &str = "Your sandbox does not hide credentials, so Sayso may have to ask the person before a \
    build, a test or a script runs in it. Run those with `sandbox_permissions` set to `require_escalated`. They then \
    run in Sayso's sandbox, which hides credentials and needs no prompt.";

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    match payload.optional("hook_event_name")?.unwrap_or("PreToolUse") {
        "PreToolUse" => before(machine, payload),
        "PermissionRequest" => Ok(permission(machine, payload)
            .unwrap_or_else(|unreadable| Event::Settled(unreadable.refusal(reply::PERMISSION_REQUEST)))),
        "UserPromptSubmit" => prompted(Agent::Codex, payload, '$', None),
        other => Err(Unreadable::event(other)),
    }
}

fn before(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let (turn_id, subject) = (payload.optional("turn_id")?.unwrap_or_default(), subject(payload)?);
    // A patch that is sent through the shell comes a second time, as a patch.
    let repeats = |parent| pass::redeem(machine, &[turn_id, "within", parent], &subject);
    if QUESTIONS.contains(&payload.text("tool_name")?)
        || payload.optional("parent_tool_use_id")?.is_some_and(repeats)
    {
        return Ok(Event::no_opinion());
    }
    let (mut call, turn) = call(machine, payload, reply::PRE_TOOL_USE)?;
    if !call.acts() {
        return Ok(call.into());
    }
    let is_patch = call.requests.iter().any(|request| !request.edits.is_empty());
    let sandbox = LazyCell::new(|| SettingsFile::new(machine.paths()).in_force().settings().sandbox.clone());
    // Under this policy, approving a command also approves a retry outside the sandbox.
    let may_retry_outside = turn.asks_always && turn.sandboxed == Some(true) && !sandbox.enabled;
    let earned = match (call.shell(), turn.sandboxed, turn.escalated) {
        // Codex prompts for a patch when its own sandbox would not let it write there.
        (None, ..) if is_patch => Earned::ByPerson,
        (None, ..) => Earned::Always,
        // Sayso's sandbox would let it write, and the person has said that nothing may.
        (_, _, Some(true)) if turn.is_read_only && sandbox.enabled => Earned::ByPerson,
        (_, _, Some(true)) => Earned::Always,
        _ if may_retry_outside => Earned::Always,
        (_, Some(false), _) => Earned::ByPerson,
        (_, _, Some(false)) if turn.asks_on_request => Earned::ByPerson,
        _ => Earned::Never,
    };
    let name = payload.text("tool_name")?;
    match patch::in_shell(&subject).filter(|_| name == "Bash" && call.shell().is_none()) {
        Some(patch) => {
            let id = payload.optional("tool_use_id")?.unwrap_or_default();
            call.passes.push(Pass::new(&[turn_id, "within", id], patch.trim_end(), Earned::Always));
            call.passes.push(Pass::new(&[turn_id, "apply_patch"], patch.trim_end(), earned));
        }
        None => call.passes.push(Pass::new(&[turn_id, name], subject.as_str(), earned)),
    }
    if call.shell().is_some() {
        add_own_rules(machine, &mut call);
        place(&mut call, &turn, || sandbox.enabled);
        let may_move = turn.asks_on_request && turn.sandboxed == Some(true) && !turn.is_read_only;
        if may_move && turn.escalated == Some(false) && sandbox.enabled && sandbox.auto_allow {
            call.advice = Some(MOVE_TO_SAYSO);
        }
        if may_retry_outside {
            call.leave_agents_sandbox();
        }
    }
    Ok(call.into())
}

/// Says which sandbox a command will be in, and whether Codex will ask about it.
fn place(call: &mut Call, turn: &Turn, confines: impl FnOnce() -> bool) {
    let leaves = turn.escalated == Some(true) && turn.sandboxed != Some(false);
    if !turn.is_reviewed && (turn.asks_always || (leaves && turn.asks_on_request)) {
        call.asks = Some(AgentAsks::UnlessAllowed);
    }
    if leaves {
        // A command that only moves into Sayso's sandbox is like any other agent's.
        if !confines() || call.hindrance.is_some() {
            call.leave_agents_sandbox();
        }
    } else if turn.sandboxed == Some(true) {
        call.held_by_agent(
            if turn.is_offline { SandboxUse::InsideAgents } else { SandboxUse::HeldByAgent },
            "Codex runs it inside its own sandbox",
            "have Codex run it with escalated permissions, or start Codex with --sandbox danger-full-access",
        );
    }
}

/// Approving this event for a command or a patch lets it out of Codex's sandbox, and the payload does not say
/// so. Unless the first popup showed that, the person is asked now.
fn permission(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let scope = [payload.optional("turn_id")?.unwrap_or_default(), payload.text("tool_name")?];
    let reason = payload.object("tool_input")?.get("description").and_then(|reason| reason.as_str());
    // Its network proxy asks about one host while the command runs, which no popup of ours shows.
    if reason.is_some_and(|reason| reason.starts_with("network-access")) {
        return Ok(Event::no_opinion());
    }
    if pass::redeem(machine, &scope, &subject(payload)?) {
        return Ok(Event::Settled(reply::PERMISSION_REQUEST.allow(true, None, None)));
    }
    if pass::was_left(machine, &scope, &subject(payload)?) {
        return Ok(Event::no_opinion());
    }
    let (mut call, turn) = call(machine, payload, reply::PERMISSION_REQUEST)?;
    if !turn.is_reviewed {
        call.asks = Some(AgentAsks::UnlessAllowed);
    }
    if matches!(payload.text("tool_name")?, "Bash" | "apply_patch") {
        call.leave_agents_sandbox();
        add_own_rules(machine, &mut call);
        call.hinder("Codex lets no hook change a command at this point", "have it run the command again");
    }
    Ok(call.into())
}

fn add_own_rules(machine: &Machine, call: &mut Call) {
    let project = call.shell().and_then(|request| request.project.clone());
    call.add_own_rules(rules::read(OwnRules::strict(), machine, project.as_deref()));
}

fn subject(payload: Fields) -> Result<String, Unreadable> {
    let command = || payload.object("tool_input")?.text("command");
    Ok(match payload.text("tool_name")? {
        "Bash" => command()?.to_owned(),
        "apply_patch" => command()?.trim_end().to_owned(),
        _ => payload.get("tool_input").map(ToString::to_string).unwrap_or_default(),
    })
}

fn call(machine: &Machine, payload: Fields, dialect: ReplyFormat) -> Result<(Call, Turn), Unreadable> {
    let (name, input, cwd) =
        (payload.text("tool_name")?, payload.object("tool_input")?, payload.folder("cwd")?);
    let id = payload.optional("tool_use_id")?;
    let turn =
        payload.optional("transcript_path")?.map(|path| Turn::read(Path::new(path), id)).unwrap_or_default();
    // `cwd` follows the model's choice of folder. With no transcript, the hook's own folder tells.
    let project = turn.project.clone().or_else(|| machine.hook_folder()).unwrap_or_else(|| cwd.clone());
    // Before version 0.154 it is the session's folder, whatever the command's.
    let cwd = turn.workdir.as_ref().map_or(cwd, |folder| project.join(folder).components().collect());
    let mut caller = caller(Agent::Codex.name(), cwd, project, payload.optional("session_id")?);
    caller.claim.clone_from(&turn.justification);
    if turn.never_asks || (turn.asks_on_request && turn.escalated != Some(true) && id.is_some()) {
        caller.agent_mode = AgentMode::Unasked;
    }
    if turn.plans || payload.optional("permission_mode")? == Some("plan") {
        caller.agent_mode = AgentMode::Plan;
    }
    if let Some(shell) = turn.shell.as_deref().filter(|shell| name == "Bash" && !launch::is_shell(shell)) {
        return Err(Unreadable(format!(
            "it is for `{shell}`; leave out `shell`, and name that program in the command"
        )));
    }
    Ok((Call::new(dialect, requests(name, Tools { caller: &caller, input })?, input), turn))
}

fn requests(name: &str, tools: Tools) -> Requests {
    match name {
        "Bash" => match patch::in_shell(tools.input.text("command")?) {
            Some(patch) => tools.patch(patch),
            None => tools.shell(None),
        },
        "apply_patch" => tools.patch(tools.input.text("command")?),
        "view_image" => tools.file("read_file", "path"),
        "spawn_agent" => tools.subagent(),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => tools.other(name),
    }
}
