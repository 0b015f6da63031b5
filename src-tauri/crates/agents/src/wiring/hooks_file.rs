//! Edits the `hooks` object that most agents took from Claude Code, and leaves the rest as it is,
//! but for a trailing comma.

use std::path::Path;

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode, TrailingCommaMode};
pub(crate) use sayso_wire::relay::ENDED;
use sayso_wire::relay::PROGRAM;
use serde_json::{Value, json};

use crate::config::{JSONC, broken_json};
use crate::hook::AGENT_TIMEOUT_SECONDS;
use crate::{Agent, AgentError};

const PROMPT_TIMEOUT_SECONDS: u64 = 10;
pub(crate) const ENDED_TIMEOUT_SECONDS: u64 = 60;
/// The key for what the agent's screen shows while the hook runs.
pub(crate) const STATUS: &str = "statusMessage";
pub(crate) const WAITING: &str = "Waiting for Sayso";

/// The arguments that make `program` this agent's hook.
pub(super) fn arguments(program: &str, agent: Agent) -> Vec<&'static str> {
    if Path::new(program).ends_with(PROGRAM) { vec![agent.id()] } else { vec!["hook", agent.id()] }
}

pub(crate) fn command(program: &str, agent: Agent) -> String {
    shell_words::join([vec![program], arguments(program, agent)].concat())
}

/// For an agent that goes ahead when a hook fails, but takes status 2 with a message as a refusal.
pub(crate) fn closed_command(program: &str, agent: Agent) -> String {
    let command = command(program, agent);
    format!("{command} || {{ echo 'Sayso could not judge this call, so it did not run.' >&2; exit 2; }}")
}

/// For the event after a tool has run. It only helps Undo, so its failure must not trouble the agent.
pub(crate) fn ended_command(program: &str, agent: Agent) -> String {
    format!("{} {ENDED} || true", command(program, agent))
}

/// The events of Claude Code and Codex. A failed `PermissionRequest` leaves the agent's own prompt.
pub(crate) fn standard_events(program: &str, agent: Agent) -> Vec<(&'static str, Value)> {
    let command = command(program, agent);
    let handler = |timeout| json!({ "type": "command", "command": command, "timeout": timeout });
    let closed = json!({ "type": "command", "command": command, "timeout": AGENT_TIMEOUT_SECONDS, "onFailure": "block", STATUS: WAITING });
    let mut prompting = handler(AGENT_TIMEOUT_SECONDS);
    if let Some(fields) = prompting.as_object_mut() {
        fields.insert(STATUS.to_owned(), WAITING.into());
    }
    let ended = json!({ "type": "command", "command": ended_command(program, agent), "timeout": ENDED_TIMEOUT_SECONDS });
    let ended =
        json!({ "matcher": "Bash|Write|Edit|MultiEdit|NotebookEdit|apply_patch|mcp__.*", "hooks": [ended] });
    let mut events = vec![
        ("PreToolUse", json!({ "matcher": "*", "hooks": [closed] })),
        ("PermissionRequest", json!({ "matcher": "*", "hooks": [prompting] })),
        ("UserPromptSubmit", json!({ "hooks": [handler(PROMPT_TIMEOUT_SECONDS)] })),
        ("PostToolUse", ended.clone()),
    ];
    events.extend((agent == Agent::Claude).then_some(("PostToolUseFailure", ended)));
    events
}

fn program_of(command: &str, agent: Agent) -> Option<String> {
    let words = shell_words::split(command).ok()?;
    let (program, rest) = words.split_first()?;
    let wanted = arguments(program, agent);
    let is_sayso = ["sayso", PROGRAM].iter().any(|name| Path::new(program).ends_with(name));
    (is_sayso && rest.get(..wanted.len())? == wanted).then(|| program.clone())
}

pub(crate) fn is_ours(handler: &Value, agent: Agent) -> bool {
    handler.get("command").and_then(Value::as_str).is_some_and(|command| program_of(command, agent).is_some())
}

