//! Copilot's saved approvals, its lists of URLs and its `--deny-*` flags. A Deny always wins.

use std::path::{Path, PathBuf};

use sayso_policy::{RuleKind, Verdict};
use serde_json::Value;

use super::{Copilot, matcher};
use crate::adapter::Adapter;
use crate::rules::matcher::{Finding, Subject};
use crate::rules::{
    OwnRules, RuleScope, Translated, cannot, command_prefix, host_of, name_and_argument, one, whole_tool,
};
use crate::{Machine, config, launch};

/// Also says whether its own sandbox is on.
pub(super) fn from_settings(own: &mut OwnRules, machine: &Machine, project: Option<&Path>) -> bool {
    let mut sandboxed = false;
    own.not_for_commands = &[RuleKind::Read, RuleKind::Write, RuleKind::Domain];
    for (path, scope) in Copilot.settings(machine, project) {
        let Some(settings) = own.open_json(&path) else { continue };
        own.scope = scope.map(Path::to_owned);
        sandboxed |= config::is_on(&settings, "/sandbox/enabled");
        for (pointer, action) in [
            ("/allowedUrls", Verdict::Allow),
            ("/deniedUrls", Verdict::Deny),
            ("/denied_urls", Verdict::Deny),
        ] {
            if own.wants(action) {
                own.list(&path, &settings, pointer).into_iter().for_each(|url| add_url(own, action, url));
            }
        }
    }
    sandboxed
}

pub(super) fn from_arguments(own: &mut OwnRules, arguments: &[String]) {
    let entries =
        |flag| launch::values(arguments, &[flag]).into_iter().flat_map(|list| launch::entries(list, &[',']));
    for rule in entries("--deny-tool") {
        match name_and_argument(rule) {
            Some(("shell", Some(pattern))) if !matches!(pattern, "" | "*") => {
                deny(own, rule, pattern, matcher::runs)
            }
            Some(("url", url)) => {
                add_url(own, Verdict::Deny, url.filter(|url| !url.is_empty()).unwrap_or("*"))
            }
            _ => own.add(Verdict::Deny, rule, denied(rule)),
        }
    }
    entries("--deny-url").for_each(|url| add_url(own, Verdict::Deny, url));
}

fn deny(own: &mut OwnRules, rule: &str, pattern: &str, fits: fn(&str, &Subject) -> bool) {
    let (finding, pattern) = (Finding::of(Verdict::Deny, rule, None), pattern.to_owned());
    own.matchers.push(Box::new(move |subject| finding.clone().filter(|_| fits(&pattern, subject))));
}

fn add_url(own: &mut OwnRules, action: Verdict, url: &str) {
    if own.strict_only {
        deny(own, url, url, matcher::visits);
    }
    // Its fetch tool has not been run, so a denied host is also held against that in Sayso's own way.
    if !own.strict_only || host_of(url).1 {
        own.add_site(action, url, url);
    }
}

fn denied(rule: &str) -> Translated {
    const DENY: Verdict = Verdict::Deny;
    let Some((kind, argument)) = name_and_argument(rule) else {
        return cannot("its bracket is not closed", RuleScope::Everything);
    };
    // A relative path matches at any depth.
    let anywhere = |path: &str| {
        if path.starts_with(['/', '~']) {
            path.to_owned()
        } else {
            format!("**/{}", path.trim_start_matches("./"))
        }
    };
    match (kind, argument.filter(|argument| !matches!(*argument, "" | "*"))) {
        ("shell" | "write", None) => whole_tool(DENY, kind),
        ("read", path) => one(DENY, RuleKind::Read, path.map_or("/**".to_owned(), anywhere)),
        ("write", Some(path)) => one(DENY, RuleKind::Write, anywhere(path)),
        ("memory", _) => cannot("Sayso does not know this kind of rule", RuleScope::Tool("memory")),
        (server, tool) => one(DENY, RuleKind::Tool, format!("mcp__{server}__{}", tool.unwrap_or("*"))),
    }
}

/// What the person chose to always allow, for each folder.
pub(super) fn from_approvals(own: &mut OwnRules, machine: &Machine) {
    let path = Copilot.folder(machine).join("permissions-config.json");
    let Some(file) = own.open_json(&path) else { return };
    for (folder, saved) in file.get("locations").and_then(Value::as_object).into_iter().flatten() {
        own.scope = Some(PathBuf::from(folder));
        for approval in saved.get("tool_approvals").and_then(Value::as_array).into_iter().flatten() {
            let text = |key| approval.get(key).and_then(Value::as_str);
            let translated = match (text("kind"), text("serverName")) {
                (Some("commands"), _) => {
                    for command in own.list(&path, approval, "/commandIdentifiers") {
                        let words = command.strip_suffix(":*").unwrap_or(command);
                        own.add(Verdict::Allow, command, command_prefix(Verdict::Allow, words));
                    }
                    continue;
                }
                (Some(kind @ ("read" | "write")), _) => whole_tool(Verdict::Allow, kind),
                (Some("mcp"), Some(server)) => one(
                    Verdict::Allow,
                    RuleKind::Tool,
                    format!("mcp__{server}__{}", text("toolName").unwrap_or("*")),
                ),
                _ => cannot("Sayso does not know this kind of approval", RuleScope::Nothing),
            };
            own.add(Verdict::Allow, &approval.to_string(), translated);
        }
        own.list(&path, saved, "/allowed_directories")
            .into_iter()
            .for_each(|folder| own.allow_outside(folder));
    }
}
