//! Qwen Code's `permissions`, where a Deny beats an Ask and an Ask an Allow, in whichever file.

use std::path::Path;

use sayso_policy::{Rule, RuleKind, Verdict};

use super::Qwen;
use crate::rules::matcher::{Finding, Subject, Wild, starts_with_words};
use crate::rules::{
    OwnRules, RuleScope, Translated, cannot, command_prefix, name_and_argument, one, whole_command,
    whole_tool,
};
use crate::{Call, Machine, launch};

const LISTS: [(&str, Verdict); 5] = [
    ("/permissions/allow", Verdict::Allow),
    ("/tools/allowed", Verdict::Allow),
    ("/permissions/ask", Verdict::Ask),
    ("/permissions/deny", Verdict::Deny),
    ("/tools/exclude", Verdict::Deny),
];

/// Also says whether its own sandbox for commands is on.
pub(super) fn read(
    mut own: OwnRules,
    machine: &Machine,
    project: Option<&Path>,
    call: Option<&Call>,
) -> (OwnRules, bool) {
    let is_command = call.is_some_and(|call| call.shell().is_some());
    let add = |own: &mut OwnRules, action, rule: &str| add(own, action, rule, is_command);
    let mut sandboxed = false;
    for (path, scope) in Qwen.settings(machine, project) {
        let Some(settings) = own.open_json(&path) else { continue };
        sandboxed |= settings.pointer("/tools/executionSandbox").is_some_and(|sandbox| sandbox.is_object());
        own.scope = scope.map(Path::to_owned);
        for (pointer, action) in LISTS {
            if own.wants(action) {
                own.list(&path, &settings, pointer).into_iter().for_each(|rule| add(&mut own, action, rule));
            }
        }
    }
    own.scope = project.map(Path::to_owned);
    let arguments = call.map(|_| machine.agent_arguments()).unwrap_or_default();
    for list in launch::values(arguments, &["--exclude-tools"]) {
        launch::entries(list, &[',']).into_iter().for_each(|rule| add(&mut own, Verdict::Deny, rule));
    }
    own.strictest_last();
    (own, sandboxed)
}

/// Its name for a tool, from any that a rule may use.
fn tool(name: &str) -> &str {
    match name.strip_suffix("Tool").unwrap_or(name) {
        "Bash" | "Shell" | "Monitor" | "monitor" => "run_shell_command",
        "Read" | "ReadFile" => "read_file",
        "Edit" | "EditFile" | "replace" => "edit",
        "Write" | "WriteFile" => "write_file",
        "Grep" | "SearchFiles" => "grep_search",
        "Glob" | "FindFiles" => "glob",
        "ListFiles" => "list_directory",
        "WebFetch" => "web_fetch",
        "WebSearch" => "web_search",
        "Skill" => "skill",
        _ => name,
    }
}

fn add(own: &mut OwnRules, action: Verdict, rule: &str, is_command: bool) {
    let Some((name, argument)) = name_and_argument(rule) else {
        return own.add(action, rule, cannot("its bracket is not closed", RuleScope::Nothing));
    };
    let argument = argument.map(str::trim).filter(|argument| !matches!(*argument, "" | "*"));
    // It holds a rule for a whole tool against the tools like it, and against the files that a command names.
    let on_all_files = match (tool(name), argument) {
        ("edit", None) if own.strict_only => Some(RuleKind::Write),
        ("write_file", None) if is_command => Some(RuleKind::Write),
        ("read_file", None) if own.strict_only => Some(RuleKind::Read),
        _ => None,
    };
    if let Some(kind) = on_all_files {
        own.add(action, rule, one(action, kind, "**"));
    }
    if tool(name) != "run_shell_command" {
        return own.add(action, rule, translate(action, tool(name), argument));
    }
    let pattern = argument.unwrap_or("*").replace(":*", " *");
    if own.strict_only {
        let rule = rule.to_owned();
        own.matchers.push(Box::new(move |subject| {
            Finding::of(action, &rule, None).filter(|_| hits(&pattern, subject))
        }));
    } else {
        own.add(
            action,
            rule,
            if pattern.contains('*') {
                whole_command(action, &pattern)
            } else {
                command_prefix(action, &pattern)
            },
        );
    }
}

/// A pattern with no `*` is a prefix of whole words.
fn hits(pattern: &str, subject: &Subject) -> bool {
    let wild = Wild::stars(pattern);
    let fits = |text: &str| {
        starts_with_words(text, pattern)
            || Wild::matches(&wild, text)
            || Wild::without_tail(&wild).is_some_and(|bare| Wild::matches(bare, text))
    };
    subject.shell.iter().flat_map(|(_, written)| &written.commands).any(|command| {
        fits(&command.words.iter().map(|word| word.unquoted.as_str()).collect::<Vec<_>>().join(" "))
    })
}

fn translate(action: Verdict, tool: &str, argument: Option<&str>) -> Translated {
    match (tool, argument) {
        ("read_file", Some(path)) => one(action, RuleKind::Read, anchored(path)),
        ("edit", Some(path)) => one(action, RuleKind::Write, anchored(path)),
        ("write_file", Some(path)) if action != Verdict::Allow => {
            one(action, RuleKind::Write, anchored(path))
        }
        ("web_fetch", Some(host)) => {
            let host = host.strip_prefix("domain:").unwrap_or(host).trim();
            Ok([host.to_owned(), format!("*.{host}")]
                .map(|host| Rule::new(action, RuleKind::Domain, host))
                .into())
        }
        // Its prompt for such an Ask must come, and it checks a Deny by itself.
        (_, Some(_)) => {
            let reach = match tool {
                "grep_search" | "web_search" => RuleScope::Tool("search"),
                "glob" | "list_directory" => RuleScope::Tool("list_dir"),
                _ if tool.starts_with("mcp__") => RuleScope::Tool("mcp__"),
                _ => RuleScope::Nothing,
            };
            cannot("Sayso has no rule on the argument of this tool", reach)
        }
        ("Agent" | "agent" | "Task" | "task", None) => {
            cannot("Sayso judges a subagent's calls, not its start", RuleScope::Nothing)
        }
        ("write_file", None) if action == Verdict::Deny => {
            cannot("Sayso does not tell this tool from the others that change files", RuleScope::Nothing)
        }
        (server, None)
            if server.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__") && rest != "*") =>
        {
            one(action, RuleKind::Tool, format!("{server}__*"))
        }
        (_, None) => whole_tool(action, tool),
    }
}

/// `//` is the root of the disk, and a single `/` the project.
fn anchored(path: &str) -> &str {
    path.strip_prefix('/').or_else(|| path.strip_prefix("./")).unwrap_or(path)
}
