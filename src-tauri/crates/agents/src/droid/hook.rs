//! Droid's payloads. An Allow from a hook skips its prompt, even where its own rules would ask.

use sayso_policy::AgentMode;

use super::{reply, rules};
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, Unreadable, caller, prompted};
use crate::rules::OwnRules;
use crate::{Agent, Call, Event, Machine};

const QUESTIONS: &[&str] = &[
    "AskUser",
    "ExitSpecMode",
    "RecommendMission",
    "ExitMissionPlanning",
    "ProposeMission",
    "StageSettingsChanges",
];
const BOOKKEEPING: &[&str] =
    &["TodoWrite", "ToolSearch", "TaskOutput", "TaskStop", "WaitForScript", "getIdeDiagnostics"];
const REPLACEMENT: [&str; 3] = ["old_str", "new_str", "change_all"];

pub(super) fn read(machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    let project = machine.path_in("FACTORY_PROJECT_DIR");
    match payload.optional("hook_event_name")?.unwrap_or("PreToolUse") {
        "PreToolUse" => {}
        "UserPromptSubmit" => return prompted(Agent::Droid, payload, '/', project),
        other => return Err(Unreadable::event(other)),
    }
    let (name, input, cwd) =
        (payload.text("tool_name")?, payload.object("tool_input")?, payload.folder("cwd")?);
    if QUESTIONS.contains(&name) {
        return Ok(Event::no_opinion());
    }
    let project = project.unwrap_or_else(|| cwd.clone());
    let mut caller = caller(Agent::Droid.name(), cwd, project.clone(), payload.optional("session_id")?);
    caller.agent_mode = match payload.optional("permission_mode")? {
        Some("spec") => AgentMode::Plan,
        Some("auto-low") if only_reads(machine.agent_arguments()) => AgentMode::Normal,
        Some("auto-low" | "auto-medium") => AgentMode::AcceptEdits,
        Some("auto-high") => AgentMode::Unasked,
        _ => AgentMode::Normal,
    };
    caller.claim = input.optional("summary").ok().flatten().filter(|_| name == "Execute").map(str::to_owned);
    let mut call = Call::new(reply::PRE_TOOL_USE, requests(name, Tools { caller: &caller, input })?, input);
    // Where it would ask before a skill or a subagent, no popup of ours has.
    call.defers = !call.acts();
    if call.shell().is_some() {
        let (own, sandboxed) = rules::read(OwnRules::strict(), machine, Some(&project));
        call.add_own_rules(own);
        if sandboxed {
            call.inside_sandbox_of(Agent::Droid, "its sandbox.enabled setting");
        }
    }
    Ok(call.into())
}

/// A plain `droid exec` reports the mode `auto-low`, although the person has allowed it no edits. Its other
/// screens run it with `--input-format`, and report the mode that they show.
fn only_reads(arguments: &[String]) -> bool {
    let has = |start: &str| arguments.iter().any(|word| word.starts_with(start));
    arguments.iter().any(|word| word == "exec") && !has("--auto") && !has("--input-format")
}

fn requests(name: &str, tools: Tools) -> Requests {
    let input = tools.input;
    match name {
        "Execute" => tools.shell(None),
        "Read" => tools.file("read_file", "file_path"),
        "LS" => tools.list("directory_path"),
        "Glob" => tools.globs("folder", &input.texts("patterns")?),
        "Grep" => tools.search("path", "glob_pattern"),
        "Create" => tools.write("file_path", "content"),
        "Edit" => tools.replace("file_path", REPLACEMENT),
        "MultiEdit" => tools.replace_many("file_path", REPLACEMENT),
        "ApplyPatch" => tools.patch(input.text(input.spelling(&["input", "patch"]))?),
        "FetchUrl" => tools.fetch(&[input.text("url")?]),
        "WebSearch" => tools.web_search(),
        "Skill" => tools.skill("skill"),
        "Task" => tools.subagent(),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => match name.split_once("___") {
            Some((server, tool)) => tools.mcp(server, tool),
            None => tools.other(name),
        },
    }
}
