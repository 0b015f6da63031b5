//! Codex's `rules/*.rules`, where the strictest match wins.

use std::path::Path;

use sayso_policy::{Rule, RuleKind, Verdict};
use sayso_store::shown;
use serde_json::Value;

use super::starlark::{self, Statement};
use super::{Codex, system_folder};
use crate::rules::{OwnRules, Reach, Translated, cannot, command_prefix, one};
use crate::{Machine, config};

const MAX_SPELLINGS: usize = 1024;

pub(super) fn read(mut own: OwnRules, machine: &Machine, project: Option<&Path>) -> OwnRules {
    for (folder, scope) in Codex.layers(machine, project) {
        own.scope = scope.map(Path::to_owned);
        for path in config::files_in(&folder.join("rules"), "rules") {
            let Some(text) = own.open(&path, sayso_store::read_text(&path).map_err(Into::into)) else {
                continue;
            };
            let (statements, stuck) = starlark::parse(&text);
            statements.iter().for_each(|statement| add(&mut own, statement));
            if let Some(line) = stuck {
                let reason = "Sayso reads only calls whose arguments are text and lists";
                own.unknown(&format!("{} from line {line}", shown(&path)), reason, Reach::Everything);
            }
        }
    }
    let path = system_folder(machine).join("requirements.toml");
    if own.open(&path, config::read_toml(&path)).is_some_and(|required| required.contains_key("rules")) {
        own.unknown(&shown(&path), "Sayso does not read an administrator's requirements", Reach::Everything);
    }
    own.strictest_last();
    own
}

fn add(own: &mut OwnRules, Statement { function, arguments }: &Statement) {
    let text = |key: &str| arguments.get(key).and_then(Value::as_str);
    let action = match text("decision") {
        None | Some("allow") => Verdict::Allow,
        Some("prompt") => Verdict::Ask,
        Some(_) => Verdict::Deny,
    };
    if !own.wants(action) {
        return;
    }
    let translated = match (function.as_str(), arguments.get("pattern"), text("host")) {
        ("prefix_rule", Some(Value::Array(words)), _) => prefixes(action, words),
        ("network_rule", _, Some(host)) => one(action, RuleKind::Domain, host),
        ("host_executable", ..) => return,
        _ => cannot("Sayso does not know this kind of rule", Reach::Everything),
    };
    let reason = text("justification").map(str::to_owned);
    let explained =
        |rules: Vec<Rule>| rules.into_iter().map(|rule| Rule { reason: reason.clone(), ..rule }).collect();
    own.add(
        action,
        &format!("{function}({})", arguments.get("pattern").unwrap_or(&Value::Null)),
        translated.map(explained),
    );
}

/// A word of the pattern may be a list of choices. Each way to choose becomes a rule.
fn prefixes(action: Verdict, words: &[Value]) -> Translated {
    let mut spellings: Vec<Vec<&str>> = vec![Vec::new()];
    for word in words {
        let choices = word.as_array().map_or(std::slice::from_ref(word), Vec::as_slice);
        let Some(choices) = choices.iter().map(Value::as_str).collect::<Option<Vec<&str>>>() else {
            return cannot("its pattern is not a list of words", Reach::Everything);
        };
        if spellings.len() * choices.len() > MAX_SPELLINGS {
            return cannot(
                format!("it stands for more than the limit of {MAX_SPELLINGS} rules"),
                Reach::Everything,
            );
        }
        let longer = spellings
            .iter()
            .flat_map(|start| choices.iter().map(|&choice| [start.as_slice(), &[choice]].concat()));
        spellings = longer.collect();
    }
    let rules = spellings.iter().map(|words| command_prefix(action, &shell_words::join(words)));
    Ok(rules.collect::<Result<Vec<_>, _>>()?.concat())
}
