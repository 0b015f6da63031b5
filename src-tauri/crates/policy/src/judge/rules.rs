//! Finds the rule that decides a part, among the person's, the team's and the agent's own.

use std::path::Path;

use super::{Judge, Ruling};
use crate::act::Place;
use crate::pattern::{Fit, Outline, names_tool, takes_args};
use crate::ruleset::Pattern;
use crate::{Cause, Rule, RuleKind, RuleSet, RuleSource, Verdict};

/// What a part is to the rules.
pub(super) struct Subject<'s> {
    pub kinds: &'s [RuleKind],
    /// Empty unless it is a command.
    pub command: Outline<'s>,
    pub fit: &'s dyn Fn(&Rule, &Pattern) -> Fit,
    /// Whether a matching Allow names the part's guard. True when it has none.
    pub lifts: &'s dyn Fn(&Rule, &Pattern) -> bool,
}

fn ruling(source: RuleSource, index: usize, rule: &Rule, fit: Fit) -> Ruling {
    let name = match source {
        RuleSource::Settings => format!("rule {}, `{}`", index + 1, rule.pattern),
        RuleSource::Team => format!("the project's rule {}, `{}`", index + 1, rule.pattern),
        RuleSource::Agent => format!("the agent's own rule `{}`", rule.pattern),
    };
    if fit == Fit::Maybe {
        return Ruling::new(Verdict::Ask, Cause::Doubt, format!("It may fall under {name}"));
    }
    let verb = match rule.action {
        Verdict::Allow => "Allowed",
        Verdict::Ask => "Held for approval",
        Verdict::Deny => "Denied",
    };
    let reason = match rule.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty()) {
        Some(reason) => format!("{verb} by {name}: {reason}"),
        None => format!("{verb} by {name}"),
    };
    Ruling::new(rule.action, Cause::Rule { source, index, rule: rule.clone() }, reason)
}

impl Judge<'_> {
    fn team(&self) -> Option<(&RuleSet, bool)> {
        self.facts.team.and_then(|team| Some((team.rules.as_ref().ok()?, team.reviewed)))
    }

    pub(super) fn rule_sets(&self) -> impl Iterator<Item = &RuleSet> {
        [self.rules, self.agent_rules].into_iter().chain(self.team().map(|(rules, _)| rules))
    }

    pub(super) fn holds_here(&self, rule: &Rule) -> bool {
        let is_here = |project: &Path| {
            let roots = self.facts.roots;
            roots.iter().any(|root| root == project)
                || matches!(self.paths.typed(&project.to_string_lossy(), None, true), Place::At { real, .. }
                    if roots.contains(&real) || (roots.is_empty() && real == self.request.cwd))
        };
        rule.project.as_deref().is_none_or(is_here)
    }

    /// Whether any Deny or Ask rule of this kind holds here.
    pub(super) fn restricts(&self, kind: RuleKind) -> bool {
        self.rule_sets().any(|rules| rules.restrictions(kind).any(|(rule, _)| self.holds_here(rule)))
    }

    pub(super) fn fits_tool(&self, rule: &Rule, name: &str) -> Fit {
        (rule.kind == RuleKind::Tool
            && names_tool(&rule.pattern, name)
            && takes_args(&rule.args, rule.exact, self.request))
        .into()
    }

    pub(super) fn tool_rule(&self) -> Option<Ruling> {
        let fit = |rule: &Rule, _: &Pattern| self.fits_tool(rule, &self.request.tool);
        self.by_rules(&Subject {
            kinds: &[RuleKind::Tool],
            command: Outline::default(),
            fit: &fit,
            lifts: &|_, _| true,
        })
    }

    /// The team's and the agent's rules tighten the person's. The team's reviewed Allow rules count
    /// where the person has no rule.
    pub(super) fn by_rules(&self, subject: &Subject) -> Option<Ruling> {
        let own = self.last_match(self.rules, RuleSource::Settings, true, subject);
        let own = own.or_else(|| self.last_match(self.trial?, RuleSource::Settings, true, subject));
        let team = self
            .team()
            .and_then(|(rules, reviewed)| self.last_match(rules, RuleSource::Team, reviewed, subject));
        let agent = self.last_match(self.agent_rules, RuleSource::Agent, true, subject);
        let agent = agent.filter(|ruling| ruling.verdict != Verdict::Allow);
        [agent, team, own].into_iter().flatten().max_by_key(|ruling| ruling.verdict)
    }

    fn last_match(
        &self,
        rules: &RuleSet,
        source: RuleSource,
        with_allows: bool,
        subject: &Subject,
    ) -> Option<Ruling> {
        let (mut doubt, mut overridden) = (None, false);
        for (index, rule, pattern) in rules.candidates(subject.kinds, &subject.command) {
            let skipped = rule.action == Verdict::Allow && !with_allows;
            let fit = if skipped { Fit::No } else { (subject.fit)(rule, pattern) };
            if fit == Fit::No || !self.holds_here(rule) {
                continue;
            }
            match (rule.action, fit) {
                (Verdict::Allow, _) if (subject.lifts)(rule, pattern) => {
                    return doubt.or(Some(ruling(source, index, rule, fit)));
                }
                // It leaves the guard standing, but an earlier Allow may name it.
                (Verdict::Allow, _) => overridden = true,
                (Verdict::Ask | Verdict::Deny, _) if overridden => break,
                (Verdict::Ask | Verdict::Deny, Fit::Maybe) => {
                    doubt = doubt.or(Some(ruling(source, index, rule, fit)))
                }
                (Verdict::Ask, _) => return doubt.or(Some(ruling(source, index, rule, fit))),
                (Verdict::Deny, _) => return Some(ruling(source, index, rule, fit)),
            }
        }
        doubt
    }
}

/// Steps 2 and 3. An Ask rule does not hide a guard, whose Ask is never answered unattended.
pub(super) fn rule_or_guard(by_rule: Option<Ruling>, guard: Option<crate::guard::Guard>) -> Option<Ruling> {
    match (by_rule, guard) {
        (Some(ruling), _) if ruling.verdict != Verdict::Ask => Some(ruling),
        (by_rule, guard) => guard.map(Ruling::guard).or(by_rule),
    }
}
