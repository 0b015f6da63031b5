//! Takes one change to the rule list back, and keeps whatever others have changed since.
//!
//! A rule returns to its old order among its rivals, wherever those now are. Against a rival that
//! came later, the stricter of the two wins. If no place does that, nothing is undone.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use super::rivals::{Lineup, Rivals};
use super::{EditError, Place, in_order};
use crate::{Rule, RuleSet, Verdict};

/// It holds in full only the rules that the change removed or altered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RulesUndo {
    /// Each rule that the change left, with the index that it had before, unless it is new.
    left: Vec<(Fingerprint, Option<usize>)>,
    /// The rules that it removed or altered, by the index that they had. Another pattern makes
    /// another rule, so only a new action or reason counts as altering one.
    old: Vec<(usize, Rule)>,
}

/// Stands for a rule within one run of the app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Fingerprint {
    whole: u64,
    /// Stays the same when the rule gets another action or reason.
    target: u64,
}

fn fingerprints(rules: &[Rule]) -> Vec<Fingerprint> {
    let hash = |rule: &Rule| BuildHasherDefault::<DefaultHasher>::default().hash_one(rule);
    let target = |rule: &Rule| hash(&Rule { action: Verdict::Allow, reason: None, ..rule.clone() });
    rules.iter().map(|rule| Fingerprint { whole: hash(rule), target: target(rule) }).collect()
}

/// A rule on its way back into the list.
struct Slot {
    rule: Rule,
    /// Its index before the change, after it, and now.
    before: Option<usize>,
    after: Option<usize>,
    now: Option<usize>,
    /// Someone has moved it since the change.
    moved_since: bool,
    /// `None` until it is settled.
    place: Option<Place>,
}

impl RulesUndo {
    #[must_use]
    pub fn between(before: &[Rule], after: &[Rule]) -> Self {
        let left = fingerprints(after);
        let origins = origins(&fingerprints(before), &left);
        let unaltered: HashSet<usize> = (origins.iter().zip(after))
            .filter_map(|(origin, rule)| origin.filter(|&origin| before.get(origin) == Some(rule)))
            .collect();
        let old = before.iter().enumerate().filter(|(index, _)| !unaltered.contains(index));
        Self {
            old: old.map(|(index, rule)| (index, rule.clone())).collect(),
            left: left.into_iter().zip(origins).collect(),
        }
    }

