//! The verdict on a file that a tool, a command or a redirect uses.

use std::path::Path;

use super::Judge;
use super::rules::{Subject, rule_or_guard};
use crate::act::{Access, By, FileUse, Place};
use crate::guard::{Guard, PathGuards};
use crate::pattern::{CommandPattern, Fit, Outline, PathPattern};
use crate::reason::{Outside, Reason};
use crate::ruleset::Pattern;
use crate::standing::Doubt;
use crate::{AgentMode, Mode, Preset, Rule, RuleKind, Tool, Verdict};

impl Judge<'_> {
    pub(super) fn path_guards(&self) -> PathGuards<'_> {
        PathGuards { paths: self.paths, boundary: self.boundary }
    }

    pub(crate) fn is_inside(&self, touch: &FileUse) -> bool {
        match &touch.place {
            Place::At { real, .. } if touch.access.changes() => self.boundary.holds(real),
            Place::At { real, .. } => self.boundary.holds_to_read(real),
            Place::Unknown(_) => false,
        }
    }

    pub(super) fn file(&self, touch: &FileUse, in_guess: bool) -> Option<Reason> {
        let mut guard = self.path_guards().check(touch);
        let (real, guessed) = (touch.real(), touch.access.is_guess());
        if let Some(guard) = guard.filter(|guard| guard.refuses()) {
            return Some(if guessed { Reason::MayRaise(guard) } else { Reason::Guard(guard) });
        }
        if self.tool.is_block() {
            let by_rule = self.by_path_rules(touch, guard);
            return Some(
                by_rule.filter(|reason| reason.verdict() == Verdict::Deny).unwrap_or(Reason::Blocked),
            );
        }
        let is_plan = guard.is_none() && real.is_some_and(|real| self.boundary.is_plan(real));
        if self.request.agent_mode == AgentMode::Plan && is_plan {
            return self.by_path_rules(touch, None).or(Some(Reason::OwnPlan));
        }
        if self.plans() && touch.access.changes() && !in_guess && !matches!(touch.by, By::Command(_)) {
            return Some(Reason::Plan);
        }
        // Clearing up in a temporary folder that the person has opened is routine.
        let is_scratch =
            guard == Some(Guard::DeleteOutside) && real.is_some_and(|real| self.boundary.is_temporary(real));
        guard.take_if(|guard| (is_scratch && self.is_inside(touch)) || self.command_names(touch, *guard));
        let by_rule = self.by_path_rules(touch, guard.filter(|_| !is_scratch));
        let stopped = rule_or_guard(by_rule, guard);
        if guessed && !in_guess && stopped.is_none() && self.names_hidden_file(touch) {
            return Some(Reason::Outside(Outside::Project));
        }
        if guessed || in_guess {
            return stopped?.if_it_happens();
        }
        let below = real
            .zip(touch.sweep.as_ref())
            .filter(|_| !self.leaves_unchecked(touch))
            .and_then(|(real, sweep)| self.search(touch, real, sweep));
        let own = stopped.or_else(|| self.outside(touch)).or_else(|| self.unstopped(touch));
        // A session approval answers the boundary's Ask, so at equal verdicts the walk's comes first.
        let strictness =
            |reason: &Reason| (reason.verdict(), reason.verdict() != Verdict::Allow && !reason.is_routine());
        [own, below].into_iter().flatten().rev().max_by_key(strictness)
    }

    pub(super) fn by_path_rules(&self, touch: &FileUse, guard: Option<Guard>) -> Option<Reason> {
        let kinds: &[RuleKind] = match touch.access {
            Access::Enter | Access::List | Access::Read | Access::MayRead => {
                &[RuleKind::Read, RuleKind::Tool]
            }
            Access::Write | Access::Delete => &[RuleKind::Write, RuleKind::Tool],
            Access::MayWrite => &[RuleKind::Read, RuleKind::Write],
        };
        let fit = |rule: &Rule, pattern: &Pattern| match (pattern, &touch.place, rule.action) {
            (Pattern::Path(pattern), Place::At { real, .. }, Verdict::Allow) => {
                let whole = touch.sweep.is_some() && self.paths.is_folder(real);
                pattern.allows(real, whole, self.paths).into()
            }
            (Pattern::Path(pattern), Place::At { real, written }, _) => {
                let bases = pattern.bases(self.paths, true);
                [real, written].iter().any(|path| pattern.stops(path, &bases)).into()
            }
            (Pattern::Path(_), Place::Unknown(_), Verdict::Ask | Verdict::Deny)
                if !touch.access.is_guess() && !self.holds(touch) =>
            {
                Fit::Maybe
            }
            _ if touch.by != By::Tool || (rule.action == Verdict::Allow && !self.is_inside(touch)) => Fit::No,
            // A patch that deletes a file is `delete_file` for that file.
            _ if touch.access == Access::Delete && self.tool == Tool::WriteFile => {
                let as_written = if rule.action == Verdict::Allow {
                    Fit::No
                } else {
                    self.fits_tool(rule, &self.request.tool)
                };
                self.fits_tool(rule, "delete_file").max(as_written)
            }
            _ => self.fits_tool(rule, &self.request.tool),
        };
        let lifts = |_: &Rule, pattern: &Pattern| match (guard, pattern) {
            (None, _) => true,
            (Some(guard), Pattern::Path(pattern)) => self.pattern_names(pattern, guard, touch.access),
            (Some(_), _) => false,
        };
        self.by_rules(&Subject { kinds, command: Outline::default(), fit: &fit, lifts: &lifts })
    }

    /// Whether a path pattern names what `guard` guards: `.env*` does, and `**` does not.
    pub fn pattern_names(&self, pattern: &PathPattern, guard: Guard, access: Access) -> bool {
        let names = |skeleton: &std::path::PathBuf| {
            let is_telling =
                |name: &std::ffi::OsStr| crate::secret::evidence(&name.to_string_lossy()).is_some();
            self.path_guards().by_name(skeleton, access) == Some(guard)
                || (guard == Guard::Credentials && skeleton.file_name().is_some_and(is_telling))
        };
        pattern.skeletons(self.paths).iter().any(names)
            || (guard == Guard::DeleteOutside && pattern.is_single())
    }

    /// Whether the rule that allows the command names this very file, as `cat .env` does.
    fn command_names(&self, touch: &FileUse, guard: Guard) -> bool {
        let (By::Command(id), Place::At { real: guarded, .. }) = (touch.by, &touch.place) else {
            return false;
        };
        let Some(run) = self.commands.get(&id) else { return false };
        let is_it = |word: &String| {
            let path = word.rsplit(['=', '@']).next().unwrap_or(word);
            let same = |root: Option<&Path>| matches!(self.paths.typed(path, root, touch.access != Access::Delete), Place::At { real, .. } if real == *guarded);
            let by_name = guard == Guard::Credentials
                && !path.contains('/')
                && guarded.ends_with(path)
                && self.boundary.in_project(guarded);
            by_name || same(None) || self.facts.roots.iter().any(|root| same(Some(root)))
        };
        let names = |pattern: &CommandPattern| pattern.words().iter().any(is_it);
        self.by_command_rules(run, &names, false).is_some_and(|reason| reason.verdict() == Verdict::Allow)
    }

    /// Step 4.
    fn outside(&self, touch: &FileUse) -> Option<Reason> {
        let how = match touch.place {
            Place::At { .. } if self.reads_what_is_shown(touch) => return None,
            Place::At { .. } if self.facts.roots.is_empty() => Outside::NoProject,
            Place::At { .. } => Outside::Project,
            Place::Unknown(_) if self.holds(touch) => return None,
            Place::Unknown(_) => Outside::Unknown,
        };
        let binds = touch.by == By::Tool || self.confirms();
        (binds && !self.is_inside(touch)).then_some(Reason::Outside(how))
    }

    /// Steps 5 and 6. A command's own files share its verdict.
    fn unstopped(&self, touch: &FileUse) -> Option<Reason> {
        let is_lost = self.losses.is_unkept(touch);
        let covered = match (touch.access, &touch.sweep) {
            _ if is_lost => None,
            (Access::Delete, Some(_)) => None,
            (access, _) if access.changes() => self.preset(Preset::Edit).filter(|_| self.is_inside(touch)),
            _ => self.read(),
        };
        let allowed = match touch.by {
            By::Command(_) => return None,
            By::Redirect { empties, .. } => {
                let is_kept = self.settings.undo.enabled
                    && touch.real().is_some_and(|real| self.boundary.in_project(real));
                covered.or_else(|| self.shell_fallback(!is_lost && (!empties || is_kept)))
            }
            By::Tool => covered.or_else(|| self.auto()).or_else(|| self.accepted_edit(touch)),
        };
        let doubt = || touch.real().filter(|_| is_lost).map(|real| Doubt::NotKept(self.paths.show(real)));
        Some(allowed.unwrap_or_else(|| Reason::NothingAllows(doubt())))
    }

    fn accepted_edit(&self, touch: &FileUse) -> Option<Reason> {
        let in_project = touch.real().is_some_and(|real| self.boundary.in_project(real));
        let by_agent =
            (self.request.agent_mode == AgentMode::AcceptEdits).then_some(Reason::AgentAcceptsEdits);
        let accepted = by_agent.or((self.facts.edits_allowed && in_project).then_some(Reason::EditsAllowed));
        let is_edit = touch.access.changes() && !(touch.access == Access::Delete && touch.sweep.is_some());
        accepted.filter(|_| is_edit && self.settings.mode == Mode::Build && !self.leaves_agents_sandbox())
    }
}
