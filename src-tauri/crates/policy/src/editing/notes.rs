//! What a person may not expect of an edit, in the words that the window and the CLI both show.

use std::collections::HashSet;

use serde::Serialize;
use ts_rs::TS;

use super::rivals::{Rivals, kind_of_parts, tools_named};
use super::{Edited, Merged, RuleEdit};
use crate::ruleset::{Pattern, covers_in_one_project};
use crate::secret::Scrubber;
use crate::{Rule, RuleError, RuleKind, RuleSet, Verdict, input, visible};

/// Of one kind. Nobody reads more.
const MAX_NOTES: usize = 5;
/// Only an import of thousands has more, and where its rules go does not depend on the notes.
const MAX_PAIRS: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Note {
    pub kind: NoteKind,
    /// A sentence with no hidden character.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// An earlier rule with another action would no longer decide.
    Overrides,
    /// A later rule with another action matches all that a new one does.
    NoEffect,
    /// Another rule wins over an imported one for some calls.
    Yields,
    /// There may be more overlaps than the other notes name.
    Uncompared,
    /// A Deny or Ask rule goes.
    Removes,
    /// A rule that was imported, or whose pattern was left alone, can never match.
    Flawed,
    /// A rule spells out a password or a token.
    Secret,
    /// The list stays as it is.
    Unchanged,
    /// The call that the rules were made for does not pass with them.
    StillStopped,
}

fn notes(kind: NoteKind, texts: impl Iterator<Item = String>) -> Vec<Note> {
    let mut texts: Vec<String> = texts.take(MAX_NOTES + 1).collect();
    if let Some(more) = texts.get_mut(MAX_NOTES) {
        "There are more like these".clone_into(more);
    }
    texts.into_iter().map(|text| Note { kind, text }).collect()
}

/// As it stands inside a sentence: ``Deny `git push` ``.
fn brief(rule: &Rule) -> String {
    let action = match rule.action {
        Verdict::Allow => "Allow",
        Verdict::Ask => "Ask",
        Verdict::Deny => "Deny",
    };
    format!("{action} `{}`", visible(&rule.pattern))
}

