//! The verdict on what a search or a recursive change would reach inside a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::rules::rule_or_guard;
use super::{Judge, Ruling};
use crate::act::{Access, By, Place, Sweep, Touch};
use crate::catalogue::Reach;
use crate::guard::Guard;
use crate::pattern::PathPattern;
use crate::ruleset::Pattern;
use crate::secret::{is_only_source, may_hold_credentials};
use crate::sweep::{Found, Walk, Wanted};
use crate::{Cause, Entry, RuleKind, Verdict};

impl Judge<'_> {
    pub(super) fn search(&self, touch: &Touch, root: &Path, sweep: &Sweep) -> Option<Ruling> {
        let (reads, changes) = (touch.access == Access::Read, touch.access.changes());
        if !(reads || changes || sweep.reach == Reach::Links) || !self.paths.is_folder(root) {
            return None;
        }
        let walk = Walk::new(self.paths, sweep);
        let ruled = match (reads, changes) {
            (true, _) => self.ruled_places(root, RuleKind::Read),
            (_, true) => self.ruled_places(root, RuleKind::Write),
            _ => Vec::new(),
        };
        let mut budget = self.walk_budget.get();
        let mut found = Found::Nothing;
        // With no glob to narrow it, the folder has raised these guards by itself.
        if sweep.file_links || !sweep.include.is_empty() {
            let wanted = Wanted { may_be: &|_, _| true, test: &|path, _| self.stop_at(touch, path, true) };
            for place in self.sentry().places_below(root, touch.access).iter().filter(|_| reads || changes) {
                found = found.or_else(|| walk.find_at(root, place, &mut budget, &wanted));
            }
        }
        let credentials = reads && !is_only_source(&sweep.include) && !is_only_source(&sweep.types);
        if !ruled.is_empty() || credentials || sweep.reach == Reach::Links || sweep.file_links {
            let is_telling = |folder: &Path, name: &OsStr| credentials && may_hold_credentials(folder, name);
            let is_ruled =
                |path: &Path| ruled.iter().any(|(pattern, bases)| pattern.stops(path, bases, self.paths));
            let may_be = |folder: &Path, name: &OsStr| {
                is_telling(folder, name) || (!ruled.is_empty() && is_ruled(&folder.join(name)))
            };
            let test = |path: &Path, linked: bool| {
                // A link that is not followed is not read, though it may be deleted.
                let counts = linked
                    || (!matches!(self.paths.entry(path), Entry::Link(_)) || (changes && is_ruled(path)));
                counts.then(|| self.stop_at(touch, path, linked)).flatten()
            };
            found = found.or_else(|| walk.find(root, &mut budget, &Wanted { may_be: &may_be, test: &test }));
        }
        self.walk_budget.set(budget);
        match found {
            Found::Nothing => None,
            Found::TooLarge => Some(Ruling::new(
                Verdict::Ask,
                Cause::Doubt,
                "It has too many files to check; name a smaller folder",
            )),
            Found::Closed(folder) => Some(Ruling::new(
                Verdict::Ask,
                Cause::Doubt,
                format!(
                    "Sayso may not look into {}, so it cannot tell what is there",
                    self.paths.name(&folder)
                ),
            )),
            Found::File(path, ruling) => {
                let reached = format!("It would reach {}. {}", self.paths.show(&path), ruling.reason);
                if touch.access == Access::Delete {
                    return Some(Ruling { reason: reached, ..ruling });
                }
                let cause =
                    if matches!(ruling.cause, Cause::Guard { .. }) { ruling.cause } else { Cause::Doubt };
                Some(Ruling::new(
                    Verdict::Ask,
                    cause,
                    format!("{reached}. {}", self.other_spelling(touch, root, &path)),
                ))
            }
        }
    }

    /// What keeps `touch` from a file that it reaches. One that is `apart` lies behind a link or in a
    /// guarded place, so every guard and the boundary are tried on it.
    fn stop_at(&self, touch: &Touch, path: &Path, apart: bool) -> Option<Ruling> {
        let file = Touch {
            place: Place::At { real: path.to_owned(), written: path.to_owned() },
            sweep: None,
            by: By::Redirect { empties: false },
            ..*touch
        };
        let guard =
            self.sentry().by_name(path, touch.access).filter(|guard| apart || *guard == Guard::Credentials);
        let outside = || {
            (apart && self.confirms() && !self.is_inside(&file))
                .then(|| Ruling::new(Verdict::Ask, Cause::Doubt, "It is outside the project"))
        };
        rule_or_guard(self.by_path_rules(&file, guard), guard)
            .or_else(outside)
            .filter(|ruling| ruling.verdict != Verdict::Allow)
    }

    /// The Deny and Ask path rules that could match something that is there below `root`.
    fn ruled_places(&self, root: &Path, kind: RuleKind) -> Vec<(&PathPattern, Vec<PathBuf>)> {
        let near = |base: &PathBuf| {
            (self.paths.within(base, root) || self.paths.within(root, base))
                && self.paths.entry(base) != Entry::Missing
        };
        let rules = self
            .rule_sets()
            .flat_map(|rules| rules.restrictions(kind))
            .filter(|(rule, _)| self.holds_here(rule));
        let patterns =
            rules.filter_map(
                |(_, pattern)| if let Pattern::Path(pattern) = pattern { Some(pattern) } else { None },
            );
        patterns
            .map(|pattern| (pattern, pattern.bases(self.paths, true)))
            .filter(|(_, bases)| bases.iter().any(near))
            .collect()
    }

    fn other_spelling(&self, touch: &Touch, root: &Path, path: &Path) -> String {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path.strip_prefix(root).ok().and_then(|below| below.parent()?.iter().next());
        match (touch.by, touch.access, folder) {
            _ if touch.sweep.as_ref().is_some_and(|sweep| sweep.file_links) => {
                "Listing only the files that are needed would leave it out".to_owned()
            }
            (By::Command(_), Access::Read, _) if name.starts_with('.') => {
                format!("`grep --exclude={name}` or plain `rg` would leave it out")
            }
            (By::Command(_), Access::Read, Some(folder)) => {
                format!("`grep --exclude-dir={0}` or `rg -g '!{0}'` would leave it out", folder.display())
            }
            (By::Command(_), Access::Read, None) => {
                format!("`grep --exclude={name}` or `rg -g '!{name}'` would leave it out")
            }
            _ => "A narrower folder or file glob would leave it out".to_owned(),
        }
    }
}
