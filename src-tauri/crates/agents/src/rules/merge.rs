//! Where imported rules go in the person's list, in which the last match wins.

use std::collections::HashMap;

use sayso_policy::{Rule, RuleSet, Verdict};

pub(super) struct Merged<'a> {
    pub(super) list: Vec<Rule>,
    /// The imported rules that are new, or had to move to take effect.
    pub(super) placed: Vec<Rule>,
    /// Imported rules, each with a rule that now wins over it against what its source meant.
    pub(super) outranked: Vec<(&'a Rule, &'a Rule)>,
}

pub(super) fn key(item: &impl serde::Serialize) -> String {
    serde_json::to_string(item).unwrap_or_default()
}

/// No rule goes after a stricter one that could match the same call. Short of that, each goes after
/// the person's weaker rules, and keeps its order among the imported.
pub(super) fn merge<'a>(present: &'a [Rule], imported: &'a [Rule]) -> Merged<'a> {
    // Rules are known by their index in `all`.
    let all: Vec<&Rule> = present.iter().chain(imported).collect();
    let set = RuleSet::new(&[present, imported].concat()).ok();
    let action = |id: usize| all.get(id).map(|rule| rule.action);
    let meet = |a: usize, b: usize| set.as_ref().is_none_or(|set| set.may_meet(a, b));
    let beats = |strict: usize, weak: usize| action(strict) > action(weak) && meet(strict, weak);
    let equals: HashMap<String, usize> = present.iter().map(key).zip(0..).collect();
    let opening = imported.iter().take_while(|rule| rule.action == Verdict::Allow).count();

    let mut order: Vec<usize> = (0..present.len()).collect();
    // For each imported rule that has its place: its index among the imported.
    let mut ranks: HashMap<usize, usize> = HashMap::new();
    let mut placed = Vec::new();
    let mut next = order.len();
    for (rank, rule) in imported.iter().enumerate().skip(opening).rev() {
        let (id, equal) = (present.len() + rank, equals.get(&key(rule)).copied());
        let limit = order.iter().position(|&other| beats(other, id)).unwrap_or(order.len());
        let is_weaker = |other: &usize| !ranks.contains_key(other) && beats(id, *other);
        let needed = order.iter().take(limit).rposition(is_weaker).map_or(0, |at| at + 1);
        let old = order.iter().position(|&other| Some(other) == equal);
        if let Some((at, equal)) = old.filter(|&at| at >= needed).zip(equal) {
            ranks.insert(equal, rank);
            next = next.min(at);
            continue;
        }
        let at = next.clamp(needed, limit);
        order.insert(at, id);
        next = next.min(at);
        if let Some(old) = old {
            order.remove(old);
            next -= usize::from(old < next);
        }
        ranks.insert(id, rank);
        placed.push(rule.clone());
    }

    let outranked = order.iter().enumerate().filter_map(|(at, &id)| {
        let rank = ranks.get(&id)?;
        let wins = |other: &&usize| match ranks.get(other) {
            Some(theirs) => theirs < rank && action(id) != action(**other) && meet(id, **other),
            None => beats(id, **other),
        };
        let winner = order.iter().skip(at + 1).find(wins)?;
        Some((*all.get(id)?, *all.get(*winner)?))
    });
    let outranked = outranked.collect();
    let allows: Vec<&Rule> =
        imported.iter().take(opening).filter(|rule| !equals.contains_key(&key(rule))).collect();
    let rest = order.iter().filter_map(|&id| all.get(id));
    Merged {
        list: allows.iter().chain(rest).map(|&rule| rule.clone()).collect(),
        placed: allows.into_iter().cloned().chain(placed.into_iter().rev()).collect(),
        outranked,
    }
}
