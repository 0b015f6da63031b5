//! Where imported rules go: whatever the person denied or asked about before is still so.

use std::collections::HashSet;

use super::rivals::Rivals;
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
    let set = RuleSet::new(&[present, &imported].concat())?;
    let slot = |(id, rule)| Slot { rule, place: (id < present.len()).then(|| Place::at(id)), rank: None };
    let slots = set.rules().iter().enumerate().map(slot).collect();
    let mut list = List { slots, rivals: Rivals::among(&set), present: present.len() };

    let equals = last_places(present);
    let mut next = present.len();
    let mut placed = Vec::new();
    for (rank, rule) in imported.iter().enumerate().rev() {
        let (id, equal) = (present.len() + rank, equals.get(rule).copied());
        let rivals = list.rivals.of(id);
        if rule.action == Verdict::Allow && !rivals.iter().any(|rival| (present.len()..id).contains(rival)) {
            if equal.is_none() {
                list.set(id, Some(Place::before(0, rank)), None);
                placed.push(rule.clone());
            }
            continue;
        }
        let (first, last) = list.gaps_for(rule, &rivals);
        if let Some(equal) = equal.filter(|&equal| equal >= first) {
            list.set(equal, Some(Place::at(equal)), Some(rank));
            next = next.min(equal);
            continue;
        }
        let gap = next.clamp(first, last);
        next = next.min(gap);
        list.set(id, Some(Place::before(gap, rank)), Some(rank));
        if let Some(equal) = equal {
            list.set(equal, None, None);
        }
        placed.push(rule.clone());
    }
    placed.reverse();
    let in_list = list.slots.iter().filter_map(|slot| Some((slot.place?, slot.rule)));
    Ok(Merged { list: in_order(in_list), placed, outranked: list.outranked() })
}

/// The person's rules, then the imported ones. A rule's id is its index in `slots`.
struct List<'a> {
    slots: Vec<Slot<'a>>,
    rivals: Rivals,
    /// How many are the person's.
    present: usize,
}

struct Slot<'a> {
    rule: &'a Rule,
    /// `None` while it is not in the list.
    place: Option<Place>,
    /// Its index among the imported, once it stands for one whose order matters.
    rank: Option<usize>,
}

impl List<'_> {
    fn set(&mut self, id: usize, place: Option<Place>, rank: Option<usize>) {
        if let Some(slot) = self.slots.get_mut(id) {
            (slot.place, slot.rank) = (place, rank);
        }
    }

    /// The first gap after the person's weaker rules, and the last one before any stricter rule.
    fn gaps_for(&self, rule: &Rule, rivals: &[usize]) -> (usize, usize) {
        let listed = || {
            rivals.iter().filter_map(|&id| {
                let slot = self.slots.get(id)?;
                Some((slot, slot.place?.gap))
            })
        };
        let stricter = listed().filter(|(slot, _)| slot.rule.action > rule.action);
        let last = stricter.map(|(_, gap)| gap).min().unwrap_or(self.present);
        let weaker = listed().filter(|(slot, _)| slot.rule.action < rule.action && slot.rank.is_none());
        let first = weaker.map(|(_, gap)| gap + 1).filter(|&after| after <= last).max().unwrap_or(0);
        (first, last)
    }

    fn outranked(&self) -> Vec<(Rule, Rule)> {
        let with_winner = |(id, slot): (usize, &Slot)| {
            let rank = slot.rank?;
            let wins = |other: &&Slot| {
                other.place > slot.place
                    && other.rank.map_or(other.rule.action < slot.rule.action, |theirs| theirs < rank)
            };
            let rivals = self.rivals.of(id).into_iter().filter_map(|rival| self.slots.get(rival));
            Some((slot.rule.clone(), rivals.filter(wins).min_by_key(|winner| winner.place)?.rule.clone()))
        };
        self.slots.iter().enumerate().filter_map(with_winner).collect()
    }
}
