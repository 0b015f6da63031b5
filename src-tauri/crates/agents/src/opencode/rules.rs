//! opencode's `permission` (version 1) and `permissions` (version 2), where the last match wins.

use std::path::{Path, PathBuf};

use sayso_policy::{Rule, RuleKind, Verdict};
use serde_json::{Value, json};

use super::Opencode;
use super::matcher::{OUTSIDE, Permission, PermissionCheck, Version, like};
use crate::adapter::Adapter;
use crate::hook::tools::{BROWSER_SHELL, split_mcp};
use crate::rules::{OwnRules, RuleScope, Translated, cannot, one, whole_command, whole_tool};
use crate::{AgentError, Machine, config};

const KEYS: [&str; 2] = ["permission", "permissions"];

/// Settings, where they were read, and the project that they hold in.
type Layer<'a> = (PathBuf, Value, Option<&'a Path>);

pub(super) fn read(kind: &Opencode, machine: &Machine, project: Option<&Path>) -> OwnRules {
    let mut own = OwnRules::default();
    let layers = layers(kind, &mut own, machine, project, None);
    let (servers, mut entries) = (servers(&layers), Vec::new());
    for (path, settings, scope) in &layers {
        merge(&mut entries, permissions(&mut own, path, settings), *scope);
        for (name, _) in agents(settings).filter(|(_, agent)| KEYS.iter().any(|key| agent.get(key).is_some()))
        {
            own.unknown(
                &format!("agent.{name}"),
                "Sayso's rules hold for all of its agents alike",
                RuleScope::Nothing,
            );
        }
    }
    for (at, (rule, scope)) in entries.iter().enumerate() {
        let Permission { ref name, ref pattern, action } = *rule;
        let original = format!("{name} {pattern}");
        let overrides =
            entries.iter().take(at).any(|(earlier, _)| earlier.names(name) || rule.names(&earlier.name));
        own.scope = scope.map(Path::to_owned);
        match name.as_str() {
            _ if rule.is_prompt() && !overrides => {
                own.add(
                    action,
                    &original,
                    cannot("Sayso asks wherever its own rules do not decide", RuleScope::Nothing),
                );
            }
            OUTSIDE if action == Verdict::Allow => {
                own.allow_outside(pattern.trim_end_matches('*').trim_end_matches('/'))
            }
            "webfetch" if pattern != "*" => own.add_site(action, &original, pattern),
            _ => {
                own.add(action, &original, translate(action, name, pattern, &servers));
                let is_inner = |name: &str| name.trim_start_matches('*').trim_end_matches('*').contains('*');
                let crosses = matches!(name.as_str(), "read" | "edit") && pattern.split('/').any(is_inner);
                own.differs(
                    action,
                    &original,
                    crosses.then_some("in Sayso a `*` inside a name does not cross folders"),
                );
            }
        }
    }
    own
}

/// Also gives the names of its MCP servers, and whether its own sandbox is on. `agent` is the one of its agents that is calling `tool`.
pub(super) fn for_call(
    kind: &Opencode,
    machine: &Machine,
    project: &Path,
    agent: &str,
    tool: &str,
    version: Version,
) -> (OwnRules, Vec<String>, bool) {
    let mut own = OwnRules::strict();
    let layers = layers(kind, &mut own, machine, Some(project), Some(agent));
    let for_all: Vec<_> = layers.iter().map(|(path, settings, _)| (path, settings)).collect();
    // Kilo takes the settings of opencode's `build` for its own `code`.
    let is_caller = |name: &str| {
        name == agent || (kind.agent == crate::Agent::Kilo && (name, agent) == ("build", "code"))
    };
    let for_agent = for_all.iter().flat_map(|&(path, settings)| {
        agents(settings).filter(|(name, _)| is_caller(name)).map(move |(_, settings)| (path, settings))
    });
    let mut found = Vec::new();
    for layers in [for_all.clone(), for_agent.collect()] {
        let mut merged = json!({});
        for (path, settings) in layers {
            let listed = permissions(&mut own, path, settings);
            match settings.get("permission").filter(|_| version == Version::One) {
                Some(all @ Value::String(_)) => merge_deeply(&mut merged, &json!({ "*": all })),
                Some(map @ Value::Object(_)) => merge_deeply(&mut merged, map),
                _ => found.extend(listed),
            }
        }
        found.extend(flatten(&json!({ "permission": merged })).unwrap_or_default());
    }
    if found.iter().any(|rule| rule.action != Verdict::Allow) {
        let (home, project) = (machine.home().to_owned(), project.to_owned());
        let call = PermissionCheck { permissions: found, version, tool: tool.to_owned(), home, project };
        own.mind_wrapper(machine);
        own.matchers.push(Box::new(move |subject| call.find(subject)));
    }
    let sandboxed =
        layers.iter().rev().find_map(|(_, settings, _)| settings.pointer(kind.sandbox?)?.as_bool());
    (own, servers(&layers), sandboxed == Some(true))
}

/// Version 1 keeps a repeated key where it first stood. Version 2 only adds to its list.
fn merge_deeply(base: &mut Value, later: &Value) {
    match (base, later) {
        (Value::Object(base), Value::Object(later)) => {
            later.iter().for_each(|(key, value)| merge_deeply(base.entry(key).or_insert(Value::Null), value));
        }
        (base, later) => base.clone_from(later),
    }
}

fn servers(layers: &[Layer]) -> Vec<String> {
    let lists = layers.iter().flat_map(|(_, settings, _)| {
        ["/mcp", "/mcp/servers"].into_iter().filter_map(|pointer| settings.pointer(pointer)?.as_object())
    });
    lists.flat_map(|list| list.keys().cloned()).collect()
}

