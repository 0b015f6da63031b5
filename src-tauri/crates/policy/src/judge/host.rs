//! The verdict on a host.

use super::Judge;
use super::rules::Subject;
use crate::act::HostUse;
use crate::pattern::{Fit, Outline};
use crate::reason::Reason;
use crate::ruleset::Pattern;
use crate::{Network, Rule, RuleKind, Tool, Verdict};

impl Judge<'_> {
    pub(super) fn host(&self, host: &HostUse) -> Option<Reason> {
        let by_shell = self.tool.is_shell();
        if self.plans() && by_shell && !host.by_command {
            return Some(Reason::Plan);
        }
        if self.tool == Tool::Connect && self.settings.sandbox.network == Network::Off {
            return Some(Reason::NetworkOff);
        }
        let fit = |rule: &Rule, pattern: &Pattern| match (pattern, &host.address) {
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
            Some(reason) if reason.verdict() == Verdict::Deny => Some(reason),
            _ if host.ambiguous => Some(Reason::DisguisedHost),
            Some(reason) => Some(reason),
            None if host.by_command => None,
            None if by_shell => Some(self.shell_fallback(true).unwrap_or(Reason::NothingAllows(None))),
            None => Some(self.auto().unwrap_or(Reason::NothingAllows(None))),
        }
    }
}
