//! Where the rules of an "Always allow" go in the list, so that the call passes and no Deny or
//! other Ask loses ground.

use crate::ruleset::{Pattern, covers, may_meet};
use crate::{
    Cause, Decision, Facts, Policy, Request, Rule, RuleError, RuleSet, RuleSource, Settings, Verdict, decide,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RememberError {
    #[error("the new rule {}", .0.problem)]
    Pattern(RuleError),
    #[error("the pattern does not cover this call")]
    DoesNotCover,
    #[error("the pattern would also override rule {number}, `{pattern}`")]
    Overrides { number: usize, pattern: String },
}

/// The rule list after "Always allow" has saved `rules` for `request`. Each goes first in the
/// list, or right after the Ask rule that it answers.
pub fn remember(
    policy: &Policy,
    rules: &[Rule],
    request: &Request,
    facts: &Facts,
) -> Result<Vec<Rule>, RememberError> {
    let new = RuleSet::new(rules).map_err(RememberError::Pattern)?;
    let request = Request { unattended: false, ..request.clone() };
    let old = policy.rules();
    let list = |places: &[usize]| {
        let at = |place: usize| {
            rules.iter().zip(places).filter(move |(_, own)| **own == place).map(|(rule, _)| rule)
        };
        let kept = |place: usize| {
            old.rules()
                .get(place)
                .filter(|rule| !at(0).any(|new| new == *rule) || places.iter().any(|own| *own > 0))
        };
        (0..=old.rules().len()).flat_map(|place| at(place).chain(kept(place))).cloned().collect::<Vec<_>>()
    };
    let try_out = |places: &[usize]| {
        let trial = Policy::new(Settings { rules: list(places), ..policy.settings().clone() })
            .map_err(RememberError::Pattern)?;
        Ok(decide(&trial, &request, facts))
    };
    let mut places = vec![0; rules.len()];
    let mut decision = try_out(&places)?;
    for held in holding_rules(&decide(policy, &request, facts)) {
        for index in 0..rules.len() {
            let mut moved = places.clone();
            moved.get_mut(index).into_iter().for_each(|place| *place = held + 1);
            let after = try_out(&moved)?;
            if asking(&after) < asking(&decision) {
                check_ground(old, held, new.get(index))?;
                (places, decision) = (moved, after);
            }
        }
    }
    if decision.verdict == Verdict::Allow { Ok(list(&places)) } else { Err(RememberError::DoesNotCover) }
}

fn asking(decision: &Decision) -> usize {
    decision.parts.iter().filter(|part| part.verdict != Verdict::Allow).count()
}

/// The person's Ask rules that hold the call, first to last.
fn holding_rules(decision: &Decision) -> std::collections::BTreeSet<usize> {
    let holds = |part: &crate::Part| match part.cause {
        Cause::Rule { source: RuleSource::Settings, index, .. } if part.verdict == Verdict::Ask => {
            Some(index)
        }
        _ => None,
    };
    decision.parts.iter().filter_map(holds).collect()
}

/// A rule placed after `held` wins over all before it. That takes nothing from them if `held`
/// already did, or if they cannot match the same call.
fn check_ground(old: &RuleSet, held: usize, new: Option<(&Rule, &Pattern)>) -> Result<(), RememberError> {
    let (Some(asked), Some((rule, pattern))) = (old.get(held), new) else { return Ok(()) };
    if rule.exact || covers(asked, (rule, pattern)) {
        return Ok(());
    }
    let mut earlier = (0..held).filter_map(|index| Some((index, old.get(index)?)));
    match earlier
        .find(|(_, earlier)| earlier.0.action != Verdict::Allow && may_meet(*earlier, (rule, pattern)))
    {
        Some((index, (earlier, _))) => {
            Err(RememberError::Overrides { number: index + 1, pattern: earlier.pattern.clone() })
        }
        None => Ok(()),
    }
}
