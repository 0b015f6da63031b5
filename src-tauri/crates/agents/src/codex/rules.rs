//! Codex's `rules/*.rules`, where the strictest match wins.

use std::path::Path;

use sayso_policy::{Rule, RuleKind, Verdict};
use sayso_store::shown;
use serde_json::Value;
use toml_edit::Item;

use super::matcher::{self, PrefixRule};
use super::starlark::{self, Statement};
use super::{Codex, system_folder};
use crate::rules::{OwnRules, RuleScope, Translated, cannot, command_prefix, one};
use crate::{Machine, config};

const MAX_SPELLINGS: usize = 1024;

pub(super) fn read(mut own: OwnRules, machine: &Machine, project: Option<&Path>) -> OwnRules {
    let mut prefixes = Vec::new();
    for (folder, scope) in Codex.layers(machine, project) {
        own.scope = scope.map(Path::to_owned);
        for path in config::files_in(&folder.join("rules"), "rules") {
            let Some(text) = own.open(&path, sayso_store::read_text(&path).map_err(Into::into)) else {
                continue;
            };
            let (statements, stuck) = starlark::parse(&text);
            statements.iter().for_each(|statement| add(&mut own, &mut prefixes, statement));
            if let Some(line) = stuck {
                let reason = "Sayso reads only calls whose arguments are text and lists";
                own.unknown(&format!("{} from line {line}", shown(&path)), reason, RuleScope::Everything);
            }
        }
    }
    let path = system_folder(machine).join("requirements.toml");
    own.scope = None;
    if let Some(required) = own.open(&path, config::read_toml(&path)) {
        let rules = config::tables(required.get("rules").and_then(|rules| rules.get("prefix_rules")));
        rules.into_iter().for_each(|rule| add(&mut own, &mut prefixes, &requirement(rule)));
    }
    if !prefixes.is_empty() {
        let shell =
            machine.variable("SHELL").map_or("bash".into(), |shell| shell.to_string_lossy().into_owned());
        own.matchers.push(Box::new(move |subject| matcher::find(&prefixes, &shell, subject)));
    }
    own.strictest_last();
    own
}

/// An administrator's rule, in which each word is `{ token = "a" }` or `{ any_of = ["a", "b"] }`.
fn requirement(rule: &dyn toml_edit::TableLike) -> Statement {
    let word = |word| Value::from([config::texts(word, "token"), config::texts(word, "any_of")].concat());
    let pattern: Value = config::tables(rule.get("pattern")).into_iter().map(word).collect();
    let texts = ["decision", "justification"]
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), rule.get(key).and_then(Item::as_str)?.into())));
    Statement {
        function: "prefix_rule".to_owned(),
        arguments: texts.chain([("pattern".to_owned(), pattern)]).collect(),
    }
}

fn add(own: &mut OwnRules, prefixes: &mut Vec<PrefixRule>, Statement { function, arguments }: &Statement) {
    let text = |key: &str| arguments.get(key).and_then(Value::as_str);
    let action = match text("decision") {
        None | Some("allow") => Verdict::Allow,
        Some("prompt") => Verdict::Ask,
        Some(_) => Verdict::Deny,
    };
    if !own.wants(action) {
        return;
    }
    let reason = text("justification").map(str::to_owned);
    let translated = match (function.as_str(), arguments.get("pattern"), text("host")) {
        ("prefix_rule", Some(Value::Array(words)), _) => match choices(words) {
            Some(words) if own.strict_only => return prefixes.push(PrefixRule { action, words, reason }),
            Some(words) => spelt_out(action, &words),
            None => cannot("its pattern is not a list of words", RuleScope::Everything),
        },
        ("network_rule", _, Some(host)) => one(action, RuleKind::Domain, host),
        ("host_executable", ..) => return,
        _ => cannot("Sayso does not know this kind of rule", RuleScope::Everything),
    };
    let explained =
        |rules: Vec<Rule>| rules.into_iter().map(|rule| Rule { reason: reason.clone(), ..rule }).collect();
    own.add(
        action,
        &format!("{function}({})", arguments.get("pattern").unwrap_or(&Value::Null)),
        translated.map(explained),
    );
}

/// A word of the pattern may be a list of choices.
fn choices(words: &[Value]) -> Option<Vec<Vec<String>>> {
    let of_word = |word: &Value| {
        let choices = word.as_array().map_or(std::slice::from_ref(word), Vec::as_slice);
        choices.iter().map(|choice| choice.as_str().map(str::to_owned)).collect()
    };
    words.iter().map(of_word).collect()
}

/// Each way to choose becomes a rule.
fn spelt_out(action: Verdict, words: &[Vec<String>]) -> Translated {
    let mut spellings: Vec<Vec<&str>> = vec![Vec::new()];
    for choices in words {
        if spellings.len() * choices.len() > MAX_SPELLINGS {
            return cannot(
                format!("it stands for more than the limit of {MAX_SPELLINGS} rules"),
                RuleScope::Nothing,
            );
        }
        let longer = spellings
            .iter()
            .flat_map(|start| choices.iter().map(|choice| [start.as_slice(), &[choice.as_str()]].concat()));
        spellings = longer.collect();
    }
    let rules = spellings.iter().map(|words| command_prefix(action, &shell_words::join(words)));
    Ok(rules.collect::<Result<Vec<_>, _>>()?.concat())
}
