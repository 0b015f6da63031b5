//! Claude Code's `permissions`, where a Deny beats an Ask and an Ask an Allow, in whichever file.

use std::path::Path;

use sayso_policy::{Rule, RuleKind, Verdict};
use serde_json::Value;

use super::Claude;
use crate::rules::{
    OwnRules, Reach, Translated, cannot, literal_path, name_and_argument, one, whole_command, whole_tool,
};
use crate::{Machine, config, launch};

/// Also says whether its own sandbox is on, if a file says.
pub(super) fn from_files(own: &mut OwnRules, machine: &Machine, project: Option<&Path>) -> Option<bool> {
    let mut sandboxed = None;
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
    for list in launch::values(&arguments, &["--disallowedTools", "--disallowed-tools"]) {
        for rule in launch::entries(list, &[',', ' ']) {
            own.add(Verdict::Deny, rule, translate(Verdict::Deny, rule, None));
        }
    }
    let given = *launch::values(&arguments, &["--settings"]).first()?;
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
    for &action in Verdict::ALL {
        if own.wants(action) {
            for rule in own.list(path, settings, &format!("/permissions/{action}")) {
                own.add(action, rule, translate(action, rule, root));
            }
        }
    }
    if own.wants(Verdict::Allow) {
        let folders = own.list(path, settings, "/permissions/additionalDirectories");
        folders.into_iter().for_each(|folder| own.allow_outside(folder));
    }
    settings.pointer("/sandbox/enabled")?.as_bool()
}

/// `root` is what a single leading slash stands for, if that is not the project.
fn translate(action: Verdict, rule: &str, root: Option<&Path>) -> Translated {
    let Some((name, argument)) = name_and_argument(rule) else {
        return cannot("its bracket is not closed", Reach::Everything);
    };
    match (name, argument.filter(|argument| !matches!(argument.trim(), "" | "*"))) {
        ("Bash", Some(pattern)) => {
            let pattern = pattern.replace("\\(", "(").replace("\\)", ")");
            if pattern.contains("\\*") {
                return cannot(
                    "a `*` in it would match any text in Sayso",
                    crate::rules::commands_like(&pattern),
                );
            }
            whole_command(
                action,
                &pattern.strip_suffix(":*").map_or(pattern.clone(), |start| format!("{start} *")),
            )
        }
        ("Read" | "Grep" | "Glob", Some(pattern)) => paths(action, RuleKind::Read, pattern, root),
        ("Edit" | "Write" | "MultiEdit", Some(pattern)) => paths(action, RuleKind::Write, pattern, root),
        ("WebFetch", Some(argument)) => match argument.strip_prefix("domain:") {
            Some(host) => one(action, RuleKind::Domain, host),
            None => cannot("it does not start with `domain:`", Reach::Nothing),
        },
        ("Skill", Some(skill)) if !skill.contains('*') => {
            let args = serde_json::Map::from_iter([("name".to_owned(), skill.into())]);
            Ok(vec![Rule { args, ..Rule::new(action, RuleKind::Tool, "skill") }])
        }
        (_, Some(_)) => cannot(
            format!("Sayso has no rule on the argument of {}", sayso_policy::visible(name)),
            Reach::Nothing,
        ),
        ("Write", None) if action == Verdict::Allow => whole_tool(action, name),
        ("NotebookEdit" | "NotebookRead" | "MultiEdit" | "Write", None) => {
            cannot("Sayso does not tell this tool from the others that change or read files", Reach::Nothing)
        }
        ("Agent" | "Task", None) => cannot("Sayso judges a subagent's calls, not its start", Reach::Nothing),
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
        return cannot("Sayso has no negated paths", Reach::Nothing);
    }
    let name = pattern.strip_suffix('/').unwrap_or(pattern);
    let anchored = match (name.strip_prefix("//"), name.strip_prefix('/'), root) {
        (Some(absolute), ..) => format!("/{absolute}"),
        (_, Some(below), Some(root)) => format!("{}/{below}", literal_path(root)),
        (_, Some(below), None) => below.to_owned(),
        _ => {
            let name = name.strip_prefix("./").unwrap_or(name);
            let anywhere = action != Verdict::Allow && !name.contains('/') && !matches!(name, "**" | "~");
            if anywhere { format!("**/{name}") } else { name.to_owned() }
        }
    };
    one(action, kind, if pattern.ends_with('/') { format!("{anchored}/**") } else { anchored })
}
