//! Walks a folder as a search or a recursive change would, to find the first file that it must
//! not reach.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobMatcher;
use ignore::overrides::{Override, OverrideBuilder};

use crate::act::Sweep;
use crate::catalogue::Reach;
use crate::ignores::Ignores;
use crate::path::{Resolver, compile_glob, has_class};
use crate::{FileKind, Sifted};

/// How many names the walks of one call may look at.
pub(crate) const MAX_NAMES: usize = 2_000_000;

pub(crate) enum Found<T> {
    Nothing,
    File(PathBuf, T),
    /// This folder cannot be listed, so it may hold anything.
    Closed(PathBuf),
    TooLarge,
}

impl<T> Found<T> {
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Nothing) { next() } else { self }
    }
}

/// What a walk looks for.
pub(crate) struct Wanted<'a, T> {
    /// Lists a folder. It may leave out the files that `may_be` would refuse, but for hidden ones.
    pub list: &'a dyn Fn(&Path) -> Option<Arc<Sifted>>,
    /// Rules most files out by their folder and name alone.
    pub may_be: &'a dyn Fn(&Path, &OsStr) -> bool,
    /// It is told when a link led to the file.
    pub test: &'a dyn Fn(&Path, bool) -> Option<T>,
}

pub(crate) struct Walk<'a> {
    paths: &'a Resolver<'a>,
    sweep: &'a Sweep,
    overrides: Option<Override>,
    /// `None` for every file.
    include: Option<Vec<GlobMatcher>>,
    types: Option<Vec<GlobMatcher>>,
    exclude: Vec<GlobMatcher>,
    prune: Vec<GlobMatcher>,
    by_any_version: bool,
}

fn any_matches(globs: &[GlobMatcher], name: &OsStr) -> bool {
    globs.iter().any(|glob| glob.is_match(name))
}

/// A glob that takes files is read in any letter case, and one that leaves them out only as it is written.
fn overrides(folder: &Path, globs: &[String]) -> Option<Override> {
    let mut builder = OverrideBuilder::new(folder);
    for glob in globs {
        builder.case_insensitive(!glob.starts_with('!')).ok()?.add(glob).ok()?;
    }
    builder.build().ok()
}

impl<'a> Walk<'a> {
    pub fn new(paths: &'a Resolver<'a>, sweep: &'a Sweep) -> Self {
        let last_name = |glob: &String| {
            compile_glob(glob.rsplit('/').next().unwrap_or(glob), true)
                .ok()
                .filter(|_| !((glob.contains('{') && glob.contains('/')) || has_class(glob)))
        };
        let only = |globs: &[String]| {
            globs.iter().map(last_name).collect::<Option<Vec<_>>>().filter(|globs| !globs.is_empty())
        };
        // Braces and folders mean something else to each program, so such a glob is taken to leave nothing out.
        let plain_name = |glob: &str| {
            Some(glob)
                .filter(|name| !name.contains(['{', '/']) && !has_class(name))
                .and_then(|name| compile_glob(name, false).ok())
        };
        Self {
            paths,
            sweep,
            by_any_version: false,
            overrides: sweep.overrides.as_ref().and_then(|(folder, globs)| overrides(folder, globs)),
            include: only(&sweep.include).filter(|_| sweep.overrides.is_none()),
            types: only(&sweep.types),
            exclude: sweep.exclude.iter().filter_map(|glob| plain_name(glob)).collect(),
            prune: sweep.prune.iter().filter_map(|glob| plain_name(glob.trim_end_matches('/'))).collect(),
        }
    }

    /// Given a folder, ripgrep 13 misses the lines with a path in the ignore files above it. Agents bring a later one.
    pub fn by_any_version(self, by_any_version: bool) -> Self {
        Self { by_any_version, ..self }
    }

    /// Whether the search opens or enters `path`. A glob that names it overrides hiding and ignoring it,
    /// and a file type overrides hiding it.
    fn takes(&self, path: &Path, name: &OsStr, is_folder: bool, ignores: &Ignores) -> bool {
        if any_matches(if is_folder { &self.prune } else { &self.exclude }, name) {
            return false;
        }
        let overridden = self.overrides.as_ref().map(|globs| globs.matched(path, is_folder));
        if let Some(found) = overridden.filter(|found| !found.is_none()) {
            return found.is_whitelist();
        }
        match self.include.as_deref().map(|globs| any_matches(globs, name)) {
            Some(true) => return true,
            Some(false) if !is_folder => return false,
            Some(false) | None => {}
        }
        let of_type = self.types.as_deref().filter(|_| !is_folder).map(|globs| any_matches(globs, name));
        let is_hidden = matches!(self.sweep.reach, Reach::Visible | Reach::Unhidden)
            && name.as_encoded_bytes().starts_with(b".");
        match (ignores.ignores(path, is_folder), of_type) {
            (Some(true), _) | (_, Some(false)) => false,
            (Some(false), _) | (_, Some(true)) => true,
            (None, None) => !is_hidden,
        }
    }

