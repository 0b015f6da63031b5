//! Changes to the rule list as data, and the file that rules are exported to and shared in.

use std::collections::HashMap;
use std::path::Path;

use sayso_policy::{Rule, RuleSet};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, json};

const RULES_VERSION: u32 = 1;

/// Indexes count from 0. An edit carries the rule as the caller saw it, so it finds that rule in a
/// list that has changed meanwhile, and never touches another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum RuleEdit {
    /// Without `at` it goes last, where it wins. An equal rule is moved there, not doubled.
    Add {
        rule: Rule,
        #[serde(default)]
        #[ts(optional)]
        at: Option<usize>,
    },
    Change {
        index: usize,
        old: Rule,
        new: Rule,
    },
    /// `to` is the rule's index afterwards.
    Move {
        index: usize,
        rule: Rule,
        to: usize,
    },
    Delete {
        index: usize,
        rule: Rule,
    },
    /// Puts `rules` last, in their order, or with `replace` in place of the whole list.
    Import {
        rules: Vec<Rule>,
        replace: bool,
    },
}

impl RuleEdit {
    pub fn apply(&self, list: &mut Vec<Rule>) -> Result<(), Error> {
        match self {
            Self::Add { rule, at } => {
                check(rule)?;
                list.retain(|listed| listed != rule);
                list.insert(at.unwrap_or(usize::MAX).min(list.len()), rule.clone());
            }
            Self::Change { index, old, new } => {
                check(new)?;
                let index = locate(list, *index, old)?;
                list.splice(index..=index, [new.clone()]);
            }
            Self::Move { index, rule, to } => {
                // Order is meaning, and `to` was chosen among the neighbours that the caller saw.
                if list.get(*index) != Some(rule) {
                    return Err(STALE);
                }
                let rule = list.remove(*index);
                list.insert((*to).min(list.len()), rule);
            }
            Self::Delete { index, rule } => {
                list.remove(locate(list, *index, rule)?);
            }
            Self::Import { rules, replace } => {
                let mut incoming: HashMap<&str, Vec<&Rule>> = HashMap::new();
                for rule in rules {
                    incoming.entry(&rule.pattern).or_default().push(rule);
                }
                let comes_again = |rule: &Rule| {
                    incoming.get(rule.pattern.as_str()).is_some_and(|same| same.contains(&rule))
                };
                list.retain(|rule| !replace && !comes_again(rule));
                list.extend_from_slice(rules);
            }
        }
        Ok(())
    }
}

const STALE: Error = Error::Stale { what: "the rule list" };

fn locate(list: &[Rule], index: usize, rule: &Rule) -> Result<usize, Error> {
    let places = list.iter().enumerate().filter(|(_, listed)| *listed == rule).map(|(place, _)| place);
    places.min_by_key(|place| place.abs_diff(index)).ok_or(STALE)
}

fn check(rule: &Rule) -> Result<(), Error> {
    match RuleSet::new(std::slice::from_ref(rule)) {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::invalid(format!("the rule {}", error.problem), error.help)),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    version: u32,
    rules: Vec<Rule>,
}

/// The text of a file that [`parse_rules`] reads, and that a team can commit as `.sayso/rules.json`.
pub fn export_rules(rules: &[Rule]) -> Result<String, Error> {
    json::print(&RulesFile { version: RULES_VERSION, rules: rules.to_vec() })
}

/// The checked rules in `text`. Errors call it `path`.
pub fn parse_rules(text: &str, path: &Path) -> Result<RuleSet, Error> {
    let file: RulesFile = json::parse(text, path, RULES_VERSION)?;
    RuleSet::new(&file.rules).map_err(|error| json::broken_rule(text, path, &error))
}
