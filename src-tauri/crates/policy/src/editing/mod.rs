//! Where an edit puts a rule, for the window, the popup, the CLI and imports alike.
//!
//! The last rule that matches wins, so a rule's place is part of its meaning. An edit names rules by
//! their content, changes the verdict only of calls that those rules match, and keeps all the other
//! rules in their order.

mod call;
mod merge;
mod notes;
mod rivals;
mod seed;
mod undo;

use std::collections::{HashMap, HashSet};

pub use call::{RememberError, remember, remember_after};
pub use merge::{Merged, merge};
pub use notes::{Note, NoteKind};
pub use seed::rules_for_call;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;
pub use undo::RulesUndo;

use crate::{Facts, InputError, Policy, Request, Rule, RuleError, Settings, input};

/// An `index` counts from 0, and is where the caller saw the rule. The edit finds that rule in a list
/// that has changed meanwhile, and never touches another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum RuleEdit {
    /// Without `at` it goes last, where it wins. An equal rule is not doubled: it moves there if
    /// that is later, and otherwise stays.
    Add {
        rule: Rule,
        #[serde(default)]
        #[ts(optional)]
        at: Option<usize>,
    },
    /// It goes first, where it overrides no rule. An equal rule stays where it is.
    AddFirst {
        rule: Rule,
    },
    /// "Always allow" for `request`, as [`remember`] places it.
    Remember {
        rules: Vec<Rule>,
        request: Box<Request>,
    },
    /// Rules written for a past call. An Allow goes first, or right after the rule that stops the
    /// call. Any other goes last.
    ForCall {
        rules: Vec<Rule>,
        request: Box<Request>,
    },
    Change {
        index: usize,
        old: Rule,
        new: Rule,
    },
    /// The rule goes just past the rule `past`, which the caller saw at the index `to`.
    Move {
        index: usize,
        rule: Rule,
        to: usize,
        past: Rule,
    },
    Delete {
        index: usize,
        rule: Rule,
    },
    /// Adds `rules` as [`merge`] places them, or with `replace` makes them the whole list.
    Import {
        rules: Vec<Rule>,
        replace: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Remember(#[from] RememberError),
    /// The rules that the edit is about are no longer as the caller saw them.
    #[error("the rule list changed in the meantime")]
    Stale,
}

impl From<RuleError> for EditError {
    fn from(error: RuleError) -> Self {
        Self::Input(InputError { problem: error.to_string(), help: error.help.to_owned() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edited {
    /// The whole list.
    pub rules: Vec<Rule>,
    /// The index in `rules` of each rule that the edit adds, changes or moves.
    pub placed: Vec<usize>,
    /// What the person may not expect of it.
    pub notes: Vec<Note>,
}

impl RuleEdit {
    /// The call whose facts [`Self::apply`] needs, if it needs any.
    #[must_use]
    pub fn request(&self) -> Option<&Request> {
        match self {
            Self::Remember { request, .. } | Self::ForCall { request, .. } => Some(request),
            Self::Add { .. }
            | Self::AddFirst { .. }
            | Self::Change { .. }
            | Self::Move { .. }
            | Self::Delete { .. }
            | Self::Import { .. } => None,
        }
    }

    /// What the edit makes of the rules in `settings`.
    pub fn apply(&self, settings: &Settings, facts: &Facts) -> Result<Edited, EditError> {
        let present = settings.rules.as_slice();
        let mut edited = match self {
            Self::Add { rule, at } => add(present, input::rule(rule)?, at.unwrap_or(present.len())),
            Self::AddFirst { rule } => add(present, input::rule(rule)?, 0),
            Self::Remember { rules, request } => {
                Edited::holding(remember(&Policy::new(settings.clone())?, rules, request, facts)?, rules)
            }
            Self::ForCall { rules, request } => {
                let rules = rules.iter().map(input::rule).collect::<Result<Vec<_>, _>>()?;
                call::for_call(settings, &rules, request, facts)?
            }
            Self::Change { index, old, new } => change(present, locate(present, *index, old)?, old, new)?,
            Self::Move { index, rule, to, past } => {
                let (from, target) = (locate(present, *index, rule)?, locate(present, *to, past)?);
                // Otherwise it would pass a rule that the caller has not seen between the two.
                if from + to != target + index {
                    return Err(EditError::Stale);
                }
                let mut rules = present.to_vec();
                let rule = rules.remove(from);
                rules.insert(target, rule);
                Edited { rules, placed: vec![target], notes: Vec::new() }
            }
            Self::Delete { index, rule } => {
                let mut rules = present.to_vec();
                rules.remove(locate(present, *index, rule)?);
                Edited { rules, placed: Vec::new(), notes: Vec::new() }
            }
            Self::Import { rules, replace: true } => {
                Edited { notes: notes::removed(present, rules), ..Edited::holding(rules.clone(), rules) }
            }
            Self::Import { rules, replace: false } => {
                let merged = merge(present, rules)?;
                Edited { notes: notes::outranked(&merged), ..Edited::holding(merged.list, &merged.placed) }
            }
        };
        edited.notes.extend(notes::of(self, present, &edited)?);
        Ok(edited)
    }
}

impl Edited {
    fn holding(rules: Vec<Rule>, placed: &[Rule]) -> Self {
        let places = last_places(&rules);
        let placed = placed.iter().filter_map(|rule| places.get(rule).copied()).collect();
        Self { placed, notes: Vec::new(), rules }
    }
}

/// Of two equal rules, the later one decides.
fn last_places(rules: &[Rule]) -> HashMap<&Rule, usize> {
    rules.iter().zip(0..).collect()
}

/// `at` is the index that the rule is to have.
fn add(present: &[Rule], rule: Rule, at: usize) -> Edited {
    let leaves_before = present.iter().take(at).filter(|listed| **listed == rule).count();
    let rules = with_added(present, &[(at.saturating_add(leaves_before), &rule)]);
    Edited::holding(rules, &[rule])
}

/// `present` with each rule before the one at its index. A rule that is there already is never
/// moved to an earlier place, where it would be weaker than it was.
fn with_added(present: &[Rule], added: &[(usize, &Rule)]) -> Vec<Rule> {
    let places = last_places(present);
    let mut new = HashSet::new();
    let mut placed = Vec::new();
    for &(gap, rule) in added {
        let gap = gap.min(present.len());
        if places.get(rule).is_none_or(|&place| place < gap) && new.insert(rule) {
            placed.push((Place::before(gap, placed.len()), rule));
        }
    }
    let kept = present.iter().enumerate().filter(|(_, rule)| !new.contains(rule));
    in_order(kept.map(|(index, rule)| (Place::at(index), rule)).chain(placed))
}

/// A place in a list that is being added to. It orders as the new list will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// The index, in the old list, of this rule or of the one that it goes before.
    gap: usize,
    /// Orders the rules that go into one gap.
    rank: usize,
}

impl Place {
    fn at(index: usize) -> Self {
        Self { gap: index, rank: usize::MAX }
    }

    fn before(gap: usize, rank: usize) -> Self {
        Self { gap, rank }
    }
}

fn in_order<'a>(placed: impl Iterator<Item = (Place, &'a Rule)>) -> Vec<Rule> {
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, rule)| rule.clone()).collect()
}

