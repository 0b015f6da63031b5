//! Turns a path as it was typed into the place that it leads to, and a glob into its matches.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::act::Place;
use crate::words::Folded;
use crate::{Facts, FileKind};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// Longer than any path that a kernel takes.
pub(crate) const MAX_PATH_LENGTH: usize = 4096;
/// How many names one call's globs may be tried on. Past it, a glob is an unknown path.
const MAX_GLOB_NAMES: usize = 200_000;
const MAX_NUMBERED: usize = 100;
/// Compiling one takes as long as trying so many names.
const COST_OF_A_GLOB: usize = 10;

/// The disk as one decision sees it: each path is looked at once.
pub(crate) struct Resolver<'a> {
    pub facts: &'a Facts<'a>,
    seen: RefCell<HashMap<PathBuf, FileKind>>,
    /// The names that the line has written so far, by their folder. A later glob matches them too.
    made: RefCell<HashMap<PathBuf, BTreeSet<String>>>,
    /// The names in which a `1` stands for a number, each with how it was written.
    numbered: RefCell<Vec<(String, String)>>,
    glob_names: Cell<usize>,
}

/// Whether it has `[:alpha:]`, `[=e=]` or `[.e.]`, which the glob library does not know.
pub(crate) fn has_class(glob: &str) -> bool {
    let has = |(start, end): (&str, &str)| glob.split_once(start).is_some_and(|(_, rest)| rest.contains(end));
    [("[:", ""), ("[=", "=]"), ("[.", ".]")].into_iter().any(has)
}

/// In a path glob, `*` stays within one name.
pub fn compile_glob(glob: &str, fold_case: bool) -> Result<GlobMatcher, globset::Error> {
    let mut builder = GlobBuilder::new(glob);
    builder.literal_separator(true).backslash_escape(true).case_insensitive(fold_case);
    Ok(builder.build()?.compile_matcher())
}

/// Takes out `.` and `..` without looking at the disk.
#[must_use]
pub fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(clean.pop()),
            Component::CurDir => {}
            other => clean.push(other),
        }
    }
    clean
}

/// What follows `~/` or `$HOME/`, if the text starts so.
#[must_use]
pub fn below_home(text: &str) -> Option<&str> {
    let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|home| text.strip_prefix(home))?;
    if rest.is_empty() { Some(rest) } else { Some(rest.strip_prefix('/')?.trim_start_matches('/')) }
}

/// A path as a person or a setting gives it: it may start with `~`, or be relative to `base`.
#[must_use]
pub fn typed_path(path: impl AsRef<Path>, home: &Path, base: &Path) -> PathBuf {
    let path = path.as_ref();
    path.strip_prefix("~").map_or_else(|_| base.join(path), |rest| home.join(rest))
}

