//! Droid's rules, which are all for commands. The strictest match wins, in whichever file.

use std::path::Path;

use sayso_policy::Verdict;
use serde_json::Value;

use super::Droid;
use crate::rules::matcher::{Finding, Subject, base_name};
use crate::rules::wrappers::{commands_in, look_behind};
use crate::rules::{OwnRules, RuleScope, Translated, cannot, command_prefix};
use crate::{AgentError, Machine};

/// What is on its "deny" list asks.
const LISTS: [(&str, Verdict); 3] = [
    ("/commandAllowlist", Verdict::Allow),
    ("/commandDenylist", Verdict::Ask),
    ("/commandBlocklist", Verdict::Deny),
];
const MAX_SPELLINGS: usize = 256;

/// The choices for each word of a command.
type Words = Vec<Vec<String>>;

#[derive(Clone, Copy)]
enum Order {
    /// The words start the command.
    Prefix,
    /// They come in this order, with anything between.
    Scattered,
}

/// Also says whether its own sandbox is on.
pub(super) fn read(mut own: OwnRules, machine: &Machine, project: Option<&Path>) -> (OwnRules, bool) {
    let mut sandboxed = false;
    for (path, scope) in Droid.settings(machine, project) {
        let Some(settings) = own.open_json(&path) else { continue };
        sandboxed = settings.pointer("/sandbox/enabled").and_then(Value::as_bool).unwrap_or(sandboxed);
        own.scope = scope.map(Path::to_owned);
        for (pointer, action) in LISTS {
            for entry in own.list(&path, &settings, pointer) {
                let words = entry.split_whitespace().map(|word| vec![word.to_owned()]).collect();
                add(&mut own, action, entry, words, Order::Scattered);
            }
        }
        let rules =
            settings.pointer("/permissionRules/rules").and_then(Value::as_array).into_iter().flatten();
        for rule in rules.filter(|rule| rule.get("enabled").is_none_or(|enabled| enabled != false)) {
            match parts(rule) {
                Some((id, action, words)) => add(&mut own, action, id, words, Order::Prefix),
                None => own.fail(
                    &path,
                    AgentError::shape(
                        &path,
                        "each of `permissionRules` needs an id, a decision and a prefix",
                    ),
                ),
            }
        }
    }
    own.strictest_last();
    (own, sandboxed)
}

fn parts(rule: &Value) -> Option<(&str, Verdict, Words)> {
    let action = match rule.get("decision")?.as_str()? {
        "block" => Verdict::Deny,
        other => other.parse().ok()?,
    };
    let choices = |word: &Value| match word {
        Value::String(word) => Some(vec![word.clone()]),
        _ => serde_json::from_value(word.clone()).ok(),
    };
    let words = rule.pointer("/match/prefix")?.as_array()?.iter().map(choices).collect::<Option<_>>()?;
    Some((rule.get("id")?.as_str()?, action, words))
}

fn add(own: &mut OwnRules, action: Verdict, original: &str, words: Words, order: Order) {
    if words.is_empty() || !own.wants(action) {
        return;
    }
    if own.strict_only {
        let original = original.to_owned();
        let find = move |subject: &Subject| {
            Finding::of(action, &original, None).filter(|_| hits(&words, order, subject))
        };
        return own.matchers.push(Box::new(find));
    }
    own.add(action, original, translate(action, &words));
    let is_narrower = matches!(order, Order::Scattered) && words.len() > 1 && action != Verdict::Allow;
    own.differs(action, original, is_narrower.then_some("in Sayso its words must start the command"));
}

fn hits(wanted: &Words, order: Order, subject: &Subject) -> bool {
    let is_same = |at: usize, own: &str, word: &str| match (order, at) {
        (Order::Scattered, 0) => base_name(own).eq_ignore_ascii_case(base_name(word)),
        (Order::Scattered, _) => own.eq_ignore_ascii_case(word),
        (Order::Prefix, 0) if word.starts_with('/') => base_name(own) == base_name(word),
        (Order::Prefix, _) => own == word,
    };
    let starts_with_them = |words: &[&str]| {
        let mut words = words.iter().copied();
        wanted.iter().enumerate().all(|(at, choices)| {
            let is_wanted = |word: &str| choices.iter().any(|own| is_same(at, own, word));
            match order {
                Order::Scattered if at > 0 => words.any(is_wanted),
                Order::Scattered | Order::Prefix => words.next().is_some_and(is_wanted),
            }
        })
    };
    subject.shell.iter().flat_map(|(_, written)| commands_in(written)).any(|words| {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        // It does not look behind `xargs`.
        let last = words.iter().position(|word| *word == "xargs").unwrap_or(words.len());
        let starts = look_behind(&words).starts.into_iter().filter(|&start| start <= last);
        starts.filter_map(|start| words.get(start..)).any(starts_with_them)
    })
}

fn translate(action: Verdict, words: &Words) -> Translated {
    if words.iter().map(Vec::len).fold(1, usize::saturating_mul) > MAX_SPELLINGS {
        return cannot(
            format!("it stands for more than the limit of {MAX_SPELLINGS} commands"),
            RuleScope::Nothing,
        );
    }
    let lines = words.iter().fold(vec![String::new()], |starts, choices| {
        let longer = |start: &String| {
            choices.iter().map(|word| format!("{start} {}", shell_words::quote(word))).collect::<Vec<_>>()
        };
        starts.iter().flat_map(longer).collect()
    });
    Ok(lines.iter().map(|line| command_prefix(action, line)).collect::<Result<Vec<_>, _>>()?.concat())
}
