//! Gemini's policy files and tool lists, where the highest priority wins.

use std::path::{Path, PathBuf};

use sayso_policy::{Rule, RuleKind, Verdict};
use toml_edit::{Item, TableLike};

use super::matcher::{Arguments, Expression, Policy, ToolUse};
use super::{Gemini, OPEN_POLICY_FILE, system_folder};
use crate::adapter::Adapter;
use crate::config::{self, tables, texts};
use crate::rules::{
    OwnRules, RuleScope, Translated, cannot, command_prefix, name_and_argument, one, whole_tool,
};
use crate::{Machine, launch};

pub(super) const SHELL: &str = "run_shell_command";

// Gemini's tiers. A rule's own priority, from 0 to 999, is added.
const EXTENSION: i64 = 2000;
const WORKSPACE: i64 = 3000;
pub(super) const USER: i64 = 4000;
const ADMIN: i64 = 5000;

const LISTS: [(&str, Verdict, i64); 4] = [
    (CORE, Verdict::Allow, USER + 250),
    (ALLOWED, Verdict::Allow, USER + 300),
    ("/tools/confirmationRequired", Verdict::Ask, USER + 350),
    ("/tools/exclude", Verdict::Deny, USER + 400),
];
const CORE: &str = "/tools/core";
const ALLOWED: &str = "/tools/allowed";
const ALL_OTHERS: &str = "all that is not listed in";

/// With the project that it holds in.
type ScopedPolicy<'a> = (Policy, Option<&'a Path>);

pub(super) fn read(machine: &Machine, project: Option<&Path>) -> OwnRules {
    let mut own = OwnRules::default();
    for (policy, scope) in entries(&mut own, machine, project, &[]).0 {
        own.scope = scope.map(Path::to_owned);
        let explained = |rule| Rule { reason: policy.reason.clone(), ..rule };
        let rules = translate(&policy).map(|rules| rules.into_iter().map(explained).collect());
        own.add(policy.action, &policy.original, rules);
    }
    own
}

/// Also says whether its own sandbox is on.
pub(super) fn for_call(machine: &Machine, project: &Path, tool: &str) -> (OwnRules, bool) {
    let mut own = OwnRules::strict();
    let (entries, sandboxed) = entries(&mut own, machine, Some(project), machine.agent_arguments());
    let policies: Vec<Policy> = entries.into_iter().rev().map(|(policy, _)| policy).collect();
    if policies.iter().any(|policy| policy.action != Verdict::Allow) {
        let tool = tool.to_owned();
        own.mind_wrapper(machine);
        own.matchers
            .push(Box::new(move |subject| ToolUse { policies: &policies, tool: &tool }.find(subject)));
    }
    (own, sandboxed)
}

/// From the lowest priority up, and whether its own sandbox is on. `arguments` are the agent's, in a hook.
fn entries<'a>(
    own: &mut OwnRules,
    machine: &Machine,
    project: Option<&'a Path>,
    arguments: &[String],
) -> (Vec<ScopedPolicy<'a>>, bool) {
    let (mut entries, mut sandboxed) = (Vec::new(), false);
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
    let place =
        |given: &str| sayso_policy::typed_path(given, machine.home(), project.unwrap_or(machine.home()));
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
            let rules = own.list(&path, &settings, pointer);
            let mut policies: Vec<Policy> = rules.iter().map(|rule| listed(action, priority, rule)).collect();
            let narrows = policies.iter().any(|policy| matches!(policy.arguments, Arguments::Prefixes(_)));
            let shut = match pointer {
                CORE => settings.pointer(CORE).is_some_and(|list| list.is_array()).then_some("*"),
                ALLOWED => narrows.then_some(SHELL),
                _ => None,
            };
            policies.extend(shut.map(|tool| Policy {
                original: format!("{ALL_OTHERS} {}", pointer.trim_start_matches('/').replace('/', ".")),
                ..listed(Verdict::Deny, priority - 10, tool)
            }));
            entries.extend(policies.into_iter().map(|policy| (policy, scope)));
        }
    }
    for (place, tier, scope) in places {
        for path in policy_files(place).into_iter().filter(|path| *path != folder.join(OPEN_POLICY_FILE)) {
            let Some(file) = own.open(&path, config::read_toml(&path)) else { continue };
            entries.extend(tables(file.get("rule")).into_iter().map(|rule| (policy(rule, tier), scope)));
        }
    }

    entries.sort_by_key(|(policy, _)| (policy.priority, policy.action));
    (entries, sandboxed)
}

