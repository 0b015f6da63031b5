//! Claude Code's `permissions`, where a Deny beats an Ask and an Ask an Allow, in whichever file.

use std::path::Path;

use sayso_policy::{Rule, RuleKind, Verdict};
use serde_json::Value;

use super::Claude;
use super::matcher::{self, CommandRule, Pattern};
use crate::rules::matcher::Wild;
use crate::rules::{
    OwnRules, RuleScope, Translated, cannot, literal_path, name_and_argument, one, whole_command, whole_tool,
};
use crate::{Machine, config, launch};

/// Also says whether its own sandbox is on, if a file says.
pub(super) fn from_files(own: &mut OwnRules, machine: &Machine, project: Option<&Path>) -> Option<bool> {
    let mut sandboxed = None;
    own.not_for_commands = &[RuleKind::Domain];
    for layer in Claude.layers(machine, project) {
        if let Some(settings) = own.open_json(&layer.path) {
            own.scope = layer.project.map(Path::to_owned);
            sandboxed = from_settings(own, &layer.path, &settings).or(sandboxed);
        }
    }
    sandboxed
}

pub(super) fn from_arguments(own: &mut OwnRules, machine: &Machine, project: &Path) -> Option<bool> {
    let arguments = machine.agent_arguments();
    own.scope = Some(project.to_owned());
    let lists = launch::values(arguments, &["--disallowedTools", "--disallowed-tools"]);
    let denied = lists.into_iter().flat_map(|list| launch::entries(list, &[',', ' ']));
    add(own, denied.map(|rule| (Verdict::Deny, rule)).collect(), None);
    let given = *launch::values(arguments, &["--settings"]).first()?;
    let (path, read) = if given.trim_start().starts_with('{') {
        let path = Path::new("--settings").to_owned();
        (path.clone(), config::parse_json(given, &path).map(Some))
    } else {
        let path = project.join(given);
        (path.clone(), config::read_json(&path))
    };
    let settings = own.open(&path, read)?;
    from_settings(own, &path, &settings)
}

fn from_settings(own: &mut OwnRules, path: &Path, settings: &Value) -> Option<bool> {
    let root = path.parent().filter(|_| own.scope.is_none());
    let mut rules = Vec::new();
    for &action in Verdict::ALL {
        if own.wants(action) {
            let listed = own.list(path, settings, &format!("/permissions/{action}"));
            rules.extend(listed.into_iter().map(|rule| (action, rule)));
        }
    }
    add(own, rules, root);
    if own.wants(Verdict::Allow) {
        let folders = own.list(path, settings, "/permissions/additionalDirectories");
        folders.into_iter().for_each(|folder| own.allow_outside(folder));
    }
    settings.pointer("/sandbox/enabled")?.as_bool()
}

fn add(own: &mut OwnRules, rules: Vec<(Verdict, &str)>, root: Option<&Path>) {
    let mut commands = Vec::new();
    for (action, rule) in rules {
        match name_and_argument(rule) {
            Some(("Bash", argument)) if own.strict_only => {
                let pattern = Pattern::new(argument.filter(|text| !text.is_empty()).unwrap_or("*"));
                commands.push(CommandRule { action, original: rule.to_owned(), pattern });
            }
            parts => {
                let translated = translate(action, rule, root);
                let how = parts.filter(|_| translated.is_ok()).and_then(|parts| difference(action, parts));
                own.add(action, rule, translated);
                own.differs(action, rule, how);
            }
        }
    }
    if !commands.is_empty() {
        own.matchers.push(Box::new(move |subject| matcher::find(&commands, subject)));
    }
}

fn difference(action: Verdict, parts: (&str, Option<&str>)) -> Option<&'static str> {
    match parts {
        ("Write", None) if action == Verdict::Allow => Some("in Sayso it allows edits to a file too"),
        ("Bash", Some(pattern)) if pattern.strip_suffix(" *").is_some_and(|start| start.contains('*')) => {
            Some("in Sayso it also matches with nothing in place of the last `*`")
        }
        _ => None,
    }
}

