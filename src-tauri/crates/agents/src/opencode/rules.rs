//! opencode's `permission` (version 1) and `permissions` (version 2), where the last match wins.

use std::path::{Path, PathBuf};

use sayso_policy::{Rule, RuleKind, Verdict};
use sayso_store::shown;
use serde_json::{Value, json};

use super::Opencode;
use crate::agent::Adapter;
use crate::hook::tools::{BROWSER_SHELL, split_mcp};
use crate::rules::{
    OwnRules, Reach, Translated, cannot, commands_like, one, site, whole_command, whole_tool,
};
use crate::{AgentError, Machine, config};

const NO_ARGUMENT: &str = "Sayso has no rule on the argument of this tool";

struct Entry<'a> {
    permission: String,
    pattern: String,
    action: Verdict,
    scope: Option<&'a Path>,
}

/// Also gives the names of its MCP servers. `agent` is the one of its agents that is calling.
pub(super) fn read(
    machine: &Machine,
    project: Option<&Path>,
    agent: Option<&str>,
) -> (OwnRules, Vec<String>) {
    let mut own = OwnRules::default();
    let layers = layers(&mut own, machine, project, agent);
    let mut servers = Vec::new();
    let mut entries: Vec<Entry> = Vec::new();
    for (path, settings, scope) in &layers {
        for listed in
            ["/mcp", "/mcp/servers"].into_iter().filter_map(|pointer| settings.pointer(pointer)?.as_object())
        {
            servers.extend(listed.keys().cloned());
        }
        merge(&mut entries, &mut own, path, settings, *scope);
    }
    for (path, settings, scope) in &layers {
        let agents =
            ["agent", "agents"].into_iter().filter_map(|key| settings.get(key)?.as_object()).flatten();
        for (name, settings) in agents {
            if agent == Some(name) {
                merge(&mut entries, &mut own, path, settings, *scope);
            } else if agent.is_none()
                && (settings.get("permission").is_some() || settings.get("permissions").is_some())
            {
                own.unknown(
                    &format!("agent.{name}"),
                    "Sayso's rules hold for all of its agents alike",
                    Reach::Nothing,
                );
            }
        }
    }
    for Entry { permission, pattern, action, scope } in entries {
        own.scope = scope.map(Path::to_owned);
        if permission == "external_directory" && action == Verdict::Allow {
            own.allow_outside(pattern.trim_end_matches('*').trim_end_matches('/'));
        } else {
            own.add(
                action,
                &format!("{permission} {pattern}"),
                translate(action, &permission, &pattern, &servers),
            );
        }
    }
    (own, servers)
}

/// From the weakest to the strongest.
fn layers<'a>(
    own: &mut OwnRules,
    machine: &Machine,
    project: Option<&'a Path>,
    agent: Option<&str>,
) -> Vec<(PathBuf, Value, Option<&'a Path>)> {
    let projects = project.map(config::down_to).unwrap_or_default();
    let mut folders = vec![(Opencode.folder(machine), None)];
    folders.extend(projects.iter().map(|&folder| (folder.to_owned(), project)));
    folders.extend(projects.iter().map(|folder| (folder.join(".opencode"), project)));
    folders.push((machine.home().join(".opencode"), None));
    folders.extend(machine.path_in("OPENCODE_CONFIG_DIR").map(|folder| (folder, None)));
    folders.push((machine.system_folder("etc/opencode", "Library/Application Support/opencode"), None));
    folders.retain(|(folder, _)| folder.is_dir());

    let mut files = vec![(Opencode.folder(machine).join("config.json"), None)];
    files.extend(machine.path_in("OPENCODE_CONFIG").map(|path| (path, None)));
    for (folder, scope) in &folders {
        files.extend(["opencode.json", "opencode.jsonc"].map(|name| (folder.join(name), *scope)));
        let described = agent
            .into_iter()
            .flat_map(|name| ["agent", "agents"].map(|place| folder.join(format!("{place}/{name}.md"))));
        for path in described.filter(|path| has_own_rules(path)) {
            own.unknown(
                &shown(&path),
                "Sayso does not read the rules in an agent's front matter",
                Reach::Everything,
            );
        }
    }
    let mut layers: Vec<_> = files
        .into_iter()
        .filter_map(|(path, scope)| Some((path.clone(), own.open_json(&path)?, scope)))
        .collect();
    for (variable, key) in [("OPENCODE_CONFIG_CONTENT", None), ("OPENCODE_PERMISSION", Some("permission"))] {
        let name = Path::new(variable);
        let given = machine.variable(variable).map(|text| config::parse_json(&text.to_string_lossy(), name));
        if let Some(settings) = own.open(name, given.transpose()) {
            layers.push((
                name.to_owned(),
                key.map_or(settings.clone(), |key| json!({ key: settings })),
                None,
            ));
        }
    }
    layers
}

fn has_own_rules(path: &Path) -> bool {
    let text = sayso_store::read_text(path).ok().flatten().unwrap_or_default();
    text.split("---").nth(1).is_some_and(|front| {
        front.contains("permission") && (front.contains("deny") || front.contains("ask"))
    })
}

