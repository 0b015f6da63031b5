//! The verdict on a command.

use super::Judge;
use super::rules::{Subject, rule_or_guard};
use crate::act::Run;
use crate::catalogue::Class;
use crate::pattern::{CommandPattern, Fit, Outline};
use crate::reason::Reason;
use crate::ruleset::Pattern;
use crate::standing::Doubt;
use crate::{Preset, Rule, RuleKind, Verdict};

impl Judge<'_> {
    pub(super) fn run(&self, run: &Run, guessed: bool) -> Reason {
        let guard = run.guards.iter().map(|raised| raised.guard).min();
        if let Some(guard) = guard.filter(|guard| guard.refuses()) {
            return Reason::Guard(guard);
        }
        let is_unlisted =
            |program: &&String| !self.settings.listed_programs.iter().any(|listed| listed.trim() == *program);
        if let Some(program) = run
            .program
            .as_ref()
            .filter(|_| self.settings.only_listed_programs && !guessed)
            .filter(is_unlisted)
        {
            return Reason::Unlisted(program.clone());
        }
        let class = if run.vouched && !run.standing.may_print_a_secret() {
            Class::Read
        } else {
            run.standing.class()
        };
        if self.plans()
            && !guessed
            && !matches!(class, Class::Nothing | Class::Read | Class::Browse | Class::Cloud)
        {
            return Reason::Plan;
        }
        let by_rule = self.by_command_rules(
            run,
            &|pattern| guard.is_none() || pattern.names_guards_of(run),
            guard.is_none(),
        );
        let unkept = self.losses.unkept_by(run.id).map(|file| Doubt::NotKept(self.paths.show(file)));
        rule_or_guard(by_rule, guard)
            .or_else(|| {
                self.by_class(if run.tidies { Class::Edit } else { class }).filter(|_| unkept.is_none())
            })
            .or_else(|| self.shell_fallback(unkept.is_none() && self.tames(run)))
            .unwrap_or_else(|| Reason::NothingAllows(unkept.or_else(|| run.standing.lost_by().cloned())))
    }

    /// Step 5.
    fn by_class(&self, class: Class) -> Option<Reason> {
        match class {
            Class::Nothing => Some(Reason::DoesNothing),
            Class::Read => self.read(),
            Class::Edit => self.preset(Preset::Edit),
            Class::Build => self.preset(Preset::Build),
            Class::Git | Class::Browse => self.preset(Preset::Git),
            Class::Cloud => self.preset(Preset::Cloud),
            Class::Runner | Class::Package | Class::Download | Class::Other => None,
        }
    }

    /// `lifts` tells whether an Allow's pattern names the guard; `unguarded`, whether there is none.
    pub(super) fn by_command_rules(
        &self,
        run: &Run,
        lifts: &dyn Fn(&CommandPattern) -> bool,
        unguarded: bool,
    ) -> Option<Reason> {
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
