//! Gemini's policy files and tool lists, where the highest priority wins.

use std::path::{Path, PathBuf};

use sayso_policy::{Rule, RuleKind, Verdict};
use toml_edit::{Item, TableLike};

use super::{Gemini, OPEN_POLICY_FILE, system_folder};
use crate::agent::Adapter;
use crate::rules::{
    OwnRules, Reach, Translated, cannot, command_prefix, commands_like, commands_matching, name_and_argument,
    one, whole_tool,
};
use crate::{Machine, config, launch};

const SHELL: &str = "run_shell_command";

// Gemini's tiers. A rule's own priority, from 0 to 999, is added.
const EXTENSION: i64 = 2000;
const WORKSPACE: i64 = 3000;
const USER: i64 = 4000;
const ADMIN: i64 = 5000;

const LISTS: [(&str, Verdict, i64); 3] = [
    ("/tools/allowed", Verdict::Allow, USER + 200),
    ("/tools/confirmationRequired", Verdict::Ask, USER + 350),
    ("/tools/exclude", Verdict::Deny, USER + 400),
];

struct Entry<'a> {
    priority: i64,
    action: Verdict,
    original: String,
    translated: Translated,
    scope: Option<&'a Path>,
}

/// Also says whether its own sandbox is on. `arguments` are the agent's, in a hook.
pub(super) fn read(machine: &Machine, project: Option<&Path>, arguments: &[String]) -> (OwnRules, bool) {
    let (mut own, mut entries, mut sandboxed) = (OwnRules::default(), Vec::new(), false);
    let folder = Gemini.folder(machine);
    let mut places =
        vec![(folder.join("policies"), USER, None), (system_folder(machine).join("policies"), ADMIN, None)];
    places.extend(
        sayso_store::children(&folder.join("extensions"))
            .iter()
            .map(|one| (one.join("policies"), EXTENSION, None)),
    );
    places.extend(
        project.filter(|&p| p != machine.home()).map(|p| (p.join(".gemini/policies"), WORKSPACE, project)),
    );
    let place = |given: &str| match given.strip_prefix("~/") {
        Some(below) => machine.home().join(below),
        None => project.unwrap_or(machine.home()).join(given),
    };
    for (flag, tier) in [("--policy", USER), ("--admin-policy", ADMIN)] {
        let given = launch::values(arguments, &[flag]).into_iter().flat_map(|list| list.split(','));
        places.extend(given.map(|given| (place(given), tier, project)));
    }

    for (path, scope) in Gemini.settings(machine, project) {
        let Some(settings) = own.open_json(&path) else { continue };
        sandboxed |= config::is_on(&settings, "/security/toolSandboxing");
        for (pointer, tier) in [("/policyPaths", USER), ("/adminPolicyPaths", ADMIN)] {
            places.extend(
                own.list(&path, &settings, pointer).into_iter().map(|given| (place(given), tier, scope)),
            );
        }
        for (pointer, action, priority) in LISTS {
            entries.extend(own.list(&path, &settings, pointer).into_iter().map(|rule| Entry {
                priority,
                action,
                original: rule.to_owned(),
                translated: listed(action, rule),
                scope,
            }));
        }
        if own.list(&path, &settings, "/tools/core").iter().any(|tool| tool.contains('(')) {
            own.unknown(
                "tools.core",
                "Sayso has no list that shuts out all other commands",
                Reach::Commands(String::new()),
            );
        }
    }
    for (place, tier, scope) in places {
        for path in policy_files(place).into_iter().filter(|path| *path != folder.join(OPEN_POLICY_FILE)) {
            let Some(file) = own.open(&path, config::read_toml(&path)) else { continue };
            entries.extend(tables(file.get("rule")).into_iter().map(|rule| policy(rule, tier, scope)));
        }
    }

    entries.sort_by_key(|entry| (entry.priority, entry.action));
    for entry in entries {
        own.scope = entry.scope.map(Path::to_owned);
        own.add(entry.action, &entry.original, entry.translated);
    }
    (own, sandboxed)
}

fn policy_files(place: PathBuf) -> Vec<PathBuf> {
    if place.extension().is_some_and(|end| end == "toml") {
        vec![place]
    } else {
        config::files_in(&place, "toml")
    }
}

fn tables(rules: Option<&Item>) -> Vec<&dyn TableLike> {
    let headed =
        rules.and_then(Item::as_array_of_tables).into_iter().flatten().map(|rule| rule as &dyn TableLike);
    let inline =
        rules.and_then(Item::as_array).into_iter().flatten().filter_map(|rule| rule.as_inline_table());
    headed.chain(inline.map(|rule| rule as &dyn TableLike)).collect()
}