    /// `current` without the change.
    pub fn apply(&self, current: &[Rule]) -> Result<Vec<Rule>, EditError> {
        let mut slots = self.slots(current)?;
        let rules: Vec<Rule> = slots.iter().map(|slot| slot.rule.clone()).collect();
        let rivals = Rivals::among(&RuleSet::new(&rules)?);
        let mut old_order: Vec<(usize, usize)> =
            slots.iter().enumerate().filter_map(|(id, slot)| Some((slot.before?, id))).collect();
        old_order.sort_unstable();

        let lineup = |wanted: &dyn Fn(&Slot) -> bool| {
            let slots = slots.iter().enumerate().filter(|(_, slot)| wanted(slot));
            Lineup::new(&rivals, slots.filter_map(|(id, slot)| Some((id, slot.place?))))
        };
        // The old rules that were before the one at hand, and those that were after it.
        let (mut earlier, mut later) = (Lineup::new(&rivals, []), lineup(&|slot| slot.before.is_some()));
        let newcomers = lineup(&|slot| slot.before.is_none());
        // Among the rules that nobody has moved since, the old order is all that counts. So a rule is
        // compared one by one only with those that someone has, which are few.
        let mut steady_earlier = Lineup::new(&rivals, []);
        let mut steady_later = lineup(&|slot| slot.before.is_some() && !slot.moved_since);
        let mut unsteady_rivals: HashMap<usize, Vec<usize>> = HashMap::new();
        for (id, _) in slots.iter().enumerate().filter(|(_, slot)| slot.moved_since) {
            rivals.of(id).into_iter().for_each(|rival| unsteady_rivals.entry(rival).or_default().push(id));
        }
        let mut previous = None;
        for (rank, id) in old_order {
            let Some(slot) = slots.get(id) else { continue };
            let action = slot.rule.action;
            let place = match (slot.place, slot.now) {
                (Some(place), _) => Some(place),
                (None, Some(now)) => {
                    let among =
                        |ids: &[usize]| span_of_moved(slot, ids.iter().filter_map(|&id| slots.get(id)));
                    let needed = if slot.moved_since {
                        among(&rivals.of(id))
                    } else {
                        let (here, any) = (Place::at(now), |_| true);
                        let unsteady = among(unsteady_rivals.get(&id).map_or(&[], Vec::as_slice));
                        let firsts = [steady_later.first(id, any, ..), newcomers.first(id, any, here..)];
                        let lasts = [steady_earlier.last(id, any, ..), newcomers.last(id, any, ..here)];
                        Span {
                            after: lasts.into_iter().flatten().chain(unsteady.after).max(),
                            before: firsts
                                .into_iter()
                                .flatten()
                                .map(|(place, _)| place)
                                .chain(unsteady.before)
                                .min(),
                        }
                    };
                    Span { after: previous, before: None }.within(needed, rank)
                }
                (None, None) => {
                    let wanted = Span {
                        after: previous.max(newcomers.last(id, |other| other < action, ..)),
                        before: newcomers.first(id, |other| other > action, ..).map(|(place, _)| place),
                    };
                    let before = later.first(id, |_| true, ..).map(|(place, _)| place);
                    wanted.within(Span { after: earlier.last(id, |_| true, ..), before }, rank)
                }
            };
            let place = place.ok_or(EditError::Stale)?;
            later.remove(id, place);
            earlier.insert(id, place);
            if !slot.moved_since {
                steady_later.remove(id, place);
                steady_earlier.insert(id, place);
            }
            previous = Some(place);
            if let Some(slot) = slots.get_mut(id) {
                slot.place = previous;
            }
        }
        drop_doubles(&mut slots);
        Ok(in_order(slots.iter().filter_map(|slot| Some((slot.place?, &slot.rule)))))
    }

    /// The rules that the list will have. Those that the change moved or removed have no place yet.
    fn slots(&self, current: &[Rule]) -> Result<Vec<Slot>, EditError> {
        let (left, befores): (Vec<_>, Vec<_>) = self.left.iter().copied().unzip();
        let prints = fingerprints(current);
        let stayed = longest_rising(&befores.iter().copied().flatten().collect::<Vec<_>>());
        let mut old: HashMap<usize, &Rule> = self.old.iter().map(|(index, rule)| (*index, rule)).collect();
        let mut slots = Vec::new();
        let afters = origins(&left, &prints);
        let steady = longest_rising(&afters.iter().copied().flatten().collect::<Vec<_>>());
        for (now, (after, rule)) in afters.into_iter().zip(current).enumerate() {
            let before = after.and_then(|after| *befores.get(after)?);
            let altered = before.and_then(|before| old.remove(&before));
            let added = after.is_some() && before.is_none();
            if (added || altered.is_some()) && after.and_then(|after| left.get(after)) != prints.get(now) {
                return Err(EditError::Stale);
            }
            if !added {
                let place = before.is_none_or(|before| stayed.contains(&before)).then(|| Place::at(now));
                slots.push(Slot {
                    rule: altered.unwrap_or(rule).clone(),
                    before,
                    after,
                    now: Some(now),
                    moved_since: after.is_some_and(|after| !steady.contains(&after)),
                    place,
                });
            }
        }
        // What the change altered, and someone has removed or rewritten since.
        if befores.iter().flatten().any(|before| old.contains_key(before)) {
            return Err(EditError::Stale);
        }
        let removed = self.old.iter().filter(|(before, _)| old.contains_key(before));
        slots.extend(removed.map(|(before, rule)| Slot {
            rule: rule.clone(),
            before: Some(*before),
            after: None,
            now: None,
            moved_since: false,
            place: None,
        }));
        Ok(slots)
    }
}

/// The places between two rules. Without one it is open at that end.
#[derive(Clone, Copy)]
struct Span {
    after: Option<Place>,
    before: Option<Place>,
}

