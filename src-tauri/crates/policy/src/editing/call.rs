//! Where the rules that were written for one call go: no later than it takes for the call to pass.

use std::collections::BTreeSet;

use super::rivals::Rivals;
use super::{Edited, notes, with_added};
use crate::ruleset::covers;
use crate::{
    AgentMode, Cause, Decision, Facts, Mode, Part, Policy, Request, Rule, RuleError, RuleSet, RuleSource,
    SandboxUse, Settings, Verdict, decide,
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
    let request = Request { unattended: false, ..request.clone() };
    match place(policy, rules, &request, facts, Verdict::Ask)? {
        (list, Verdict::Allow) => Ok(list),
        (_, Verdict::Ask | Verdict::Deny) => Err(RememberError::DoesNotCover),
    }
}

/// As [`remember`], for a call that another machine has judged. `stoppers` has, for each rule, the Ask rule that
/// it is said to answer. That machine is not believed: no place takes ground from a Deny.
pub fn remember_after(
    present: &[Rule],
    rules: &[Rule],
    stoppers: &[Option<usize>],
) -> Result<Vec<Rule>, RememberError> {
    RuleSet::new(rules).map_err(RememberError::Pattern)?;
    let mut placed = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let asks = |at: &usize| present.get(*at).is_some_and(|stopper| stopper.action == Verdict::Ask);
        let stopper = stoppers.get(index).copied().flatten().filter(asks);
        if let Some(stopper) = stopper {
            check_rivals(present, stopper, rule, if rule.exact { Verdict::Deny } else { Verdict::Ask })?;
        }
        placed.push((stopper.map_or(0, |stopper| stopper + 1), rule));
    }
    Ok(with_added(present, &placed))
}

/// As [`remember`], but an Allow may also pass the Deny rule that stops the call, and need not
/// cover all of it.
pub(super) fn for_call(
    settings: &Settings,
    rules: &[Rule],
    request: &Request,
    facts: &Facts,
) -> Result<Edited, RememberError> {
    let request = as_if_asked(request);
    let (allows, others): (Vec<Rule>, Vec<Rule>) =
        rules.iter().cloned().partition(|rule| rule.action == Verdict::Allow);
    let policy = Policy::new(confirming(settings)).map_err(RememberError::Pattern)?;
    let (list, verdict) = place(&policy, &allows, &request, facts, Verdict::Deny)?;
    let last: Vec<_> = others.iter().map(|rule| (list.len(), rule)).collect();
    let notes = if others.is_empty() { notes::still(verdict) } else { Vec::new() };
    Ok(Edited { notes, ..Edited::holding(with_added(&list, &last), rules) })
}

/// The settings without the switches that would settle a call whatever its rules are.
pub(super) fn confirming(settings: &Settings) -> Settings {
    let mut settings = Settings {
        mode: Mode::Build,
        confirm_commands: true,
        only_listed_programs: false,
        ..settings.clone()
    };
    settings.sandbox.enabled = false;
    settings
}

/// A past call without what held only for the agent's session of that time.
pub(super) fn as_if_asked(request: &Request) -> Request {
    Request {
        unattended: false,
        agent_mode: AgentMode::Normal,
        agent_rules: Vec::new(),
        agent_match: None,
        sandbox: SandboxUse::Inside,
        ..request.clone()
    }
}

/// The list with `rules` in it, and the call's verdict under it. They may pass a rule that stops the
/// call if its action is no stricter than `passable`.
fn place(
    policy: &Policy,
    rules: &[Rule],
    request: &Request,
    facts: &Facts,
    passable: Verdict,
) -> Result<(Vec<Rule>, Verdict), RememberError> {
    RuleSet::new(rules).map_err(RememberError::Pattern)?;
    let present = policy.rules().rules();
    let list = |gaps: &[usize]| with_added(present, &gaps.iter().copied().zip(rules).collect::<Vec<_>>());
    let try_out = |gaps: &[usize]| {
        let trial = policy.with_rules(list(gaps)).map_err(RememberError::Pattern)?;
        Ok(decide(&trial, request, facts))
    };
    let mut gaps = vec![0; rules.len()];
    let mut decision = try_out(&gaps)?;
    for stopper in stopping_rules(&decide(policy, request, facts), passable) {
        for (index, rule) in rules.iter().enumerate() {
            let mut moved = gaps.clone();
            moved.splice(index..=index, [stopper + 1]);
            let after = try_out(&moved)?;
            if stopped_parts(&after) < stopped_parts(&decision) {
                check_passed(present, stopper, rule)?;
                (gaps, decision) = (moved, after);
            }
        }
    }
    Ok((list(&gaps), decision.verdict))
}

fn stopped_parts(decision: &Decision) -> usize {
    decision.parts.iter().filter(|part| part.verdict != Verdict::Allow).count()
}

/// The person's rules that stop the call, first to last.
fn stopping_rules(decision: &Decision, passable: Verdict) -> BTreeSet<usize> {
    let stopper = |part: &Part| match part.cause {
        Cause::Rule { source: RuleSource::Settings, index, .. }
            if part.verdict != Verdict::Allow && part.verdict <= passable =>
        {
            Some(index)
        }
        _ => None,
    };
    decision.parts.iter().filter_map(stopper).collect()
}

/// A rule placed after `stopper` wins over all before it. That takes nothing from them if `stopper`
/// already did, or if they cannot match the same call.
fn check_passed(present: &[Rule], stopper: usize, rule: &Rule) -> Result<(), RememberError> {
    if rule.exact { Ok(()) } else { check_rivals(present, stopper, rule, Verdict::Allow) }
}

/// Only the rules that are at least as strict as `least` count.
fn check_rivals(present: &[Rule], stopper: usize, rule: &Rule, least: Verdict) -> Result<(), RememberError> {
    let passed: Vec<Rule> = present.iter().take(stopper + 1).chain([rule]).cloned().collect();
    let set = RuleSet::new(&passed).map_err(RememberError::Pattern)?;
    if set.get(stopper).zip(set.get(stopper + 1)).is_some_and(|(stopper, new)| covers(stopper, new)) {
        return Ok(());
    }
    let counts = |&rival: &usize| rival < stopper && present.get(rival).is_some_and(|it| it.action >= least);
    let first = Rivals::among(&set).of(stopper + 1).into_iter().find(counts);
    match first.and_then(|index| Some((index, present.get(index)?))) {
        Some((index, rival)) => {
            Err(RememberError::Overrides { number: index + 1, pattern: rival.pattern.clone() })
        }
        None => Ok(()),
    }
}
