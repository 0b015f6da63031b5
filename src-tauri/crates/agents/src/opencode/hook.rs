//! What our plugin sends: the arguments of opencode's own hook, wrapped in JSON.

use jsonc_parser::ParseOptions;
use sayso_policy::{AgentMode, SandboxUse};
use serde_json::Value;

use super::matcher::Version;
use super::{Opencode, reply, rules};
use crate::hook::tools::{BROWSER_SHELL, Requests, Tools};
use crate::hook::{Fields, Unreadable, caller};
use crate::{Call, Event, Machine, config};

const QUESTIONS: &[&str] = &["question", "plan_enter", "plan_exit"];
/// `batch` is not among them: its inner calls are not known to reach the hook.
const BOOKKEEPING: &[&str] = &["todowrite", "todoread", "invalid", "StructuredOutput"];
const REPLACEMENT: [&str; 3] = ["oldString", "newString", "replaceAll"];

pub(super) fn read(kind: &Opencode, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
    if payload.has("prompted") {
        return Ok(Event::new_prompt(payload.optional("prompted")?));
    }
    let (about, input, agent, path) = if payload.has("event") {
        let event = payload.object("event")?;
        (event, event.object("input")?, event.optional("agent")?, "path")
    } else {
        (
            payload.object("input")?,
            payload.object("output")?.object("args")?,
            payload.optional("agent")?,
            "filePath",
        )
    };
    let (name, project) = (about.text("tool")?, payload.folder("directory")?);
    if QUESTIONS.contains(&name) {
        return Ok(Event::Settled(reply::TO_PLUGIN.allow(false, None, None)));
    }
    let mut caller =
        caller(kind.agent.name(), project.clone(), project.clone(), about.optional("sessionID")?);
    if agent == Some("plan") {
        caller.agent_mode = AgentMode::Plan;
    }
    let version = if payload.has("event") { Version::Two } else { Version::One };
    let tools = Tools { caller: &caller, input };
    let (own, servers, sandboxed) =
        rules::for_call(kind, machine, &project, agent.unwrap_or("build"), name, version);
    let mut call = Call::new(
        reply::TO_PLUGIN,
        (kind.more_tools)(name, tools).unwrap_or_else(|| requests(name, tools, path, &servers))?,
        input,
    );
    if call.acts() {
        call.add_own_rules(own);
        if agent.is_some_and(|agent| kind.reading_agents.contains(&agent)) {
            call.held_by_agent(
                SandboxUse::HeldByAgent,
                "the agent that it is using only reads",
                "switch to another",
            );
        } else if sandboxed {
            call.inside_sandbox_of(kind.agent, "its sandbox.enabled setting");
        }
    } else {
        // Where the person has opencode ask before a skill or a subagent, no popup of ours has.
        call.defers = true;
    }
    Ok(call.into())
}

/// `path` is what this version calls a file's path.
fn requests(name: &str, tools: Tools, path: &str, servers: &[String]) -> Requests {
    let input = tools.input;
    match name {
        "bash" | "shell" => tools.shell(Some("workdir")),
        "read" => tools.file("read_file", path),
        "list" => tools.list("path"),
        "glob" => tools.glob("path"),
        "grep" => tools.search("path", "include"),
        "lsp" => tools.file("lsp", path),
        "write" => tools.write(path, "content"),
        "edit" => tools.replace(path, REPLACEMENT),
        "multiedit" => tools.replace_many(path, REPLACEMENT),
        "apply_patch" | "patch" => tools.patch(input.text("patchText")?),
        "webfetch" => tools.fetch(&[input.text("url")?]),
        "websearch" | "codesearch" => tools.web_search(),
        "skill" => tools.skill(if path == "path" { "id" } else { "name" }),
        "task" | "subagent" => tools.subagent(),
        "execute" if is_one_call(input.text("code")?) => tools.bookkeeping(),
        BROWSER_SHELL if !servers.iter().any(|server| server == "browser") => tools.other(name),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => tools.joined(name, '_', servers),
    }
}

/// A script that only calls one tool with literal arguments. That call then comes by itself.
fn is_one_call(code: &str) -> bool {
    const LITERAL: ParseOptions = ParseOptions {
        allow_comments: false,
        allow_loose_object_property_names: true,
        allow_single_quoted_strings: true,
        ..config::JSONC
    };
    let code = code.trim().trim_end_matches(';');
    let code = ["return ", "await "].iter().fold(code, |code, word| code.strip_prefix(word).unwrap_or(code));
    let Some((callee, argument)) = code.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return false;
    };
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let mut names = callee.split('.');
    names.next() == Some("tools")
        && names.clone().count() == 2
        && names.all(is_name)
        && matches!(jsonc_parser::parse_to_serde_value(argument, &LITERAL), Ok(None | Some(Value::Object(_))))
}