impl Span {
    /// Its first place, or else the nearest one, that is within `needed`. `None` if that has none.
    fn within(self, needed: Self, rank: usize) -> Option<Place> {
        let gap_after = |other: Place| other.gap + usize::from(other.rank > rank);
        let gaps = |span: Self| span.after.map_or(0, gap_after)..span.before.map_or(usize::MAX, gap_after);
        let (wanted, needed) = (gaps(self), gaps(needed));
        let gap = wanted.start.min(wanted.end.saturating_sub(1));
        (!needed.is_empty()).then(|| Place::before(gap.clamp(needed.start, needed.end - 1), rank))
    }
}

fn span_of_moved<'a>(slot: &Slot, rivals: impl Iterator<Item = &'a Slot>) -> Span {
    let (earlier, later): (Vec<&Slot>, Vec<&Slot>) = rivals.partition(|rival| follows(slot, rival));
    Span {
        after: earlier.iter().filter_map(|rival| rival.place).max(),
        before: later.iter().filter_map(|rival| rival.place).min(),
    }
}

/// Whether `slot`, which the change moved, has to come after `rival`.
fn follows(slot: &Slot, rival: &Slot) -> bool {
    let order = |index: fn(&Slot) -> Option<usize>| Some(index(slot)? > index(rival)?);
    let (before, after, now) = (order(|slot| slot.before), order(|slot| slot.after), order(|slot| slot.now));
    // The order that the change did not touch is the business of whoever has set it since.
    (if before == after { now } else { before }) == Some(true)
}

/// Where someone has added a removed rule again, only the later of the two stays: that one decides.
fn drop_doubles(slots: &mut [Slot]) {
    let newcomers: HashMap<&Rule, usize> = slots
        .iter()
        .zip(0..)
        .filter(|(slot, _)| slot.before.is_none())
        .map(|(slot, id)| (&slot.rule, id))
        .collect();
    let restored = slots.iter().enumerate().filter(|(_, slot)| slot.now.is_none());
    let earlier: Vec<usize> = restored
        .filter_map(|(id, slot)| {
            let double = *newcomers.get(&slot.rule)?;
            Some(if slots.get(double)?.place < slot.place { double } else { id })
        })
        .collect();
    for id in earlier {
        if let Some(slot) = slots.get_mut(id) {
            slot.place = None;
        }
    }
}

/// For each rule of `later`, its index in `earlier` if it is there.
fn origins(earlier: &[Fingerprint], later: &[Fingerprint]) -> Vec<Option<usize>> {
    // The ends that the lists share come first, which tells two equal rules apart.
    let head = earlier.iter().zip(later).take_while(|(a, b)| a == b).count();
    let ends = earlier.iter().skip(head).rev().zip(later.iter().skip(head).rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let shared = |index: usize| match later.len() - index {
        _ if index < head => Some(index),
        from_end => (from_end <= tail).then(|| earlier.len() - from_end),
    };
    let mut origins: Vec<Option<usize>> = (0..later.len()).map(shared).collect();
    let keys: [fn(&Fingerprint) -> u64; 2] = [|print| print.whole, |print| print.target];
    for key in keys {
        let taken: HashSet<usize> = origins.iter().copied().flatten().collect();
        let mut free: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (index, print) in earlier.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
            free.entry(key(print)).or_default().push_back(index);
        }
        for (origin, print) in origins.iter_mut().zip(later).filter(|(origin, _)| origin.is_none()) {
            *origin = free.get_mut(&key(print)).and_then(VecDeque::pop_front);
        }
    }
    origins
}

/// The most of `numbers` that are in rising order as they stand. The others are what has moved.
fn longest_rising(numbers: &[usize]) -> HashSet<usize> {
    // The least number that ends a rising run of each length, and the one before each in its run.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = HashMap::new();
    for &number in numbers {
        let length = ends.partition_point(|&end| end < number);
        before.extend(length.checked_sub(1).and_then(|at| Some((number, *ends.get(at)?))));
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    std::iter::successors(ends.last().copied(), |number| before.get(number).copied()).collect()
}