/// One text or a list of them.
fn texts<'a>(rule: &'a dyn TableLike, key: &str) -> Vec<&'a str> {
    let listed =
        rule.get(key).and_then(Item::as_array).into_iter().flatten().filter_map(|item| item.as_str());
    listed.chain(rule.get(key).and_then(Item::as_str)).collect()
}

fn policy<'a>(rule: &dyn TableLike, tier: i64, scope: Option<&'a Path>) -> Entry<'a> {
    let action = match rule.get("decision").and_then(Item::as_str) {
        Some("allow") => Verdict::Allow,
        Some("ask_user") => Verdict::Ask,
        _ => Verdict::Deny,
    };
    let conditions = rule.iter().filter(|(key, _)| !matches!(*key, "decision" | "priority" | "denyMessage"));
    let original: Vec<String> =
        conditions.map(|(key, value)| format!("{key} = {}", value.to_string().trim())).collect();
    let reason = rule.get("denyMessage").and_then(Item::as_str).map(str::to_owned);
    let explained =
        |rules: Vec<Rule>| rules.into_iter().map(|rule| Rule { reason: reason.clone(), ..rule }).collect();
    let priority = tier + rule.get("priority").and_then(Item::as_integer).unwrap_or_default().clamp(0, 999);
    Entry {
        priority,
        action,
        original: original.join(", "),
        translated: translate(action, rule).map(explained),
        scope,
    }
}

fn translate(action: Verdict, rule: &dyn TableLike) -> Translated {
    let (names, prefixes, modes) =
        (texts(rule, "toolName"), texts(rule, "commandPrefix"), texts(rule, "modes"));
    let server = rule.get("mcpName").and_then(Item::as_str);
    let is_shell =
        server.is_none() && (names.is_empty() || names.iter().any(|&name| name == SHELL || name == "*"));
    // No reply lifts a rule of Gemini's. Only a rewrite can, and only one that looks at the command.
    let reach = match (is_shell, rule.get("commandRegex").and_then(Item::as_str), prefixes.as_slice()) {
        (true, Some(regex), _) => commands_matching(regex),
        (true, None, [prefix]) => commands_like(prefix),
        (true, None, several) if !several.is_empty() || rule.contains_key("argsPattern") => {
            Reach::Commands(String::new())
        }
        _ => Reach::Nothing,
    };
    if rule.contains_key("commandRegex") || rule.contains_key("argsPattern") {
        return cannot("Sayso has no regular expressions", reach);
    }
    if let Some(key) =
        ["subagent", "toolAnnotations", "interactive"].into_iter().find(|key| rule.contains_key(key))
    {
        return cannot(format!("Sayso cannot tell a call's `{key}`"), reach);
    }
    if !modes.is_empty() && !modes.contains(&"default") {
        return cannot("it holds only in some of Gemini's modes", reach);
    }
    let rules: Result<Vec<Vec<Rule>>, _> = match (server, names.as_slice()) {
        _ if !prefixes.is_empty() => prefixes.iter().map(|prefix| command_prefix(action, prefix)).collect(),
        (Some(server), []) => return one(action, RuleKind::Tool, format!("mcp__{server}__*")),
        (Some(server), _) => {
            names.iter().map(|name| one(action, RuleKind::Tool, format!("mcp__{server}__{name}"))).collect()
        }
        (None, []) => return cannot("it names no tool", Reach::Nothing),
        (None, _) => names.iter().map(|name| tool(action, name)).collect(),
    };
    Ok(rules?.concat())
}

/// An entry of `tools.allowed` and its like: a tool, or `run_shell_command(git status)`.
fn listed(action: Verdict, rule: &str) -> Translated {
    match name_and_argument(rule) {
        Some((SHELL | "ShellTool", Some(prefix))) => command_prefix(action, prefix),
        Some(("ShellTool", None)) => tool(action, SHELL),
        Some((name, None)) => tool(action, name),
        Some((_, Some(_))) => cannot("only a shell rule may have an argument", Reach::Nothing),
        None => cannot("its bracket is not closed", Reach::Commands(String::new())),
    }
}

fn tool(action: Verdict, name: &str) -> Translated {
    match name.strip_prefix("mcp_") {
        Some(rest) => one(action, RuleKind::Tool, format!("mcp__{}", rest.replacen('_', "__", 1))),
        None => whole_tool(action, name),
    }
}
