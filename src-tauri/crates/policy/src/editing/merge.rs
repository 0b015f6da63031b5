//! Where imported rules go: whatever the person denied or asked about before is still so.

use std::collections::HashSet;

use super::rivals::{Lineup, Rivals};
use super::{Place, in_order, last_places};
use crate::{Rule, RuleError, RuleSet, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    pub list: Vec<Rule>,
    /// The imported rules that are new, or had to move to take effect.
    pub placed: Vec<Rule>,
    /// Imported rules, each with a rule that now wins over it against what its source meant.
    pub outranked: Vec<(Rule, Rule)>,
}

/// An Allow goes before the person's rules, unless it is an exception to an imported rule. No rule
/// goes after a stricter one of the person's that could match the same call. Short of that, each
/// goes after the person's weaker rules, and keeps its order among the imported.
pub fn merge(present: &[Rule], imported: &[Rule]) -> Result<Merged, RuleError> {
    let mut seen = HashSet::new();
    let mut imported: Vec<Rule> = imported.iter().rev().filter(|rule| seen.insert(*rule)).cloned().collect();
    imported.reverse();
    // A rule is known by its index in here.
    let set = RuleSet::new(&[present, &imported].concat())?;
    let (all, rivals) = (set.rules(), Rivals::among(&set));
    let at_index = |index| (index, Place::at(index));
    let source = Lineup::new(&rivals, (present.len()..all.len()).map(at_index));
    let mut listed = Lineup::new(&rivals, (0..present.len()).map(at_index));
    // The person's rules, but for those that the import has too and keeps in its own order.
    let mut theirs = Lineup::new(&rivals, (0..present.len()).map(at_index));
    let mut places: Vec<(Place, &Rule)> = Vec::new();
    let mut in_step = Vec::new();

    let equals = last_places(present);
    let mut next = present.len();
    for (rank, rule) in imported.iter().enumerate().rev() {
        let (index, equal) = (present.len() + rank, equals.get(rule).copied());
        if rule.action == Verdict::Allow && source.first(index, |_| true, ..Place::at(index)).is_none() {
            places.extend(equal.is_none().then_some((Place::before(0, rank), rule)));
            continue;
        }
        let stricter = listed.first(index, |action| action > rule.action, ..);
        let last = stricter.map_or(present.len(), |(place, _)| place.gap);
        let weaker = theirs.last(index, |action| action < rule.action, ..Place::at(last));
        let first = weaker.map_or(0, |place| place.gap + 1);
        if let Some(equal) = equal {
            theirs.remove(equal, Place::at(equal));
            listed.remove(equal, Place::at(equal));
        }
        let place = match equal.filter(|&equal| equal >= first) {
            Some(equal) => Place::at(equal),
            None => Place::before(next.clamp(first, last), rank),
        };
        places.extend((equal.map(Place::at) != Some(place)).then_some((place, rule)));
        listed.insert(index, place);
        in_step.push((index, place, rule));
        next = next.min(place.gap);
    }

    let mut earlier = Lineup::new(&rivals, []);
    let mut outranked = Vec::new();
    for (index, place, rule) in in_step.into_iter().rev() {
        let out_of_order = earlier.first(index, |_| true, place..);
        let winner =
            theirs.first(index, |action| action < rule.action, place..).into_iter().chain(out_of_order).min();
        outranked.extend(winner.and_then(|(_, winner)| Some((rule.clone(), all.get(winner)?.clone()))));
        earlier.insert(index, place);
    }
    let placed: Vec<Rule> = places.iter().rev().map(|(_, rule)| (*rule).clone()).collect();
    let moved: HashSet<&Rule> = placed.iter().collect();
    let stayed = present.iter().enumerate().filter(|(_, rule)| !moved.contains(rule));
    let list = in_order(stayed.map(|(index, rule)| (Place::at(index), rule)).chain(places));
    Ok(Merged { list, placed, outranked })
}
