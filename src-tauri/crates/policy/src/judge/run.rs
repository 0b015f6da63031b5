//! The verdict on a command.

use super::rules::{Subject, rule_or_guard};
use super::{Judge, Ruling};
use crate::act::Run;
use crate::catalogue::Class;
use crate::pattern::{CommandPattern, Fit, Outline};
use crate::ruleset::Pattern;
use crate::{Cause, Preset, Rule, RuleKind, Verdict};

impl Judge<'_> {
    pub(super) fn run(&self, run: &Run, hearsay: bool) -> Ruling {
        let guard = run.guards.iter().map(|(guard, _)| *guard).min();
        if let Some(guard) = guard.filter(|guard| guard.refuses()) {
            return Ruling::guard(guard);
        }
        let is_listed =
            |program: &String| self.settings.listed_programs.iter().any(|listed| listed.trim() == program);
        if let Some(program) = run
            .program
            .as_ref()
            .filter(|program| self.settings.only_listed_programs && !hearsay && !is_listed(program))
        {
            return Ruling::new(
                Verdict::Deny,
                Cause::Unlisted,
                format!("`{program}` is not one of the listed programs"),
            );
        }
        if self.plans() && !hearsay && !matches!(run.class, Class::Nothing | Class::Read | Class::Browse) {
            return Ruling::plan();
        }
        let by_rule = self.by_command_rules(
            run,
            &|pattern| guard.is_none() || pattern.names_guards_of(run),
            guard.is_none(),
        );
        let covered = || match run.class {
            Class::Nothing => Some(Ruling::new(Verdict::Allow, Cause::Read, "It does nothing by itself")),
            Class::Read => self.read(),
            Class::Edit => self.preset(Preset::Edit),
            Class::Build => self.preset(Preset::Build),
            Class::Git | Class::Browse => self.preset(Preset::Git),
            Class::Runner | Class::Package | Class::Download | Class::Other => None,
        };
        rule_or_guard(by_rule, guard).or_else(covered).unwrap_or_else(|| {
            let fallback = self.shell_fallback(run.destroys);
            match run.doubt.as_ref().filter(|_| fallback.verdict == Verdict::Ask) {
                Some(doubt) => Ruling { reason: format!("{doubt}, and no rule allows it"), ..fallback },
                None => fallback,
            }
        })
    }

    /// `lifts` tells whether an Allow's pattern names the guard; `unguarded`, whether there is none.
    pub(super) fn by_command_rules(
        &self,
        run: &Run,
        lifts: &dyn Fn(&CommandPattern) -> bool,
        unguarded: bool,
    ) -> Option<Ruling> {
        let fit = |rule: &Rule, pattern: &Pattern| match (pattern, rule.action) {
            (Pattern::Command(pattern), Verdict::Allow) => Fit::from(pattern.allows(run, self.facts.home)),
            (Pattern::Command(pattern), Verdict::Ask | Verdict::Deny) => pattern.stops(run, self.facts.home),
            _ => self.fits_tool(rule, &self.request.tool),
        };
        let lifts = |_: &Rule, pattern: &Pattern| {
            if let Pattern::Command(pattern) = pattern { lifts(pattern) } else { unguarded }
        };
        self.by_rules(&Subject {
            kinds: &[RuleKind::Command, RuleKind::Tool],
            command: Outline::of(run),
            fit: &fit,
            lifts: &lifts,
        })
    }
}