    fn obeys_ignores(&self) -> bool {
        matches!(self.sweep.reach, Reach::Visible | Reach::Unignored)
    }

    /// Whether nothing but ignore files keeps the search from `path`, which is below `root`.
    fn leads_to(&self, root: &Path, path: &Path, is_folder: bool) -> bool {
        let depth = self.paths.below(path, root).map_or(0, |below| below.iter().count());
        let takes = |(up, step): (usize, &Path)| {
            step.file_name()
                .is_some_and(|name| self.takes(step, name, is_folder || up > 0, &Ignores::default()))
        };
        self.sweep.depth.is_none_or(|most| depth <= most)
            && path.ancestors().take(depth).enumerate().all(takes)
    }

    /// As [`Self::find`], but goes straight to one `place` below `root`.
    pub fn find_at<T>(&self, root: &Path, place: &Path, budget: &mut usize, wanted: &Wanted<T>) -> Found<T> {
        match self.paths.entry(place) {
            FileKind::Folder if self.leads_to(root, place, true) => self.find(place, budget, wanted),
            FileKind::File if self.leads_to(root, place, false) => (wanted.test)(place, false)
                .map_or(Found::Nothing, |found| Found::File(place.to_owned(), found)),
            FileKind::Unknown => Found::Closed(place.to_owned()),
            FileKind::Folder | FileKind::File | FileKind::Link(_) | FileKind::Missing => Found::Nothing,
        }
    }

    /// Tries each file below `root` that the search would open, nearest first.
    pub fn find<T>(&self, root: &Path, budget: &mut usize, wanted: &Wanted<T>) -> Found<T> {
        let tracked = (self.sweep.reach == Reach::Tracked).then(|| self.paths.facts.disk.tracked_in(root));
        if let Some(files) = tracked.flatten() {
            return self.find_among(root, files, wanted);
        }
        let ignores = if self.obeys_ignores() {
            Ignores::above(self.paths, root, !self.by_any_version)
        } else {
            Ignores::default()
        };
        let mut folders = VecDeque::from([(root.to_owned(), 1, ignores)]);
        let mut followed = vec![root.to_owned()];
        while let Some((folder, depth, mut ignores)) = folders.pop_front() {
            let Some(listed) = (wanted.list)(&folder) else { return Found::Closed(folder) };
            let Sifted { names, total } = &*listed;
            let Some(left) = budget.checked_sub(*total) else { return Found::TooLarge };
            *budget = left;
            if self.obeys_ignores() {
                ignores =
                    ignores.with(self.paths, &folder, true, |name| names.iter().any(|(own, _)| own == name));
                ignores = if self.sweep.by_git { ignores.for_git() } else { ignores };
            }
            for (name, entry) in names {
                if *entry == FileKind::File && !(wanted.may_be)(&folder, name) {
                    continue;
                }
                let written = folder.join(name);
                let is_link = matches!(entry, FileKind::Link(_));
                let is_folder = *entry == FileKind::Folder || (is_link && self.paths.is_folder(&written));
                let is_listed = || self.include.as_deref().is_none_or(|globs| any_matches(globs, name));
                let follows = self.sweep.reach == Reach::Links
                    || (self.sweep.file_links && (!is_folder || (self.sweep.folder_links && is_listed())));
                if !self.takes(&written, name, is_folder, &ignores) {
                    continue;
                }
                let linked = is_link && follows;
                let path = linked.then(|| self.paths.real(&written)).flatten().unwrap_or(written);
                if let Some(found) = (is_link || !is_folder).then(|| (wanted.test)(&path, linked)).flatten() {
                    return Found::File(path, found);
                }
                let again = linked && followed.iter().any(|seen| path.starts_with(seen));
                // Git's objects are compressed, and no name tells what one holds.
                let is_opaque = name == "objects" && folder.ends_with(".git");
                let goes_on = self.sweep.depth.is_none_or(|most| depth < most) && linked == is_link;
                if is_folder && goes_on && !again && !is_opaque {
                    followed.extend(linked.then(|| path.clone()));
                    folders.push_back((path, depth + 1, ignores.clone()));
                }
            }
        }
        Found::Nothing
    }

    fn find_among<T>(&self, root: &Path, files: Vec<(PathBuf, bool)>, wanted: &Wanted<T>) -> Found<T> {
        let hit = |(file, is_link): (PathBuf, bool)| {
            let linked = is_link && self.sweep.file_links;
            if !(linked || (wanted.may_be)(file.parent()?, file.file_name()?))
                || !self.leads_to(root, &file, false)
            {
                return None;
            }
            let path = linked.then(|| self.paths.real(&file)).flatten().unwrap_or(file);
            (wanted.test)(&path, linked).map(|found| Found::File(path, found))
        };
        files.into_iter().find_map(hit).unwrap_or(Found::Nothing)
    }
}