fn change(present: &[Rule], index: usize, seen: &Rule, new: &Rule) -> Result<Edited, EditError> {
    let mut rules = present.to_vec();
    let rule = rules.get_mut(index).ok_or(EditError::Stale)?;
    let mut new = input::changed_rule(seen, new)?;
    // An argument that was left alone keeps the digits that a window may have rounded off.
    for (field, value) in new.args.iter_mut().filter(|(field, value)| seen.args.get(*field) == Some(value)) {
        *value = rule.args.get(field).unwrap_or(value).clone();
    }
    *rule = new;
    Ok(Edited { rules, placed: vec![index], notes: Vec::new() })
}

/// Where the rule that the caller saw at `index` is now.
fn locate(list: &[Rule], index: usize, seen: &Rule) -> Result<usize, EditError> {
    if list.get(index).is_some_and(|rule| looks_like(rule, seen)) {
        return Ok(index);
    }
    let mut places = list.iter().enumerate().filter(|(_, rule)| looks_like(rule, seen));
    match (places.next(), places.next()) {
        (Some((place, _)), None) => Ok(place),
        // Of two equal rules, nothing tells which was meant.
        (Some(_), Some(_)) | (None, _) => Err(EditError::Stale),
    }
}

/// A window's JavaScript holds every number as a float, so it rounds a long id in `args`.
fn looks_like(rule: &Rule, seen: &Rule) -> bool {
    fn rounded(value: &Value) -> Value {
        match value {
            Value::Number(number) => number.as_f64().into(),
            Value::Array(items) => items.iter().map(rounded).collect(),
            Value::Object(fields) => fields.iter().map(|(name, value)| (name, rounded(value))).collect(),
            Value::Null | Value::Bool(_) | Value::String(_) => value.clone(),
        }
    }
    let as_floats = |rule: &Rule| Rule {
        args: rule.args.iter().map(|(field, value)| (field.clone(), rounded(value))).collect(),
        ..rule.clone()
    };
    rule.pattern == seen.pattern && as_floats(rule) == as_floats(seen)
}
