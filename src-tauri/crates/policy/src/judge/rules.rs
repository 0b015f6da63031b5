//! Finds the rule that decides a part, among the person's, the team's and the agent's own.

use std::path::Path;

use super::Judge;
use crate::act::Place;
use crate::neighbours::Neighbour;
use crate::pattern::{Fit, Outline, names_tool, takes_args};
use crate::reason::{Reason, RuleAt};
use crate::ruleset::Pattern;
use crate::{Rule, RuleKind, RuleSet, RuleSource, Verdict};

/// What a part is to the rules.
pub(super) struct Subject<'s> {
    pub kinds: &'s [RuleKind],
    /// Empty unless it is a command.
    pub command: Outline<'s>,
    pub fit: &'s dyn Fn(&Rule, &Pattern) -> Fit,
    /// Whether a matching Allow names the part's guard. True when it has none.
    pub lifts: &'s dyn Fn(&Rule, &Pattern) -> bool,
}

fn by_rule(source: RuleSource, index: usize, rule: &Rule, fit: Fit) -> Reason {
    let at = Box::new(RuleAt { source, index, rule: rule.clone() });
    if fit == Fit::Maybe { Reason::MayMatch(at) } else { Reason::Rule(at) }
}

impl Judge<'_> {
    fn team(&self) -> Option<(&RuleSet, bool)> {
        self.facts.team.and_then(|team| Some((team.rules.as_ref().ok()?, team.reviewed)))
    }

    pub(super) fn rule_sets(&self) -> impl Iterator<Item = &RuleSet> {
        [self.rules, self.agent_rules]
            .into_iter()
            .chain(self.team().map(|(rules, _)| rules))
            .chain(self.limits.map(|(rules, _)| rules))
            .chain(self.neighbours.iter().flat_map(|other| &other.rules))
    }

    pub fn holds_here(&self, rule: &Rule) -> bool {
        let is_here = |project: &Path| {
            let roots = self.facts.roots;
            roots.iter().any(|root| root == project)
                || matches!(self.paths.typed(&project.to_string_lossy(), None, true), Place::At { real, .. }
                    if roots.contains(&real) || (roots.is_empty() && real == self.request.cwd))
        };
        rule.far_project().is_none() && rule.project.as_deref().is_none_or(is_here)
    }

    pub fn has_lapsed(&self, rule: &Rule) -> bool {
        self.lapsed.is_some_and(|lapsed| lapsed.contains(rule))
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

    pub(super) fn tool_rule(&self) -> Option<Reason> {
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
    pub(super) fn by_rules(&self, subject: &Subject) -> Option<Reason> {
        let source = if self.lapsed.is_some() { RuleSource::Desktop } else { RuleSource::Settings };
        let own = self.last_match(self.rules, source, true, subject);
        let own = own.or_else(|| self.last_match(self.trial?, RuleSource::Settings, true, subject));
        let team = self
            .team()
            .and_then(|(rules, reviewed)| self.last_match(rules, RuleSource::Team, reviewed, subject));
        let agent = self.last_match(self.agent_rules, RuleSource::Agent, true, subject);
        let agent = agent.filter(|reason| reason.verdict() != Verdict::Allow);
        let limit = self.limits.and_then(|(rules, source)| self.last_match(rules, *source, true, subject));
        let limit = limit.filter(|reason| reason.verdict() != Verdict::Allow);
        let there = |other: &&Neighbour| {
            subject.command.folder.is_none_or(|folder| folder.starts_with(&other.folder))
        };
        let others = self.neighbours.iter().filter(there).flat_map(|other| &other.rules);
        let others = others.map(|rules| self.last_match(rules, RuleSource::Team, false, subject));
        others.chain([agent, team, own, limit]).flatten().max_by_key(|reason| reason.verdict())
    }

    fn last_match(
        &self,
        rules: &RuleSet,
        source: RuleSource,
        with_allows: bool,
        subject: &Subject,
    ) -> Option<Reason> {
        let (mut doubt, mut overridden) = (None, false);
        for (index, rule, pattern) in rules.candidates(subject.kinds, &subject.command) {
            let skipped = rule.action == Verdict::Allow && !with_allows;
            let fit = if skipped { Fit::No } else { (subject.fit)(rule, pattern) };
            if fit == Fit::No || !self.holds_here(rule) {
                continue;
            }
            match (rule.action, fit) {
                (Verdict::Allow, _) if (subject.lifts)(rule, pattern) => {
                    let holds = source != RuleSource::Desktop || !self.has_lapsed(rule);
                    return doubt.or(holds.then(|| by_rule(source, index, rule, fit)));
                }
                // It leaves the guard standing, but an earlier Allow may name it.
                (Verdict::Allow, _) => overridden = true,
                (Verdict::Ask | Verdict::Deny, _) if overridden => break,
                (Verdict::Ask | Verdict::Deny, Fit::Maybe) => {
                    doubt = doubt.or(Some(by_rule(source, index, rule, fit)))
                }
                (Verdict::Ask, _) => return doubt.or(Some(by_rule(source, index, rule, fit))),
                (Verdict::Deny, _) => return Some(by_rule(source, index, rule, fit)),
            }
        }
        doubt
    }
}

/// Steps 2 and 3. An Ask rule does not hide a guard, whose Ask is never answered unattended.
pub(super) fn rule_or_guard(by_rule: Option<Reason>, guard: Option<crate::guard::Guard>) -> Option<Reason> {
    match (by_rule, guard) {
        (Some(reason), _) if reason.verdict() != Verdict::Ask => Some(reason),
        (by_rule, guard) => guard.map(Reason::Guard).or(by_rule),
    }
}