fn command(action: Verdict, argument: &str) -> Translated {
    const STAR: &str =
        "Claude Code takes a `*` in it for a plain star, and in Sayso that would match any text";
    match Pattern::new(argument) {
        Pattern::Prefix(start) if start.contains('*') => cannot(STAR, RuleScope::Nothing),
        Pattern::Prefix(start) if start.ends_with(' ') => {
            cannot("with a space before `:*`, Claude Code matches it to nothing", RuleScope::Nothing)
        }
        Pattern::Prefix(start) => whole_command(action, &format!("{start} *")),
        Pattern::Exact(text) => Ok(vec![Rule { exact: true, ..Rule::new(action, RuleKind::Command, text) }]),
        Pattern::Wildcard(wild) if wild.contains(&Wild::Char('*')) => cannot(STAR, RuleScope::Nothing),
        Pattern::Wildcard(wild) => {
            let text = wild.iter().map(|wild| if let Wild::Char(c) = wild { *c } else { '*' });
            whole_command(action, &text.collect::<String>())
        }
    }
}

/// `root` is what a single leading slash stands for, if that is not the project.
fn translate(action: Verdict, rule: &str, root: Option<&Path>) -> Translated {
    let Some((name, argument)) = name_and_argument(rule) else {
        return cannot("its bracket is not closed, so Claude Code ignores it", RuleScope::Nothing);
    };
    match (name, argument.filter(|argument| !matches!(argument.trim(), "" | "*"))) {
        ("Bash", Some(pattern)) => command(action, pattern),
        ("Read" | "Grep", Some(pattern)) => paths(action, RuleKind::Read, pattern, root),
        ("Edit", Some(pattern)) => paths(action, RuleKind::Write, pattern, root),
        ("Glob" | "Write" | "MultiEdit" | "NotebookEdit", Some(_)) => cannot(
            "Claude Code ignores it, and holds only `Read` and `Edit` against a path",
            RuleScope::Nothing,
        ),
        ("WebFetch", Some(argument)) => match argument.strip_prefix("domain:") {
            Some(host) => one(action, RuleKind::Domain, host),
            None => cannot("it does not start with `domain:`", RuleScope::Nothing),
        },
        ("Skill", Some(skill)) if !skill.contains('*') => {
            let args = serde_json::Map::from_iter([("name".to_owned(), skill.into())]);
            Ok(vec![Rule { args, ..Rule::new(action, RuleKind::Tool, "skill") }])
        }
        (_, Some(_)) => cannot(
            format!("Sayso has no rule on the argument of {}", sayso_policy::visible(name)),
            RuleScope::Nothing,
        ),
        ("Write", None) if action == Verdict::Allow => whole_tool(action, name),
        ("NotebookEdit" | "NotebookRead" | "MultiEdit" | "Write", None) => cannot(
            "Sayso does not tell this tool from the others that change or read files",
            RuleScope::Nothing,
        ),
        ("Agent" | "Task", None) => {
            cannot("Sayso judges a subagent's calls, not its start", RuleScope::Nothing)
        }
        (server, None)
            if server.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__") && rest != "*") =>
        {
            one(action, RuleKind::Tool, format!("{server}__*"))
        }
        (_, None) => whole_tool(action, name),
    }
}

/// These follow gitignore, but for `//` as the root of the disk.
fn paths(action: Verdict, kind: RuleKind, pattern: &str, root: Option<&Path>) -> Translated {
    if pattern.starts_with('!') {
        return cannot("Sayso has no negated paths", RuleScope::Nothing);
    }
    let name = pattern.strip_suffix('/').unwrap_or(pattern);
    let anchored = match (name.strip_prefix("//"), name.strip_prefix('/'), root) {
        (Some(absolute), ..) => format!("/{absolute}"),
        (_, Some(below), Some(root)) => format!("{}/{below}", literal_path(root)),
        (_, Some(below), None) => below.to_owned(),
        _ => {
            let name = name.strip_prefix("./").unwrap_or(name);
            // A Deny or Ask for `secrets/**` holds for a folder of that name at any depth.
            let last = name.strip_suffix("/**").filter(|_| action != Verdict::Allow).unwrap_or(name);
            let is_here = action == Verdict::Allow && pattern.starts_with("./");
            let anywhere = !is_here && !last.contains('/') && !matches!(last, "**" | "~" | "." | "..");
            if anywhere { format!("**/{name}") } else { name.to_owned() }
        }
    };
    one(action, kind, if pattern.ends_with('/') { format!("{anchored}/**") } else { anchored })
}
