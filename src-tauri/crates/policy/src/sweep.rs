//! Walks a folder as a search or a recursive change would, to find the first file that it must
//! not reach.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use globset::GlobMatcher;
use ignore::gitignore::GitignoreBuilder;

use crate::Entry;
use crate::act::Sweep;
use crate::catalogue::Reach;
use crate::path::{Resolver, compile_glob};
use crate::places::BUILD_OUTPUT;

/// How many names the walks of one call may look at.
pub(crate) const MOST_NAMES: usize = 500_000;

pub(crate) enum Found<T> {
    Nothing,
    File(PathBuf, T),
    TooLarge,
}

impl<T> Found<T> {
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Nothing) { next() } else { self }
    }
}

pub(crate) struct Walk<'a> {
    paths: &'a Resolver<'a>,
    reach: Reach,
    /// `None` for every file.
    include: Option<Vec<GlobMatcher>>,
    exclude: Vec<GlobMatcher>,
    prune: Vec<GlobMatcher>,
    file_links: bool,
}

impl<'a> Walk<'a> {
    pub fn new(paths: &'a Resolver<'a>, sweep: &Sweep) -> Self {
        let last_name = |glob: &String| compile_glob(glob.rsplit('/').next().unwrap_or(glob), true).ok();
        let plain_name =
            |glob: &String| compile_glob(glob.trim_start_matches("**/").trim_end_matches("/**"), false).ok();
        let include =
            sweep.include.iter().map(last_name).collect::<Option<Vec<_>>>().filter(|globs| !globs.is_empty());
        let compile = |globs: &[String]| globs.iter().filter_map(plain_name).collect();
        let Sweep { reach, file_links, .. } = *sweep;
        Self {
            paths,
            reach,
            include,
            exclude: compile(&sweep.exclude),
            prune: compile(&sweep.prune),
            file_links,
        }
    }

    /// Whether a file of this name is reached. Naming a file by a glob overrides hiding and ignoring it.
    pub fn takes(&self, name: &str) -> bool {
        let wanted = match &self.include {
            Some(globs) => globs.iter().any(|glob| glob.is_match(name)),
            None => !self.hides(name),
        };
        wanted && !self.exclude.iter().any(|glob| glob.is_match(name))
    }

    fn hides(&self, name: &str) -> bool {
        matches!(self.reach, Reach::Visible | Reach::Unhidden) && name.starts_with('.')
    }

    fn skips(&self, folder: &str) -> bool {
        self.hides(folder) || self.prune.iter().any(|glob| glob.is_match(folder))
    }

    /// As [`Self::find`], but goes straight to one `place` below `root`.
    pub fn find_at<T>(
        &self,
        root: &Path,
        place: &Path,
        budget: &mut usize,
        test: impl Fn(&Path, bool) -> Option<T>,
    ) -> Found<T> {
        let below = self.paths.below(place, root).unwrap_or(place);
        let names: Vec<_> = below.iter().map(|name| name.to_string_lossy()).collect();
        let Some((name, folders)) = names.split_last() else { return Found::Nothing };
        match self.paths.entry(place) {
            _ if folders.iter().any(|folder| self.skips(folder)) => Found::Nothing,
            Entry::Folder if !self.skips(name) => self.find(place, budget, |_| false, test),
            Entry::File if self.takes(name) => {
                test(place, false).map_or(Found::Nothing, |found| Found::File(place.to_owned(), found))
            }
            _ => Found::Nothing,
        }
    }

    /// Tries `test` on each file below `root`, nearest first. It is told when a link led there.
    /// Build output is entered only where `enters` says so.
    pub fn find<T>(
        &self,
        root: &Path,
        budget: &mut usize,
        enters: impl Fn(&Path) -> bool,
        test: impl Fn(&Path, bool) -> Option<T>,
    ) -> Found<T> {
        let mut folders = VecDeque::from([root.to_owned()]);
        let mut followed = vec![root.to_owned()];
        while let Some(folder) = folders.pop_front() {
            let names = self.paths.facts.disk.list(&folder);
            let Some(left) = budget.checked_sub(names.len()) else { return Found::TooLarge };
            *budget = left;
            for (name, entry) in names {
                let path = folder.join(&name);
                let (path, linked) = match entry {
                    Entry::Link(_)
                        if self.reach == Reach::Links
                            || (self.file_links && !self.paths.is_folder(&path)) =>
                    {
                        (self.paths.real(&path).unwrap_or(path), true)
                    }
                    _ => (path, false),
                };
                let is_folder = entry == Entry::Folder || (linked && self.paths.is_folder(&path));
                let hit = (linked || !is_folder) && (is_folder || self.takes(&name));
                if let Some(found) =
                    hit.then(|| test(&path, linked)).flatten().filter(|_| !self.is_ignored(&path))
                {
                    return Found::File(path, found);
                }
                let bulk = name == ".git" || BUILD_OUTPUT.contains(&name.as_str());
                let again = linked && followed.iter().any(|seen| path.starts_with(seen));
                if is_folder && !again && !self.skips(&name) && (!bulk || enters(&path)) {
                    followed.extend(linked.then(|| path.clone()));
                    folders.push_back(path);
                }
            }
        }
        Found::Nothing
    }

    /// By the `.gitignore` files above it, which count only in a git work tree.
    fn is_ignored(&self, path: &Path) -> bool {
        let named = self.include.is_some();
        if named || !matches!(self.reach, Reach::Visible | Reach::Unignored) {
            return false;
        }
        let in_git = |folder: &&Path| self.paths.entry(&folder.join(".git")) != Entry::Missing;
        let Some(top) = path.ancestors().skip(1).find(in_git) else { return false };
        let verdict = |folder: &Path| {
            let text = self.paths.facts.disk.text(&folder.join(".gitignore"))?;
            let mut builder = GitignoreBuilder::new(folder);
            // git skips a line that it cannot read, too.
            text.lines().for_each(|line| drop(builder.add_line(None, line)));
            let rules = builder.build().ok()?;
            let found = rules.matched_path_or_any_parents(path, false);
            (!found.is_none()).then(|| found.is_ignore())
        };
        path.ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(top))
            .find_map(verdict)
            .unwrap_or(false)
    }
}
