//! The verdict on a file that a tool, a command or a redirect uses.

use std::path::Path;

use super::rules::{Subject, rule_or_guard};
use super::{Judge, Ruling};
use crate::act::{Access, By, Deed, Place, Touch};
use crate::guard::{Guard, Sentry};
use crate::pattern::{CommandPattern, Fit, Outline, PathPattern};
use crate::ruleset::Pattern;
use crate::{AgentMode, Cause, Mode, PartKind, Preset, Rule, RuleKind, Tool, Verdict};

impl Judge<'_> {
    pub(super) fn sentry(&self) -> Sentry<'_> {
        Sentry { paths: self.paths, boundary: self.boundary }
    }

    pub(super) fn describe(&self, touch: &Touch) -> (PartKind, String, String) {
        let (text, name) = match &touch.place {
            Place::At { real, written } if real != written && self.boundary.in_project(written) => (
                self.paths.show(real),
                format!("{} (by the link {})", self.paths.name(real), self.paths.show(written)),
            ),
            Place::At { real, .. } => (self.paths.show(real), self.paths.name(real)),
            Place::Unknown(_) if touch.access == Access::Enter => {
                (".".to_owned(), "a folder that is only known when it runs".to_owned())
            }
            Place::Unknown(text) => (text.clone(), text.clone()),
        };
        let verb = match (touch.access, touch.sweep.is_some()) {
            (Access::Enter, _) => "Works in",
            (Access::List, _) => "Looks at",
            (Access::Read, false) => "Reads",
            (Access::Read, true) => "Reads all in",
            (Access::Write, _) => "Writes",
            (Access::Delete, _) => "Deletes",
            (Access::MayRead | Access::MayWrite, _) => "May use",
        };
        (
            if touch.access.changes() { PartKind::Write } else { PartKind::Read },
            text,
            format!("{verb} {name}"),
        )
    }

    pub(crate) fn is_inside(&self, touch: &Touch) -> bool {
        match &touch.place {
            Place::At { real, .. } if touch.access.changes() => self.boundary.holds(real),
            Place::At { real, .. } => self.boundary.holds_to_read(real),
            Place::Unknown(_) => false,
        }
    }

    pub(super) fn touch(&self, touch: &Touch, hearsay: bool) -> Option<Ruling> {
        let mut guard = self.sentry().check(touch);
        let guessed = touch.access.is_guess();
        if let Some(guard) = guard.filter(|guard| guard.refuses()) {
            return if guessed { Ruling::guard(guard).if_it_happens() } else { Some(Ruling::guard(guard)) };
        }
        let real = if let Place::At { real, .. } = &touch.place { Some(real.as_path()) } else { None };
        if self.request.agent_mode == AgentMode::Plan
            && guard.is_none()
            && real.is_some_and(|real| self.boundary.is_plan(real))
        {
            let by_rule = self.by_path_rules(touch, None);
            return by_rule.or(Some(Ruling::new(Verdict::Allow, Cause::Read, "It is the agent's own plan")));
        }
        if self.plans() && touch.access.changes() && !hearsay && !matches!(touch.by, By::Command(_)) {
            return Some(Ruling::plan());
        }
        // Clearing up in a temporary folder that the person has opened is routine.
        let is_scratch =
            guard == Some(Guard::DeleteOutside) && real.is_some_and(|real| self.boundary.is_temporary(real));
        guard.take_if(|guard| (is_scratch && self.is_inside(touch)) || self.command_names(touch, *guard));
        let by_rule = self.by_path_rules(touch, guard.filter(|_| !is_scratch));
        let stopped = rule_or_guard(by_rule, guard);
        if guessed || hearsay {
            return stopped?.if_it_happens();
        }
        let below = real.zip(touch.sweep.as_ref()).and_then(|(real, sweep)| self.search(touch, real, sweep));
        let ruling = stopped.or_else(|| self.outside(touch)).or_else(|| self.unstopped(touch));
        // A session approval answers the boundary's Ask, so at equal verdicts the walk's comes first.
        let is_held = |ruling: &Ruling| {
            ruling.verdict != Verdict::Allow && !matches!(ruling.cause, Cause::Boundary | Cause::Fallback)
        };
        [ruling, below].into_iter().flatten().rev().max_by_key(|ruling| (ruling.verdict, is_held(ruling)))
    }

    pub(super) fn by_path_rules(&self, touch: &Touch, guard: Option<Guard>) -> Option<Ruling> {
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
                [real, written].iter().any(|path| pattern.stops(path, &bases, self.paths)).into()
            }
            (Pattern::Path(_), Place::Unknown(_), Verdict::Ask | Verdict::Deny)
                if !touch.access.is_guess() =>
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
    fn pattern_names(&self, pattern: &PathPattern, guard: Guard, access: Access) -> bool {
        let names = |skeleton: &std::path::PathBuf| {
            let is_telling =
                |name: &std::ffi::OsStr| crate::secret::evidence(&name.to_string_lossy()).is_some();
            self.sentry().by_name(skeleton, access) == Some(guard)
                || (guard == Guard::Credentials && skeleton.file_name().is_some_and(is_telling))
        };
        pattern.skeletons(self.paths).iter().any(names)
            || (guard == Guard::DeleteOutside && pattern.is_single())
    }

    /// Whether the rule that allows the command names this very file, as `cat .env` does.
    fn command_names(&self, touch: &Touch, guard: Guard) -> bool {
        let (By::Command(index), Place::At { real: guarded, .. }) = (touch.by, &touch.place) else {
            return false;
        };
        let Some(Deed::Run(run)) = self.acts.get(index).map(|act| &act.deed) else { return false };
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
        self.by_command_rules(run, &names, false).is_some_and(|ruling| ruling.verdict == Verdict::Allow)
    }

    /// Step 4.
    fn outside(&self, touch: &Touch) -> Option<Ruling> {
        let reason = match touch.place {
            Place::At { .. } if self.facts.roots.is_empty() => "The agent was not started in a project",
            Place::At { .. } => "It is outside the project",
            Place::Unknown(_) => "The path is not known to be inside the project",
        };
        let binds = touch.by == By::Tool || self.confirms();
        (binds && !self.is_inside(touch)).then(|| Ruling::new(Verdict::Ask, Cause::Boundary, reason))
    }

    /// Steps 5 and 6. A command's own files share its verdict.
    fn unstopped(&self, touch: &Touch) -> Option<Ruling> {
        let covered = match (touch.access, &touch.sweep) {
            (Access::Delete, Some(_)) => None,
            (access, _) if access.changes() => self.preset(Preset::Edit).filter(|_| self.is_inside(touch)),
            _ => self.read(),
        };
        match touch.by {
            By::Command(_) => None,
            By::Redirect { empties } => Some(covered.unwrap_or_else(|| self.shell_fallback(empties))),
            By::Tool => Some(
                covered
                    .or_else(|| self.auto())
                    .or_else(|| self.accepted_edit(touch))
                    .unwrap_or_else(Self::nothing_allows),
            ),
        }
    }

    fn accepted_edit(&self, touch: &Touch) -> Option<Ruling> {
        let in_project = matches!(&touch.place, Place::At { real, .. } if self.boundary.in_project(real));
        let reason = if self.request.agent_mode == AgentMode::AcceptEdits {
            "The agent is set to accept edits"
        } else if self.facts.edits_allowed && in_project {
            "Edits in this project are allowed until Sayso quits"
        } else {
            return None;
        };
        let is_edit = touch.access.changes() && !(touch.access == Access::Delete && touch.sweep.is_some());
        (is_edit && self.settings.mode == Mode::Build)
            .then(|| Ruling::new(Verdict::Allow, Cause::Mode, reason))
    }
}