/// The `sayso` that a file of hooks, or our plugin, runs.
pub(crate) fn program_in(text: &str, agent: Agent) -> Option<String> {
    let lines = text.lines().filter(|line| line.contains("sayso") && !line.trim_start().starts_with("//"));
    let starts = lines.flat_map(|line| line.match_indices('"').filter_map(move |(at, _)| line.get(at..)));
    let mut strings =
        starts.filter_map(|rest| serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok());
    strings.find_map(|string| program_of(&string, agent)).or_else(|| super::plugin::program_in(text))
}

/// `text` with exactly these hooks of ours. A bare file has its events at the top, and not under `hooks`.
pub(crate) fn set(
    text: &str,
    path: &Path,
    agent: Agent,
    is_bare: bool,
    events: &[(&str, Value)],
) -> Result<String, AgentError> {
    let root = CstRootNode::parse(text, &JSONC).map_err(|error| broken_json(path, &error))?;
    let present =
        root.object_value().and_then(|all| if is_bare { Some(all) } else { all.object_value("hooks") });
    if events.is_empty() && present.is_none() {
        return Ok(text.to_owned());
    }
    // No agent reads a file that has one, and the editor would copy it to each line that it adds.
    if !events.is_empty() {
        root.set_trailing_commas(TrailingCommaMode::Never);
    }
    let settings =
        root.object_value_or_create().ok_or_else(|| AgentError::shape(path, "this is not a JSON object"))?;
    only_once(&settings, "hooks", path)?;
    let hooks = if is_bare { Some(settings.clone()) } else { settings.object_value_or_create("hooks") };
    let hooks = hooks.ok_or_else(|| AgentError::shape(path, "`hooks` is not an object"))?;

    let mut in_place = Vec::new();
    let mut removed = false;
    for property in hooks.properties() {
        let (Some(name), Some(groups)) = (property.decoded_name(), property.array_value()) else { continue };
        let wanted = events.iter().find(|(event, _)| *event == name).map(|(_, group)| group);
        let (kept, dropped) = prune(&groups, agent, wanted);
        removed |= dropped;
        if kept {
            in_place.push(name);
        } else if dropped
            && wanted.is_none()
            && groups.elements().is_empty()
            && !has_comment(&groups.children())
        {
            property.remove();
        }
    }
    for (event, group) in events.iter().filter(|(event, _)| !in_place.iter().any(|name| name == event)) {
        only_once(&hooks, event, path)?;
        let groups = hooks.array_value_or_create(event);
        groups
            .ok_or_else(|| AgentError::shape(path, format!("`hooks.{event}` is not a list")))?
            .append(input(group));
    }
    if removed && hooks.properties().is_empty() && !has_comment(&hooks.children()) {
        settings.get("hooks").into_iter().for_each(|property| property.remove());
    }
    Ok(root.to_string())
}

/// Removes our handlers, but for one group that is just as `wanted`. Says whether it kept that
/// one, and whether it removed any.
fn prune(groups: &CstArray, agent: Agent, wanted: Option<&Value>) -> (bool, bool) {
    let (mut kept, mut dropped) = (false, false);
    for group in groups.elements() {
        if !kept && wanted == Some(&value(&group)) {
            kept = true;
            continue;
        }
        let handlers = group.as_object().and_then(|group| group.array_value("hooks"));
        let handlers = handlers.map(|handlers| handlers.elements()).unwrap_or_default();
        let (ours, theirs): (Vec<_>, Vec<_>) =
            handlers.into_iter().partition(|handler| is_ours(&value(handler), agent));
        dropped |= !ours.is_empty();
        if theirs.is_empty() && !ours.is_empty() {
            group.remove();
        } else {
            ours.into_iter().for_each(CstNode::remove);
        }
    }
    (kept, dropped)
}

/// An agent reads the last of two equal keys, and we would edit the first.
fn only_once(object: &CstObject, key: &str, path: &Path) -> Result<(), AgentError> {
    let count =
        object.properties().iter().filter(|property| property.decoded_name().as_deref() == Some(key)).count();
    if count > 1 { Err(AgentError::shape(path, format!("the key `{key}` appears twice"))) } else { Ok(()) }
}

fn has_comment(nodes: &[CstNode]) -> bool {
    nodes.iter().any(CstNode::is_comment)
}

fn value(node: &CstNode) -> Value {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &JSONC).unwrap_or_default()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, v)| (key.clone(), input(v))).collect())
        }
    }
}