impl<'a> Resolver<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        Self {
            facts,
            seen: RefCell::default(),
            made: RefCell::default(),
            numbered: RefCell::default(),
            glob_names: Cell::default(),
        }
    }

    pub fn entry(&self, path: &Path) -> FileKind {
        if self.facts.roots.iter().any(|root| root.starts_with(path)) {
            return FileKind::Folder;
        }
        if let Some(entry) = self.seen.borrow().get(path) {
            return entry.clone();
        }
        let entry = self.facts.disk.entry(path);
        self.seen.borrow_mut().insert(path.to_owned(), entry.clone());
        entry
    }

    pub fn note_made(&self, path: &Path) {
        let missing = path.ancestors().take_while(|path| self.entry(path) == FileKind::Missing);
        for (folder, name) in missing.filter_map(|path| path.parent().zip(path.file_name()?.to_str())) {
            self.made.borrow_mut().entry(folder.to_owned()).or_default().insert(name.to_owned());
        }
    }

    pub fn was_made(&self, path: &Path) -> bool {
        let name = path.parent().zip(path.file_name().and_then(|name| name.to_str()));
        name.is_some_and(|(folder, name)| {
            self.made.borrow().get(folder).is_some_and(|names| names.contains(name))
        })
    }

    /// `path` has a `1` for each number that the line has `written` as `$$` or the like.
    pub fn note_numbered(&self, path: &str, written: &str) {
        let mut numbered = self.numbered.borrow_mut();
        let room = MAX_NUMBERED.saturating_sub(numbered.len());
        let names = path.split('/').zip(written.split('/')).filter(|(name, written)| name != written);
        numbered.extend(names.take(room).map(|(name, written)| (name.to_owned(), written.to_owned())));
    }

    /// `text` with those numbers as they were written.
    pub fn with_numbers(&self, text: String) -> String {
        let numbered = self.numbered.borrow();
        let written = |piece: &str| {
            let name = piece.trim_end_matches(['/', ' ']);
            let found = numbered.iter().find(|(own, _)| own == name);
            found.map_or_else(|| piece.to_owned(), |(_, written)| piece.replacen(name, written, 1))
        };
        if numbered.is_empty() { text } else { text.split_inclusive(['/', ' ']).map(written).collect() }
    }

    /// Whether it is among the person's own files in the home folder, and no project is inside it.
    pub fn is_personal(&self, real: &Path) -> bool {
        let top = real.strip_prefix(self.facts.home).ok().and_then(|rest| rest.iter().next());
        top.is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
            && real.parent().is_some_and(|folder| self.is_folder(folder))
            && !self.facts.roots.iter().any(|root| root.starts_with(real))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.real(path).is_some_and(|real| self.entry(&real) == FileKind::Folder)
    }

    /// Follows every link in an absolute path, as far as it exists. `None` for a loop of links, for a
    /// folder that may not be looked into,
    /// and for the links in `/proc` and `/dev/fd`, which lead elsewhere for the command than for us.
    pub fn real(&self, path: &Path) -> Option<PathBuf> {
        let names = |path: &Path| {
            path.components().rev().map(|name| name.as_os_str().to_owned()).collect::<Vec<OsString>>()
        };
        let (mut real, mut rest, mut links) = (PathBuf::from("/"), names(path), 0);
        // How many of the last names are not there, so that nothing below them is looked for.
        let mut missing = 0_usize;
        while let Some(name) = rest.pop() {
            if name == ".." {
                real.pop();
                missing = missing.saturating_sub(1);
            } else if name != "." {
                real.push(name);
                if missing > 0 {
                    missing += 1;
                } else if real.starts_with("/proc") || real.starts_with("/dev/fd") {
                    let inner =
                        real.ends_with("cwd") || real.ends_with("root") || real.parent()?.ends_with("fd");
                    if inner {
                        return None;
                    }
                } else {
                    match self.entry(&real) {
                        FileKind::Link(_) if links == MAX_LINKS => return None,
                        FileKind::Link(target) => {
                            links += 1;
                            real.pop();
                            rest.extend(names(&target));
                        }
                        FileKind::Unknown => return None,
                        FileKind::Missing if real != Path::new("/dev") => missing = 1,
                        _ => {}
                    }
                }
            }
        }
        Some(self.without_firmlink(real))
    }

    /// On a Mac, `/System/Volumes/Data/Users` is `/Users`, though no link shows it.
    fn without_firmlink(&self, real: PathBuf) -> PathBuf {
        let is_below = || Folded::new(&real.iter().take(4).collect::<PathBuf>()).as_str().is_empty();
        if self.facts.platform.is_mac() && is_below() {
            Path::new("/").iter().chain(real.iter().skip(4)).collect()
        } else {
            real
        }
    }

    /// Where `text` leads from `folder`. Deleting a link does not `follow` it.
    pub fn place(&self, text: &str, folder: Option<&Path>, follow: bool) -> Place {
        let start = if text.starts_with('/') { Some(Path::new("/")) } else { folder };
        let resolve = |start: &Path| {
            let path = start.join(text);
            let whole = follow || text.ends_with(['/', '.']);
            let real = match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) if !whole => self.real(parent)?.join(name),
                _ => self.real(&path)?,
            };
            Some(Place::At { real, written: normalise(&path) })
        };
        start
            .filter(|_| text.len() <= MAX_PATH_LENGTH)
            .and_then(resolve)
            .unwrap_or_else(|| Place::Unknown(text.to_owned()))
    }

    /// Where a path in the settings or in a tool's call leads: these may start with `~`.
    pub fn typed(&self, text: &str, folder: Option<&Path>, follow: bool) -> Place {
        match below_home(text) {
            Some(rest) => self.place(rest, Some(self.facts.home), follow),
            None => self.place(text, folder, follow),
        }
    }

    /// The words that the shell would put in a glob's place. `None` if they cannot be told.
    pub fn expand(&self, glob: &str, folder: Option<&Path>) -> Option<Vec<String>> {
        let start = if glob.starts_with('/') { Path::new("/") } else { folder? };
        let mut found = vec![if glob.starts_with('/') { "/".to_owned() } else { String::new() }];
        let mut globbed = false;
        for segment in glob.split_inclusive('/').filter(|segment| *segment != "/") {
            let (name, slash) = segment.strip_suffix('/').map_or((segment, ""), |name| (name, "/"));
            let literal = unescape(name);
            let Some(literal) = literal else {
                found = self.matches(start, &found, name, slash)?;
                globbed = true;
                continue;
            };
            found.iter_mut().for_each(|head| head.extend([&literal, slash]));
            if globbed {
                found.retain(|path| {
                    self.real(&start.join(path)).is_none_or(|real| self.entry(&real) != FileKind::Missing)
                });
            }
        }
        found.sort();
        Some(found)
    }

    fn matches(&self, start: &Path, heads: &[String], glob: &str, slash: &str) -> Option<Vec<String>> {
        self.spend(COST_OF_A_GLOB + glob.len())?;
        let matcher = compile_glob(&glob.replace("**", "*"), false).ok().filter(|_| !has_class(glob))?;
        let mut found = Vec::new();
        for head in heads {
            let folder = self.real(&start.join(head))?;
            let mut names = self.facts.disk.list(&folder)?;
            names.extend(
                self.made
                    .borrow()
                    .get(&folder)
                    .into_iter()
                    .flatten()
                    .map(|name| (name.into(), FileKind::Missing)),
            );
            self.spend(names.len() + 1)?;
            // Before version 5.2, bash lets `.*` match the parent folder.
            names.extend((!slash.is_empty()).then(|| ("..".into(), FileKind::Folder)));
            for (name, entry) in names {
                let shown = !name.as_encoded_bytes().starts_with(b".") || glob.starts_with('.');
                if shown && (slash.is_empty() || entry != FileKind::File) && matcher.is_match(&name) {
                    // A name that is not UTF-8 cannot stand in a word, so the glob is an unknown path.
                    let name = name.into_string().ok()?;
                    found.push(format!("{head}{name}{slash}"));
                    self.seen.borrow_mut().insert(folder.join(name), entry);
                }
            }
        }
        // zsh takes `**/` to any depth.
        if glob == "**" && !slash.is_empty() && !found.is_empty() {
            // To other shells it is `*/`, which follows a link.
            let is_folder = |path: &String| self.entry(&normalise(&start.join(path))) == FileKind::Folder;
            let (folders, links): (Vec<_>, Vec<_>) = found.into_iter().partition(is_folder);
            found = [self.matches(start, &folders, glob, slash)?, links].concat();
        }
        found.extend(heads.iter().filter(|_| glob == "**" && !slash.is_empty()).cloned());
        Some(found)
    }

    fn spend(&self, names: usize) -> Option<()> {
        self.glob_names.set(self.glob_names.get() + names);
        (self.glob_names.get() <= MAX_GLOB_NAMES).then_some(())
    }

    /// Whether `path` is `folder` or below it.
    pub fn within(&self, path: &Path, folder: &Path) -> bool {
        self.below(path, folder).is_some()
    }

    /// What is left of `path` after `folder`.
    pub fn below<'p>(&self, path: &'p Path, folder: &Path) -> Option<&'p Path> {
        let mut rest = path.components();
        for wanted in folder.components() {
            let found = rest.next()?;
            if found != wanted
                && !(self.facts.platform.folds_case() && found.as_os_str().eq_ignore_ascii_case(wanted))
            {
                return None;
            }
        }
        Some(rest.as_path())
    }

    /// The path as a person would write it: from the project, or from `~`.
    pub fn show(&self, path: &Path) -> String {
        let in_project = self.facts.roots.first().and_then(|root| path.strip_prefix(root).ok());
        match (in_project, path.strip_prefix(self.facts.home)) {
            (Some(rest), _) if rest.as_os_str().is_empty() => ".".to_owned(),
            (Some(rest), _) => rest.display().to_string(),
            (None, Ok(rest)) if rest.as_os_str().is_empty() => "~".to_owned(),
            (None, Ok(rest)) => format!("~/{}", rest.display()),
            (None, Err(_)) => path.display().to_string(),
        }
    }

    /// The path as a sentence names it. A folder ends in a slash.
    pub fn name(&self, path: &Path) -> String {
        match self.show(path) {
            shown if shown == "." => "the project".to_owned(),
            shown if shown == "~" => "the home folder".to_owned(),
            shown if shown != "/" && self.entry(path) == FileKind::Folder => format!("{shown}/"),
            shown => shown,
        }
    }
}

/// `text` as a glob that matches only itself.
pub(crate) fn escape(text: &str) -> String {
    let escaped = |c: char| r"*?[]{}\".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}

/// The one name that a glob matches, or `None` if it has a wildcard.
pub(crate) fn unescape(glob: &str) -> Option<String> {
    let (mut name, mut chars) = (String::new(), glob.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => name.push(chars.next()?),
            '*' | '?' | '[' | '{' => return None,
            c => name.push(c),
        }
    }
    Some(name)
}
