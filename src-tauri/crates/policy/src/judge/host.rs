//! The verdict on a host.

use super::rules::Subject;
use super::{Judge, Ruling};
use crate::act::Visit;
use crate::pattern::{Fit, Outline};
use crate::ruleset::Pattern;
use crate::{Cause, Rule, RuleKind, Verdict};

impl Judge<'_> {
    pub(super) fn visit(&self, visit: &Visit) -> Option<Ruling> {
        let by_shell = self.tool.is_shell();
        if self.plans() && by_shell && !visit.by_command {
            return Some(Ruling::plan());
        }
        let fit = |rule: &Rule, pattern: &Pattern| match (pattern, &visit.address) {
            (Pattern::Domain(pattern), Some(address)) => Fit::from(pattern.matches(address)),
            (Pattern::Domain(_), None) if rule.action != Verdict::Allow => Fit::Maybe,
            _ if by_shell => Fit::No,
            _ => self.fits_tool(rule, &self.request.tool),
        };
        let by_rule = self.by_rules(&Subject {
            kinds: &[RuleKind::Domain, RuleKind::Tool],
            command: Outline::default(),
            fit: &fit,
            lifts: &|_, _| true,
        });
        match by_rule {
            Some(ruling) if ruling.verdict == Verdict::Deny => Some(ruling),
            _ if visit.ambiguous => Some(Ruling::new(
                Verdict::Ask,
                Cause::Doubt,
                "The URL has a user name or a backslash, which can disguise its host",
            )),
            Some(ruling) => Some(ruling),
            None if visit.by_command => None,
            None if by_shell => Some(self.shell_fallback(false)),
            None => Some(self.auto().unwrap_or_else(Self::nothing_allows)),
        }
    }
}