fn policy_files(place: PathBuf) -> Vec<PathBuf> {
    if place.extension().is_some_and(|end| end == "toml") {
        vec![place]
    } else {
        config::files_in(&place, "toml")
    }
}

fn policy(rule: &dyn TableLike, tier: i64) -> Policy {
    let action = match rule.get("decision").and_then(Item::as_str) {
        Some("allow") => Verdict::Allow,
        Some("ask_user") => Verdict::Ask,
        _ => Verdict::Deny,
    };
    let conditions = rule.iter().filter(|(key, _)| !matches!(*key, "decision" | "priority" | "denyMessage"));
    let original: Vec<String> =
        conditions.map(|(key, value)| format!("{key} = {}", value.to_string().trim())).collect();
    let text = |key| rule.get(key).and_then(Item::as_str);
    let owned = |key| texts(rule, key).into_iter().map(str::to_owned).collect::<Vec<_>>();
    let arguments = match (owned("commandPrefix"), text("commandRegex"), text("argsPattern")) {
        (prefixes, ..) if !prefixes.is_empty() => Arguments::Prefixes(prefixes),
        (_, Some(regex), _) => Arguments::Pattern(Expression::of_command(regex)),
        (.., Some(regex)) => Arguments::Pattern(Expression::of_arguments(regex)),
        _ => Arguments::Any,
    };
    let modes = texts(rule, "modes");
    let in_some_modes =
        !modes.is_empty() && !["default", "autoEdit", "yolo"].iter().all(|mode| modes.contains(mode));
    let unseen =
        ["toolAnnotations", "subagent", "interactive"].into_iter().find(|key| rule.contains_key(key));
    Policy {
        priority: tier + rule.get("priority").and_then(Item::as_integer).unwrap_or_default().clamp(0, 999),
        action,
        original: original.join(", "),
        reason: text("denyMessage").or(text("deny_message")).map(str::to_owned),
        tools: owned("toolName"),
        server: text("mcpName").map(str::to_owned),
        arguments,
        unseen: unseen.or(in_some_modes.then_some("modes")),
    }
}

/// An entry of `tools.allowed` and its like: a tool, or `run_shell_command(git status)`.
fn listed(action: Verdict, priority: i64, rule: &str) -> Policy {
    let (name, prefix) = name_and_argument(rule).unwrap_or((rule, None));
    let name = if name == "ShellTool" { SHELL } else { name };
    let prefix = prefix.filter(|_| name == SHELL);
    Policy {
        priority,
        action,
        original: rule.to_owned(),
        reason: None,
        tools: vec![name.to_owned()],
        server: None,
        arguments: prefix.map_or(Arguments::Any, |prefix| Arguments::Prefixes(vec![prefix.to_owned()])),
        unseen: None,
    }
}

fn translate(policy: &Policy) -> Translated {
    let Policy { action, ref tools, ref server, .. } = *policy;
    if let Some(key) = policy.unseen {
        return cannot(format!("Sayso cannot tell a call's `{key}`"), RuleScope::Nothing);
    }
    let rules: Result<Vec<Vec<Rule>>, _> = match (&policy.arguments, server, tools.as_slice()) {
        _ if policy.original.starts_with(ALL_OTHERS) => {
            return cannot("Sayso asks about the rest, and does not deny it", RuleScope::Nothing);
        }
        (Arguments::Pattern(_), ..) => return cannot("Sayso has no regular expressions", RuleScope::Nothing),
        (Arguments::Prefixes(prefixes), ..) if prefixes.iter().any(|prefix| prefix.ends_with(' ')) => {
            return cannot(
                "Gemini matches a prefix that ends in a space only to a second space",
                RuleScope::Nothing,
            );
        }
        (Arguments::Prefixes(prefixes), ..) => {
            prefixes.iter().map(|prefix| command_prefix(action, prefix)).collect()
        }
        (_, Some(server), []) => return one(action, RuleKind::Tool, format!("mcp__{server}__*")),
        (_, Some(server), _) => {
            tools.iter().map(|name| one(action, RuleKind::Tool, format!("mcp__{server}__{name}"))).collect()
        }
        (_, None, []) => return cannot("it names no tool", RuleScope::Nothing),
        (_, None, _) => tools.iter().map(|name| tool(action, name)).collect(),
    };
    Ok(rules?.concat())
}

fn tool(action: Verdict, name: &str) -> Translated {
    match name.strip_prefix("mcp_") {
        Some(rest) => one(action, RuleKind::Tool, format!("mcp__{}", rest.replacen('_', "__", 1))),
        None => whole_tool(action, name),
    }
}