/// Version 1 merges a repeated key where it first stood. An Allow stays there, and anything
/// stricter goes last, which is at least as strict as either version.
fn merge<'a>(
    entries: &mut Vec<Entry<'a>>,
    own: &mut OwnRules,
    path: &Path,
    settings: &Value,
    scope: Option<&'a Path>,
) {
    let Some(found) = flatten(settings) else {
        return own.fail(path, AgentError::shape(path, "each permission must be `allow`, `ask` or `deny`"));
    };
    let earlier = entries.len();
    for (permission, pattern, action) in found {
        let repeats = |entry: &Entry| entry.permission == permission && entry.pattern == pattern;
        let first = entries.iter().take(earlier).rposition(repeats).filter(|_| action == Verdict::Allow);
        let entry = Entry { permission: permission.to_owned(), pattern: pattern.to_owned(), action, scope };
        entries.insert(first.map_or(entries.len(), |at| at + 1), entry);
    }
}

fn flatten(settings: &Value) -> Option<Vec<(&str, &str, Verdict)>> {
    let action = |value: &Value| value.as_str()?.parse().ok();
    let mut found = Vec::new();
    match settings.get("permission") {
        None | Some(Value::Null) => {}
        Some(Value::Object(permissions)) => {
            for (permission, patterns) in permissions {
                match patterns.as_object() {
                    Some(patterns) => {
                        for (pattern, value) in patterns {
                            found.push((permission.as_str(), pattern.as_str(), action(value)?));
                        }
                    }
                    None => found.push((permission, "*", action(patterns)?)),
                }
            }
        }
        Some(all) => found.push(("*", "*", action(all)?)),
    }
    for rule in settings
        .get("permissions")
        .map_or(Some([].as_slice()), |rules| rules.as_array().map(Vec::as_slice))?
    {
        let resource = rule.get("resource").map_or(Some("*"), Value::as_str)?;
        found.push((rule.get("action")?.as_str()?, resource, action(rule.get("effect")?)?));
    }
    Some(found)
}

fn translate(action: Verdict, permission: &str, pattern: &str, servers: &[String]) -> Translated {
    match (permission, pattern) {
        (_, "*") if action == Verdict::Ask => {
            cannot("Sayso asks wherever its own rules do not decide", Reach::Nothing)
        }
        ("external_directory", _) if action == Verdict::Ask => {
            cannot("Sayso asks at the project's boundary", Reach::Nothing)
        }
        ("external_directory", _) => {
            cannot("Sayso has no rule on a command's folder", Reach::Commands(String::new()))
        }
        ("bash" | "shell", _) if pattern.contains('?') => {
            cannot("Sayso's commands have no `?`", commands_like(pattern))
        }
        // opencode checks no rule for `cd`.
        ("bash" | "shell", "*") if action == Verdict::Deny => {
            Ok([whole_command(action, pattern)?, one(Verdict::Allow, RuleKind::Command, "cd")?].concat())
        }
        ("bash" | "shell", _) => whole_command(action, pattern),
        ("doom_loop" | "question" | "task" | "subagent" | "plan_enter" | "plan_exit", _) => {
            cannot("Sayso leaves this to opencode", Reach::Nothing)
        }
        (_, "*") => match split_mcp(permission, '_', servers) {
            Some((server, tool)) => {
                let names = [format!("mcp__{server}__{tool}")].into_iter();
                let names = names.chain(names_browser_shell(permission).then(|| BROWSER_SHELL.to_owned()));
                Ok(names.map(|name| Rule::new(action, RuleKind::Tool, name)).collect())
            }
            None => whole_tool(action, permission),
        },
        ("read", _) => paths(action, RuleKind::Read, pattern),
        ("edit", _) => paths(action, RuleKind::Write, pattern),
        ("webfetch", _) => site(action, pattern),
        ("*", _) => cannot("Sayso has no pattern for all tools at once", commands_like(pattern)),
        ("glob", _) => cannot(NO_ARGUMENT, Reach::Tool("list_dir")),
        ("grep" | "websearch", _) => cannot(NO_ARGUMENT, Reach::Tool("search")),
        _ => cannot(NO_ARGUMENT, Reach::Nothing),
    }
}

/// That tool is spelt like an MCP tool, but is judged under its own name.
fn names_browser_shell(permission: &str) -> bool {
    let rest = permission.split('*').try_fold(BROWSER_SHELL, |rest, piece| Some(rest.split_once(piece)?.1));
    let (start, end) = (permission.split('*').next(), permission.rsplit('*').next());
    rest.is_some()
        && start.is_some_and(|start| BROWSER_SHELL.starts_with(start))
        && end.is_some_and(|end| BROWSER_SHELL.ends_with(end))
}

/// Its `*` crosses folders, and ours does not.
fn paths(action: Verdict, kind: RuleKind, pattern: &str) -> Translated {
    let pattern = pattern.strip_prefix("$HOME/").map_or(pattern.to_owned(), |below| format!("~/{below}"));
    let widen = |name: &str| match name.strip_prefix('*').map(|rest| rest.trim_start_matches('*')) {
        Some("") => "**".to_owned(),
        Some(rest) => format!("**/*{rest}"),
        None => name.to_owned(),
    };
    one(action, kind, pattern.split('/').map(widen).collect::<Vec<_>>().join("/").replace("**/**", "**"))
}
