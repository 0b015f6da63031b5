//! Which files a call's git commands throw away, by the rules of git's manual.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use globset::{Glob, GlobSet};
use sayso_policy::{Clean, Discard, Ignored};
use sayso_store::git;

use crate::patterns::Patterns;

pub(crate) struct Discarded<'a>(Vec<Command<'a>>);

struct Command<'a> {
    discard: &'a Discard,
    /// Of the work tree that it runs in.
    top: &'a Path,
    /// Its paths, from `top`.
    wildcards: GlobSet,
    patterns: Mutex<Patterns>,
    /// The submodules, and the folders with a tracked file in or below them.
    tracked: OnceLock<HashSet<PathBuf>>,
}

fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

impl<'a> Discarded<'a> {
    pub fn new(discards: impl Iterator<Item = &'a Discard>) -> Self {
        Self(discards.filter_map(Command::new).collect())
    }

    pub fn has_file(&self, path: &Path, is_tracked: bool) -> bool {
        self.0.iter().any(|command| match &command.discard.clean {
            None => is_tracked && command.names(path),
            Some(clean) => command.cleans(clean, path, is_tracked),
        })
    }

    /// Whether the untracked files in `folder` go. If it is a work tree, all of it then goes.
    pub fn has_folder(&self, folder: &Path) -> bool {
        self.has_file(&folder.join("file"), false)
    }

    /// Whether `top` is that of a work tree which goes whole.
    pub fn has_work_tree(&self, top: &Path) -> bool {
        self.0.iter().any(|command| {
            let clean = command.discard.clean.as_ref().filter(|_| top != command.top && is_top(top));
            clean.is_some_and(|clean| command.cleans(clean, &top.join("file"), false))
        })
    }
}

impl<'a> Command<'a> {
    fn new(discard: &'a Discard) -> Option<Self> {
        let top = discard.folder.ancestors().find(|above| is_top(above))?;
        let glob = |path: &PathBuf| Glob::new(path.strip_prefix(top).ok()?.to_str()?).ok();
        let wildcards = GlobSet::new(discard.paths.iter().filter_map(glob)).unwrap_or_default();
        let patterns =
            discard.clean.as_ref().map(|clean| Patterns::for_clean(clean, top)).unwrap_or_default();
        Some(Self { discard, top, wildcards, patterns: Mutex::new(patterns), tracked: OnceLock::new() })
    }

    fn names(&self, path: &Path) -> bool {
        let paths = &self.discard.paths;
        path.strip_prefix(self.top).is_ok_and(|name| {
            paths.is_empty() || paths.iter().any(|own| path.starts_with(own)) || self.wildcards.is_match(name)
        })
    }

    fn tracks(&self, folder: &Path) -> bool {
        let read = || {
            let index = git::folder(self.top).and_then(|folder| git::Index::read(&folder));
            let folders = index
                .iter()
                .flat_map(git::Index::files)
                .flat_map(|file| file.path.ancestors().skip(usize::from(file.kind != git::Kind::Submodule)));
            folders.collect::<HashSet<_>>().into_iter().map(|folder| self.top.join(folder)).collect()
        };
        self.tracked.get_or_init(read).contains(folder)
    }

    fn cleans(&self, clean: &Clean, file: &Path, is_tracked: bool) -> bool {
        let Some(folder) = file.parent().filter(|folder| folder.starts_with(self.top)) else { return false };
        let inner =
            folder.ancestors().take_while(|above| *above != self.top).filter(|above| is_top(above)).last();
        let is_ignored = |file: &Path| {
            self.patterns.lock().unwrap_or_else(PoisonError::into_inner).is_ignored(file, self.top)
        };
        let is_reached = match inner {
            Some(inner) => clean.repositories && self.names(inner) && !self.tracks(inner),
            // `-X` finds ignored files in an untracked folder even without `-d`, unless all of the folder is ignored.
            None => {
                !is_tracked
                    && self.names(file)
                    && (clean.folders
                        || (clean.ignored == Ignored::Only && !is_ignored(&folder.join("file")))
                        || folder == self.discard.folder
                        || self.tracks(folder))
            }
        };
        let judged = inner.map_or_else(|| file.to_owned(), |inner| inner.join("file"));
        is_reached && is_ignored(&judged) == (clean.ignored == Ignored::Only)
    }
}