/// How the rules that `edit` has placed stand to the others.
pub(super) fn of(edit: &RuleEdit, present: &[Rule], edited: &Edited) -> Result<Vec<Note>, RuleError> {
    let set = RuleSet::new(&edited.rules)?;
    let rivals = Rivals::among(&set);
    let placed: HashSet<usize> = edited.placed.iter().copied().collect();
    let is_import = matches!(edit, RuleEdit::Import { .. });
    let own_rules = edited.placed.iter().filter(|_| placed.len() < edited.rules.len());
    let all_pairs = own_rules.flat_map(|&own| rivals.of(own).into_iter().map(move |other| (own, other)));
    let compared: Vec<(usize, usize)> = all_pairs.take(MAX_PAIRS).collect();
    let pairs = || {
        compared.iter().filter(|(_, other)| !placed.contains(other)).filter_map(|&(own, other)| {
            Some(Pair {
                rule: set.get(own)?,
                other: set.get(other)?,
                number: other + 1,
                is_later: other > own,
            })
        })
    };
    let uncompared = (compared.len() == MAX_PAIRS)
        .then(|| format!("Only the first {MAX_PAIRS} pairs of rules were compared, which is the limit"));
    let name = |rule: &Rule| if placed.len() == 1 { "It".to_owned() } else { brief(rule) };

    let overrides = pairs().filter(|pair| !pair.is_later && spans(pair.rule, pair.other)).map(|pair| {
        let (rule, other) = (pair.rule.0, pair.other.0);
        let scope =
            if rule.project == other.project || rule.project.is_none() { "" } else { " in its project" };
        format!("{} overrides rule {}{scope}: {other}", name(rule), pair.number)
    });
    let is_idle = |pair: &Pair| {
        let everywhere = pair.other.0.project.is_none() || pair.rule.0.project.is_some();
        pair.is_later && everywhere && pair.rule.0.kind == pair.other.0.kind && spans(pair.other, pair.rule)
    };
    let idle = pairs().filter(is_idle).map(|pair| {
        let (name, number, other) = (name(pair.rule.0), pair.number, pair.other.0);
        if is_import {
            // An import renumbers the rules, and its notes are read before it as well as after.
            return format!("{name} has no effect, as your {} matches all that it does", brief(other));
        }
        format!("{name} has no effect, as rule {number} comes later and matches all that it does: {other}")
    });
    let yields = pairs()
        .take_while(|_| is_import)
        .filter(|pair| pair.is_later && pair.other.0.action > pair.rule.0.action)
        .filter(|pair| spans(pair.rule, pair.other) && !is_idle(pair))
        .map(|pair| {
            format!("Your {} still wins over the imported {}", brief(pair.other.0), brief(pair.rule.0))
        });
    let stored = edited.placed.iter().filter_map(|&index| edited.rules.get(index));
    let secret = stored.clone().filter(|rule| Scrubber::for_rule(rule, &[]).finds_any_in_rule(rule)).take(1);
    let secret = secret.map(|_| {
        "The settings file is plain text: write `*` in the secret's place, or keep it in an env var"
            .to_owned()
    });
    let flawed = stored.filter_map(input::rule_flaw).map(|flaw| format!("{flaw}: {}", flaw.help));

    let adds = matches!(edit, RuleEdit::Add { .. } | RuleEdit::AddFirst { .. } | RuleEdit::ForCall { .. });
    let repeated = edited.placed.iter().filter(|_| adds && edited.rules == present);
    let repeated = repeated.filter_map(|&index| {
        Some(format!("{} is there already, as rule {}", name(edited.rules.get(index)?), index + 1))
    });
    Ok([
        notes(NoteKind::Unchanged, repeated),
        notes(NoteKind::Overrides, overrides),
        notes(NoteKind::NoEffect, idle),
        notes(NoteKind::Yields, yields),
        notes(NoteKind::Uncompared, uncompared.into_iter()),
        notes(NoteKind::Flawed, flawed),
        notes(NoteKind::Secret, secret),
    ]
    .concat())
}

/// A rule that the edit has placed, and a rival that it has not.
struct Pair<'a> {
    rule: (&'a Rule, &'a Pattern),
    other: (&'a Rule, &'a Pattern),
    /// The rival's.
    number: usize,
    /// The rival comes later, and so wins.
    is_later: bool,
}

/// Whether `wide` matches all that `narrow` does, where both hold. A rule for a whole tool does so
/// for each command, host or file of that tool's.
fn spans(wide: (&Rule, &Pattern), narrow: (&Rule, &Pattern)) -> bool {
    let (own, other) = (wide.0, narrow.0);
    let share_a_project = own.project.is_none() || other.project.is_none() || own.project == other.project;
    let by_tool = || {
        own.kind == RuleKind::Tool
            && own.args.is_empty()
            && tools_named(&own.pattern).any(|tool| kind_of_parts(tool) == Some(other.kind))
    };
    share_a_project && (covers_in_one_project(wide, narrow) || by_tool())
}

pub(super) fn outranked(merged: &Merged) -> Vec<Note> {
    let sentence = |(rule, winner): &(Rule, Rule)| {
        format!("Where both match, {} wins over the imported {}", brief(winner), brief(rule))
    };
    notes(NoteKind::Yields, merged.outranked.iter().map(sentence))
}

pub(super) fn removed(present: &[Rule], replacement: &[Rule]) -> Vec<Note> {
    let kept: HashSet<&Rule> = replacement.iter().collect();
    let lost = present.iter().filter(|rule| rule.action != Verdict::Allow && !kept.contains(rule));
    notes(NoteKind::Removes, lost.map(|rule| format!("It removes your {}", brief(rule))))
}

pub(super) fn still(verdict: Verdict) -> Vec<Note> {
    let text = match verdict {
        Verdict::Allow => None,
        Verdict::Ask => Some("Some part of the call would still ask"),
        Verdict::Deny => Some("Some part of the call would still be refused"),
    };
    notes(NoteKind::StillStopped, text.map(str::to_owned).into_iter())
}
