//! The verdict on what a search or a recursive change would reach inside a folder.

use std::cell::Cell;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Judge;
use super::rules::rule_or_guard;
use crate::act::{Access, By, FileUse, Place, Sweep};
use crate::catalogue::Reach;
use crate::guard::Guard;
use crate::pattern::PathPattern;
use crate::reason::{Detour, Outside, Reason};
use crate::ruleset::Pattern;
use crate::secret::{is_unlisted_key, may_be_unlisted_key, may_hold_credentials, takes_no_credential};
use crate::sweep::{Found, Walk, Wanted};
use crate::words::Folded;
use crate::{FileKind, RuleKind, Sieve, Sifted, Verdict};

/// How many data files of unlisted names one search looks into, the nearest first.
const MAX_UNLISTED: usize = 400;

impl Judge<'_> {
    pub(super) fn search(&self, touch: &FileUse, root: &Path, sweep: &Sweep) -> Option<Reason> {
        let (reads, changes) = (touch.access == Access::Read, touch.access.changes());
        if !(reads || changes || sweep.reach == Reach::Links) || !self.paths.is_folder(root) {
            return None;
        }
        let walk = Walk::new(self.paths, sweep).by_any_version(touch.by != By::Tool);
        let ruled = match (reads, changes) {
            (true, _) => self.ruled_places(root, RuleKind::Read),
            (_, true) => self.ruled_places(root, RuleKind::Write),
            _ => Vec::new(),
        };
        let mut budget = self.walk_budget.get();
        let mut found = Found::Nothing;
        let disk = self.paths.facts.disk;
        let all =
            |folder: &Path| disk.list(folder).map(|names| Arc::new(Sifted { total: names.len(), names }));
        // With no glob to narrow it, the folder has raised these guards by itself.
        if sweep.file_links || !sweep.include.is_empty() {
            let wanted =
                Wanted { list: &all, may_be: &|_, _| true, test: &|path, _| self.stop_at(touch, path, true) };
            for place in
                self.path_guards().places_below(root, touch.access).iter().filter(|_| reads || changes)
            {
                found = found.or_else(|| walk.find_at(root, place, &mut budget, &wanted));
            }
        }
        let credentials = reads
            && !takes_no_credential(if sweep.include.is_empty() { &sweep.types } else { &sweep.include });
        if !ruled.is_empty() || credentials || sweep.reach == Reach::Links || sweep.file_links {
            let looks_left = Cell::new(MAX_UNLISTED);
            let is_unlisted = |folder: &Path, name: &OsStr| {
                let looks = looks_left.get() > 0 && may_be_unlisted_key(name);
                looks_left.set(looks_left.get() - usize::from(looks));
                looks && is_unlisted_key(&folder.join(name), disk)
            };
            let is_telling = |folder: &Path, name: &OsStr| {
                credentials && (may_hold_credentials(folder, name) || is_unlisted(folder, name))
            };
            let is_ruled = |path: &Path| ruled.iter().any(|(pattern, bases)| pattern.stops(path, bases));
            let may_be = |folder: &Path, name: &OsStr| {
                is_telling(folder, name) || (!ruled.is_empty() && is_ruled(&folder.join(name)))
            };
            let test = |path: &Path, linked: bool| {
                // A link that is not followed is not read, though it may be deleted.
                let counts = linked
                    || (!matches!(self.paths.entry(path), FileKind::Link(_)) || (changes && is_ruled(path)));
                counts.then(|| self.stop_at(touch, path, linked)).flatten()
            };
            let mut sought = DefaultHasher::new();
            for (pattern, bases) in &ruled {
                (pattern.parts(), pattern.is_single(), bases).hash(&mut sought);
            }
            // What `may_be` could take, as far as a name tells.
            let list = |folder: &Path| {
                let looks = looks_left.get() > 0;
                let keeps = |name: &OsStr| {
                    name.as_encoded_bytes().starts_with(b".")
                        || (credentials
                            && (may_hold_credentials(folder, name) || (looks && may_be_unlisted_key(name))))
                        || (!ruled.is_empty() && is_ruled(&folder.join(name)))
                };
                let mut id = sought.clone();
                (credentials, looks).hash(&mut id);
                disk.sift(folder, &Sieve { id: id.finish(), keeps: &keeps })
            };
            found = found.or_else(|| {
                walk.find(root, &mut budget, &Wanted { list: &list, may_be: &may_be, test: &test })
            });
        }
        if let Some(start) = &sweep.splits_in {
            let may_be = |folder: &Path, name: &OsStr| {
                may_split(folder.strip_prefix(start).unwrap_or(folder)) || may_split(Path::new(name))
            };
            let test = |path: &Path, _| self.stop_at_words(touch, start, path);
            let unlinked = Sweep { file_links: false, ..sweep.clone() };
            let walk = Walk::new(self.paths, &unlinked);
            found = found.or_else(|| {
                walk.find(root, &mut budget, &Wanted { list: &all, may_be: &may_be, test: &test })
            });
        }
        self.walk_budget.set(budget);
        match found {
            Found::Nothing => None,
            Found::TooLarge => Some(Reason::TooManyFiles),
            Found::Closed(folder) => Some(Reason::ClosedFolder(self.paths.name(&folder))),
            Found::File(path, stop) => Some(Reason::Reaches {
                file: self.paths.show(&path),
                stop: Box::new(stop),
                detour: (touch.access != Access::Delete).then(|| detour(touch, root, &path)),
            }),
        }
    }

    /// What keeps `touch` from a file that it reaches. One that is `apart` lies behind a link or in a
    /// guarded place, so every guard and the boundary are tried on it.
    fn stop_at(&self, touch: &FileUse, path: &Path, apart: bool) -> Option<Reason> {
        let file = FileUse {
            place: Place::At { real: path.to_owned(), written: path.to_owned() },
            sweep: None,
            by: By::Redirect { empties: false, appends: false },
            ..*touch
        };
        let guard = self
            .path_guards()
            .by_name(path, touch.access)
            .filter(|guard| apart || *guard == Guard::Credentials);
        let outside = || {
            (apart && self.confirms() && !self.is_inside(&file)).then_some(Reason::Outside(Outside::Project))
        };
        rule_or_guard(self.by_path_rules(&file, guard), guard)
            .or_else(outside)
            .filter(|reason| reason.verdict() != Verdict::Allow)
    }

    /// `xargs` takes the listed name `a .env` for two files, and `$(…)` matches a name like `.e*` as a glob.
    fn stop_at_words(&self, touch: &FileUse, start: &Path, path: &Path) -> Option<Reason> {
        let unknown = || Some(Reason::Outside(Outside::Unknown));
        let is_deep = touch.access.changes() || touch.sweep.as_ref().is_some_and(|sweep| !sweep.file_links);
        let stop_at_word = |word: &str| {
            let Some(found) = self.paths.expand(word, Some(start)) else { return unknown() };
            let stop_at_file = |name: &String| match self.paths.real(&start.join(name)) {
                Some(real) if self.paths.entry(&real) == FileKind::Missing => None,
                // A search or a change may go into a folder that the walk has not seen.
                Some(real) if is_deep && self.paths.is_folder(&real) => unknown(),
                Some(real) => self.stop_at(touch, &real, true),
                None => unknown(),
            };
            if word.len() > 1 && word.starts_with('-') {
                unknown()
            } else {
                found.iter().find_map(stop_at_file)
            }
        };
        let listed = path.strip_prefix(start).unwrap_or(path).ancestors().filter(|name| may_split(name));
        listed.map(Path::to_string_lossy).find_map(|name| {
            let unquoted = name.replace(['\'', '"', '\\'], "");
            let mut words = name.split_whitespace().chain(unquoted.split_whitespace());
            words.find_map(stop_at_word)
        })
    }

    /// The Deny and Ask path rules that could match something that is there below `root`.
    fn ruled_places(&self, root: &Path, kind: RuleKind) -> Vec<(&PathPattern, Vec<PathBuf>)> {
        let near = |base: &PathBuf| {
            let (folded, root) = (Folded::new(base), Folded::new(root));
            // A name that is not ASCII may be on the disk in another form.
            (folded.is_within(&root) || root.is_within(&folded))
                && (self.paths.entry(base) != FileKind::Missing || !folded.as_str().is_ascii())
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
}

fn may_split(name: &Path) -> bool {
    name.as_os_str().as_encoded_bytes().iter().any(|byte| b" \t\n'\"\\*?[".contains(byte))
}

fn detour(touch: &FileUse, root: &Path, path: &Path) -> Detour {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let folder = path.strip_prefix(root).ok().and_then(|below| below.parent()?.iter().next());
    match (touch.by, touch.access, folder) {
        _ if touch.sweep.as_ref().is_some_and(|sweep| sweep.file_links) => Detour::ListFewer,
        (By::Command(_), Access::Read, _) if name.starts_with('.') => Detour::HiddenFile(name),
        (By::Command(_), Access::Read, Some(folder)) => Detour::Folder(folder.to_string_lossy().into_owned()),
        (By::Command(_), Access::Read, None) => Detour::File(name),
        _ => Detour::Narrower,
    }
}
