//! Two rules are rivals if they have different actions and could match the same part of a call.
//! Only the order of rivals decides a verdict.

use std::collections::HashMap;

use crate::pattern::names_tool;
use crate::ruleset::Pattern;
use crate::{Category, Rule, RuleKind, RuleSet, Tool, Verdict, catalogue};

/// What a rule is about, from the general to the particular: `["command", "git", "push"]`. Two rules
/// can match the same part if a subject of one starts with a subject of the other.
type Subject = Vec<String>;

/// Files the rules by subject, so that finding one's rivals does not try all the others.
pub(super) struct Rivals {
    rules: Vec<(Verdict, Vec<Subject>)>,
    filed: HashMap<Subject, HashMap<Verdict, Filed>>,
}

#[derive(Default)]
struct Filed {
    /// The rules that have just this subject.
    here: Vec<usize>,
    /// Those with a longer one.
    below: Vec<usize>,
}

impl Rivals {
    pub fn among(set: &RuleSet) -> Self {
        let rules: Vec<_> = (0..)
            .map_while(|index| set.get(index))
            .map(|(rule, pattern)| (rule.action, subjects(rule, pattern)))
            .collect();
        let mut filed: HashMap<Subject, HashMap<Verdict, Filed>> = HashMap::new();
        for (index, (action, subjects)) in rules.iter().enumerate() {
            for subject in subjects {
                for start in starts(subject) {
                    let filed = filed.entry(start.to_vec()).or_default().entry(*action).or_default();
                    if start.len() == subject.len() { &mut filed.here } else { &mut filed.below }.push(index);
                }
            }
        }
        Self { rules, filed }
    }

    /// The rivals of the rule at `index`, first to last.
    pub fn of(&self, index: usize) -> Vec<usize> {
        let Some((action, subjects)) = self.rules.get(index) else { return Vec::new() };
        let mut found = Vec::new();
        for subject in subjects {
            for start in starts(subject) {
                let by_action = self.filed.get(start).into_iter().flatten();
                for (_, filed) in by_action.filter(|(other, _)| *other != action) {
                    found.extend(&filed.here);
                    if start.len() == subject.len() {
                        found.extend(&filed.below);
                    }
                }
            }
        }
        found.sort();
        found.dedup();
        found
    }
}

fn starts(subject: &[String]) -> impl Iterator<Item = &[String]> {
    (1..=subject.len()).filter_map(|length| subject.get(..length))
}

fn subject(kind: RuleKind, words: impl IntoIterator<Item = String>) -> Subject {
    [kind.as_str().to_owned()].into_iter().chain(words).collect()
}

fn subjects(rule: &Rule, pattern: &Pattern) -> Vec<Subject> {
    match pattern {
        Pattern::Command(command) if rule.action != Verdict::Allow => {
            vec![subject(rule.kind, command.subject())]
        }
        // `uv run *` allows whatever that starts, and `sudo apt-get update` allows an `apt-get`.
        Pattern::Command(command) if command.is_runner() => vec![subject(rule.kind, [])],
        Pattern::Command(command) => {
            let started = command.words().iter().skip(1).map(|word| vec![catalogue::program_key(word)]);
            started.chain([command.subject()]).map(|words| subject(rule.kind, words)).collect()
        }
        Pattern::Domain(domain) => vec![subject(rule.kind, domain.subject())],
        // A link can lead any path to any other.
        Pattern::Path(_) => vec![subject(rule.kind, [])],
        Pattern::Tool => tool_subjects(&rule.pattern),
    }
}

fn tool_subjects(pattern: &str) -> Vec<Subject> {
    let name = pattern.trim().to_lowercase();
    let literal = name.split("__").take_while(|piece| !piece.contains('*')).map(str::to_owned);
    let mut subjects = vec![subject(RuleKind::Tool, literal)];
    for tool in tools_named(pattern) {
        subjects.push(subject(RuleKind::Tool, tool.names().first().map(|&name| name.to_owned())));
        subjects.extend(kind_of_parts(tool).map(|kind| subject(kind, [])));
    }
    subjects
}

/// The tools that Sayso knows among those that a tool rule's pattern matches.
pub(super) fn tools_named(pattern: &str) -> impl Iterator<Item = Tool> {
    let (named, is_wild) = (Tool::named(pattern.trim()), pattern.contains('*'));
    let fits = move |tool: &Tool| is_wild && tool.names().iter().any(|name| names_tool(pattern, name));
    Tool::known().filter(move |tool| *tool == named || fits(tool))
}

/// The other kind of rule that judges the same parts as a rule for `tool` does.
pub(super) fn kind_of_parts(tool: Tool) -> Option<RuleKind> {
    match tool.category() {
        Category::Shell => Some(RuleKind::Command),
        Category::Web => Some(RuleKind::Domain),
        Category::Filesystem | Category::Search | Category::Lsp | Category::Git => {
            Some(if tool.mutates() { RuleKind::Write } else { RuleKind::Read })
        }
        Category::Todo | Category::Other => None,
    }
}