fn agents(settings: &Value) -> impl Iterator<Item = (&String, &Value)> {
    ["agent", "agents"].into_iter().filter_map(|key| settings.get(key)?.as_object()).flatten()
}

/// From the weakest to the strongest.
fn layers<'a>(
    kind: &Opencode,
    own: &mut OwnRules,
    machine: &Machine,
    project: Option<&'a Path>,
    agent: Option<&str>,
) -> Vec<Layer<'a>> {
    let projects = project.map(config::down_to).unwrap_or_default();
    let mut folders = vec![(kind.folder(machine), None)];
    folders.extend(projects.iter().map(|&folder| (folder.to_owned(), project)));
    let (id, names) = (kind.agent.id(), kind.places.footprint.project_folders);
    folders.extend(projects.iter().flat_map(|folder| names.iter().map(|name| (folder.join(name), project))));
    folders.extend(names.iter().map(|name| (machine.home().join(name), None)));
    folders.extend(machine.path_in(&kind.variable("CONFIG_DIR")).map(|folder| (folder, None)));
    folders.push((machine.system_folder("etc", "Library/Application Support").join(id), None));
    folders.retain(|(folder, _)| folder.is_dir());

    let mut files = vec![(kind.folder(machine).join("config.json"), None)];
    files.extend(machine.path_in(&kind.variable("CONFIG")).map(|path| (path, None)));
    for (folder, scope) in &folders {
        files.extend(kind.files.iter().map(|name| (folder.join(name), *scope)));
        for place in ["agent", "agents"].map(|place| folder.join(place)) {
            let described = agent.map_or_else(
                || config::files_in(&place, "md"),
                |name| vec![place.join(format!("{name}.md"))],
            );
            files.extend(described.into_iter().map(|path| (path, *scope)));
        }
    }
    let mut layers = Vec::new();
    for (path, scope) in files {
        let is_agent = path.extension().is_some_and(|end| end == "md");
        let read = if is_agent { described(&path, agent) } else { config::read_json(&path) };
        layers.extend(own.open(&path, read).map(|settings| (path, settings, scope)));
    }
    for (variable, key) in [("CONFIG_CONTENT", None), ("PERMISSION", Some("permission"))] {
        let variable = &kind.variable(variable);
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

/// The rules in an agent's Markdown file, as the settings would have them.
fn described(path: &Path, agent: Option<&str>) -> Result<Option<Value>, AgentError> {
    let Some(text) = sayso_store::read_text(path)? else { return Ok(None) };
    let name = agent.map_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy(), Into::into);
    Ok(Some(json!({ "agent": { name: sayso_store::front_matter_fields(&text, &KEYS, path)? } })))
}

/// For an import, which serves both versions. An Allow stays where its key first stood, and anything
/// stricter goes last, which is at least as strict as either.
fn merge<'a>(
    entries: &mut Vec<(Permission, Option<&'a Path>)>,
    found: Vec<Permission>,
    scope: Option<&'a Path>,
) {
    let earlier = entries.len();
    for rule in found {
        let repeats = |(other, _): &(Permission, _)| other.name == rule.name && other.pattern == rule.pattern;
        let first = entries.iter().take(earlier).rposition(repeats).filter(|_| rule.action == Verdict::Allow);
        entries.insert(first.map_or(entries.len(), |at| at + 1), (rule, scope));
    }
}

fn permissions(own: &mut OwnRules, path: &Path, settings: &Value) -> Vec<Permission> {
    flatten(settings).unwrap_or_else(|| {
        own.fail(path, AgentError::shape(path, "each permission must be `allow`, `ask` or `deny`"));
        Vec::new()
    })
}

fn flatten(settings: &Value) -> Option<Vec<Permission>> {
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
    let permission = |(name, pattern, action): (&str, &str, _)| Permission {
        name: name.into(),
        pattern: pattern.into(),
        action,
    };
    Some(found.into_iter().map(permission).collect())
}

fn translate(action: Verdict, permission: &str, pattern: &str, servers: &[String]) -> Translated {
    match (permission, pattern) {
        (OUTSIDE, _) => cannot("Sayso asks at the project's boundary", RuleScope::Nothing),
        ("bash" | "shell", _) if pattern.contains('?') => {
            cannot("Sayso's commands have no `?`", RuleScope::Nothing)
        }
        // opencode checks no rule for `cd`.
        ("bash" | "shell", "*") if action == Verdict::Deny => {
            Ok([whole_command(action, pattern)?, one(Verdict::Allow, RuleKind::Command, "cd")?].concat())
        }
        ("bash" | "shell", _) => whole_command(action, pattern),
        ("doom_loop" | "question" | "task" | "subagent" | "plan_enter" | "plan_exit", _) => {
            cannot("Sayso leaves this to opencode", RuleScope::Nothing)
        }
        (_, "*") => match split_mcp(permission, '_', servers) {
            Some((server, tool)) => {
                let names = [format!("mcp__{server}__{tool}")].into_iter();
                let names = names.chain(like(permission, BROWSER_SHELL).then(|| BROWSER_SHELL.to_owned()));
                Ok(names.map(|name| Rule::new(action, RuleKind::Tool, name)).collect())
            }
            None => whole_tool(action, permission),
        },
        ("read", _) => paths(action, RuleKind::Read, pattern),
        ("edit", _) => paths(action, RuleKind::Write, pattern),
        ("*", _) => cannot("Sayso has no pattern for all tools at once", RuleScope::Nothing),
        _ => cannot("Sayso has no rule on the argument of this tool", RuleScope::Nothing),
    }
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
