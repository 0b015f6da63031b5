//! Finds what git could not give back, from the files' status alone. It follows no link.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use gix_hash::{Kind, ObjectId};
use gix_index::entry::{Flags, Mode};
use rustix::fs::{AtFlags, Dir, FileType, OFlags, Stat};
use sayso_policy::permit::git::Settings;

use crate::built;
use crate::discarded::Discarded;
use crate::repo::{self, Repo, runnable};
use crate::state::{Name, SECOND, Snapshot, Stamp, State, Version, mode_of};

/// Of the files that git could not give back.
pub(crate) const MAX_FILES: usize = 200_000;
/// A build folder that a call names or cleans is kept if it has no more files than this.
const MAX_BUILT_FILES: usize = 1000;

/// Where a walk starts.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    pub path: &'a Path,
    /// The project's folder that it is in.
    pub root: &'a Path,
    pub is_named: bool,
    pub deep: bool,
    /// It is deleted or moved, and with it any repository in it.
    pub goes: bool,
}

/// A file that may have to be kept.
pub(crate) struct Suspect {
    pub version: Version,
    pub hash: Kind,
    /// What the commit and the index both have at its path.
    pub committed: Option<ObjectId>,
    pub is_tracked: bool,
    /// The commit has it and the index does not, as after `git rm --cached`.
    pub was_tracked: bool,
    /// A git command of the call is known to throw it away.
    pub is_discarded: bool,
    /// Git takes it to be unchanged. A filter may still have made it differ from what git holds.
    pub looks_clean: bool,
    pub has_usual_mode: bool,
}

#[derive(Default)]
pub(crate) struct Found {
    pub suspects: BTreeMap<Name, Suspect>,
    /// Without its files, but with its folders and what is missing.
    pub snapshot: Snapshot,
    /// The work trees that go together with their repository.
    pub repositories: Vec<PathBuf>,
    /// The person's own attributes file, which holds in every repository.
    pub global_attributes: PathBuf,
}

struct Tree {
    repo: Repo,
    /// For each entry of the index.
    seen: Vec<AtomicBool>,
    /// The paths that its commit has otherwise than that of the last look. `None` if that look did not know it.
    recommitted: Option<HashSet<Name>>,
}

pub(crate) struct Walk<'a> {
    /// The last look at the same work tree. A file that it found clean, and that has not changed, is clean.
    previous: Option<&'a Snapshot>,
    /// Sayso's own folders.
    closed: &'a [&'a Path],
    /// The project's work trees. One that is inside another is looked into only if the call is known to reach it.
    roots: &'a [Name],
    discarded: &'a Discarded<'a>,
    trees: Mutex<BTreeMap<PathBuf, Option<Arc<Tree>>>>,
    found: Mutex<Found>,
    count: AtomicUsize,
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tree {
    fn read(top: &Path, previous: Option<&Snapshot>) -> Option<Self> {
        let repo = Repo::read(top)?;
        let last = previous.and_then(|last| last.commits.iter().find(|last| last.top == repo.commit.top));
        let recommitted = last.and_then(|last| {
            if last.tree == repo.commit.tree {
                return Some(HashSet::new());
            }
            Some(
                repo.commit
                    .open()?
                    .differences(Some(last.tree), |_| true)
                    .into_iter()
                    .map(Name::from)
                    .collect(),
            )
        });
        let seen = repo.index.entries().iter().map(|_| AtomicBool::new(false)).collect();
        Some(Self { repo, seen, recommitted })
    }

    /// Whether the last look found git to hold the file's bytes, and both are still the same. The file alone does
    /// not tell: `git add --renormalize`, or moving its folder, leaves its status as it was.
    fn was_clean(&self, path: &Path, stamp: Stamp, previous: &Snapshot) -> bool {
        !stamp.is_fresh(previous.time)
            && self.recommitted.as_ref().is_some_and(|paths| !paths.contains(path.as_os_str()))
            && !previous.files.contains_key(path.as_os_str())
    }

    /// `path` as the index spells it.
    fn name<'p>(&self, path: &'p Path) -> &'p [u8] {
        path.as_os_str()
            .as_bytes()
            .get(self.repo.commit.top.path().as_os_str().len() + 1..)
            .unwrap_or_default()
    }

    /// The entries whose paths start with `prefix`.
    fn range(&self, prefix: &[u8]) -> std::ops::Range<usize> {
        let index = &self.repo.index;
        let start = index.entries().partition_point(|entry| **entry.path(index) < *prefix);
        let rest = index.entries().get(start..).unwrap_or_default();
        start..start + rest.partition_point(|entry| entry.path(index).starts_with(prefix))
    }

    /// Whether git tracks more in `folder` than a `.gitkeep` or the like.
    fn has_sources(&self, folder: &Path) -> bool {
        let (index, below) = (&self.repo.index, prefix(self.name(folder)));
        let entries = index.entries().get(self.range(&below)).unwrap_or_default();
        let mut names = entries.iter().filter_map(|entry| entry.path(index).strip_prefix(below.as_slice()));
        names.any(|name| !name.starts_with(b".") && !built::is_mark(name))
    }

    fn find(&self, among: std::ops::Range<usize>, name: &[u8]) -> Option<&gix_index::Entry> {
        let (index, start) = (&self.repo.index, among.start);
        let entries = index.entries().get(among)?;
        let at = entries.binary_search_by(|entry| (**entry.path(index)).cmp(name)).ok()?;
        self.seen.get(start + at)?.store(true, Relaxed);
        entries.get(at)
    }

    /// Git's own test, which fails for a file that was changed in the moment that the index was written.
    fn is_unchanged(&self, entry: &gix_index::Entry, stamp: Stamp) -> bool {
        let time = |time: gix_index::entry::stat::Time| i64::from(time.secs) * SECOND + i64::from(time.nsecs);
        let (known, written) = (&entry.stat, self.repo.index.timestamp());
        (time(known.mtime), time(known.ctime), known.ino, known.size)
            == (stamp.modified, stamp.changed, stamp.inode as u32, stamp.size as u32)
            && stamp.modified < written.unix_seconds() * SECOND + i64::from(written.nanoseconds())
    }
}

/// A folder's name as the index has it before the names in it.
fn prefix(name: &[u8]) -> Vec<u8> {
    [name, if name.is_empty() { b"" } else { b"/" }].concat()
}

/// None if a link leads to `folder`. A Mac finds a file by other spellings too, and the walk has it by this one.
fn names_in(folder: &Path) -> HashSet<OsString> {
    let real = folder.canonicalize().ok().filter(|real| real == folder);
    let entries = real.and_then(|real| real.read_dir().ok()).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
}

impl<'a> Walk<'a> {
    pub fn new(
        previous: Option<&'a Snapshot>,
        closed: &'a [&'a Path],
        roots: &'a [Name],
        discarded: &'a Discarded<'a>,
    ) -> Self {
        let (trees, found, count) = Default::default();
        Self { previous, closed, roots, discarded, trees, found, count }
    }

    /// Takes the work trees at `tops` for plain folders.
    pub fn without_git(self, tops: &[PathBuf]) -> Self {
        // A submodule's repository is inside that of the work tree above it.
        let submodules = |top: &PathBuf| {
            let text = sayso_store::read_text(&top.join(".gitmodules")).ok().flatten().unwrap_or_default();
            let settings = Settings::parse(text.as_bytes()).unwrap_or_default();
            settings.values("submodule.*.path").map(|path| top.join(path)).collect::<Vec<_>>()
        };
        let all = tops.iter().cloned().chain(tops.iter().flat_map(submodules));
        lock(&self.trees).extend(all.map(|top| (top, None)));
        self
    }

    /// Without `asks_git`, every file is a suspect. That is quicker for a few small ones.
    pub fn run(self, starts: &[Start], asks_git: bool) -> Found {
        for start in starts {
            let above = start.path.ancestors().skip(1).take_while(|above| above.starts_with(start.root));
            let tree = above
                .filter(|_| asks_git)
                .find(|above| above.join(".git").exists())
                .and_then(|top| self.tree(top));
            match rustix::fs::lstat(start.path) {
                Ok(stat) if FileType::from_raw_mode(stat.st_mode) != FileType::Directory => {
                    self.alone(start.path, Some(stat), tree.as_deref());
                }
                Ok(_) if start.deep => rayon::scope(|scope| {
                    self.folder(scope, start, start.path.to_owned(), tree.clone(), false)
                }),
                Ok(stat) => self.note(start.path, State::Folder { mode: mode_of(&stat) }),
                Err(_) => self.note(start.path, State::Missing),
            }
        }
        let trees: Vec<Arc<Tree>> = lock(&self.trees).values().flatten().cloned().collect();
        for (start, tree) in starts
            .iter()
            .filter(|start| start.deep)
            .flat_map(|start| trees.iter().map(move |tree| (start, tree)))
        {
            self.unseen(start.path, tree);
        }
        let mut found = std::mem::take(&mut *lock(&self.found));
        found.snapshot.commits = trees.iter().map(|tree| tree.repo.commit.clone()).collect();
        found.snapshot.skipped.sort();
        found.snapshot.sparse.sort();
        found
    }

    fn tree(&self, top: &Path) -> Option<Arc<Tree>> {
        if let Some(known) = lock(&self.trees).get(top) {
            return known.clone();
        }
        let tree = Tree::read(top, self.previous).map(Arc::new);
        lock(&self.trees).entry(top.to_owned()).or_insert(tree).clone()
    }

    fn note(&self, path: &Path, state: State) {
        lock(&self.found).snapshot.files.insert(path.into(), state);
    }

    fn skip(&self, folder: &Path) {
        lock(&self.found).snapshot.skipped.push(folder.into());
    }

    fn alone(&self, path: &Path, stat: Option<Stat>, tree: Option<&Tree>) {
        match stat.as_ref().and_then(Version::unread) {
            Some(version) => {
                let entry = tree.and_then(|tree| tree.find(0..tree.seen.len(), tree.name(path)));
                self.file(path, version, tree, entry);
            }
            None => {
                lock(&self.found).snapshot.files.entry(path.into()).or_insert(State::Missing);
            }
        }
    }

    /// What git lists below `start`, and the walk did not come to: it is gone, or in a build folder.
    fn unseen(&self, start: &Path, tree: &Tree) {
        let (top, index) = (tree.repo.commit.top.path(), &tree.repo.index);
        let below = match start.starts_with(top) {
            true => prefix(tree.name(start)),
            false if top.starts_with(start) => Vec::new(),
            false => return,
        };
        let listed = index
            .entries()
            .iter()
            .zip(&tree.seen)
            .take(tree.range(&below).end)
            .skip(tree.range(&below).start);
        let unseen = listed.filter(|(entry, seen)| !seen.load(Relaxed) && entry.mode != Mode::COMMIT);
        let (sparse, unseen): (Vec<_>, Vec<_>) =
            unseen.map(|(entry, _)| entry).partition(|entry| entry.flags.contains(Flags::SKIP_WORKTREE));
        let mut names: Vec<&[u8]> = unseen.into_iter().map(|entry| &**entry.path(index)).collect();
        names.extend(self.leave_out(top, sparse.into_iter().map(|entry| &**entry.path(index))));
        let staged = tree.repo.staged.range(below.clone()..).map(Vec::as_slice);
        let names = names.into_iter().chain(staged.take_while(|name| name.starts_with(&below)));
        let names = names.filter(|name| name.split(|byte| *byte == b'/').all(repo::is_plain));
        let mut folders = HashMap::new();
        for path in names.map(|name| top.join(OsStr::from_bytes(name))) {
            if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
                && !lock(&self.found).suspects.contains_key(path.as_os_str())
            {
                let is_there =
                    folders.entry(folder.to_owned()).or_insert_with(|| names_in(folder)).contains(name);
                self.alone(&path, is_there.then(|| rustix::fs::lstat(&path).ok()).flatten(), Some(tree));
            }
        }
    }

    /// Notes what a sparse checkout lacks of `names`, which are sorted, by its outermost folder. Gives the others.
    fn leave_out<'n>(&self, top: &Path, names: impl Iterator<Item = &'n [u8]>) -> Vec<&'n [u8]> {
        let (mut present, mut last) = (Vec::new(), None::<&[u8]>);
        for name in names {
            if last.is_some_and(|folder| name.starts_with(folder)) {
                continue;
            }
            let path = |name: &[u8]| top.join(OsStr::from_bytes(name.strip_suffix(b"/").unwrap_or(name)));
            let folders = (1..name.len()).filter_map(|end| name.get(..end)).filter(|up| up.ends_with(b"/"));
            let lacking = folders.chain([name]).find(|name| rustix::fs::lstat(path(name)).is_err());
            // A sparse index has one entry for a whole folder, which may be there for its untracked files.
            match lacking.or(name.ends_with(b"/").then_some(name)) {
                Some(lacking) => {
                    lock(&self.found).snapshot.sparse.push(path(lacking).into());
                    last = lacking.ends_with(b"/").then_some(lacking);
                }
                None => present.push(name),
            }
        }
        present
    }

    fn file(&self, path: &Path, version: Version, tree: Option<&Tree>, entry: Option<&gix_index::Entry>) {
        let hash = tree.map_or(Kind::Sha1, |tree| tree.repo.commit.tree.kind());
        let mut suspect = Suspect {
            version,
            hash,
            committed: None,
            is_tracked: entry.is_some(),
            was_tracked: entry.is_none()
                && tree.is_some_and(|tree| tree.repo.staged.contains(tree.name(path))),
            is_discarded: false,
            looks_clean: false,
            has_usual_mode: false,
        };
        if let (Some(tree), Some(entry), Some(stamp)) = (tree, entry, version.stamp)
            && (tree.repo.staged.is_empty() || !tree.repo.staged.contains(tree.name(path)))
            && (entry.mode == Mode::SYMLINK) == version.mode.is_none()
        {
            suspect.committed = Some(entry.id);
            // Such a file need not be on the disk, so a snapshot has to say that it was.
            suspect.looks_clean =
                tree.is_unchanged(entry, stamp) && !entry.flags.contains(Flags::SKIP_WORKTREE);
            let usual = tree.repo.commit.usual_mode;
            let usual = if entry.mode == Mode::FILE_EXECUTABLE { runnable(usual) } else { usual };
            suspect.has_usual_mode = version.mode.is_none_or(|mode| mode == usual);
            let was_clean = |previous| tree.was_clean(path, stamp, previous);
            if suspect.looks_clean && suspect.has_usual_mode && self.previous.is_some_and(was_clean) {
                return;
            }
        }
        self.count.fetch_add(usize::from(!suspect.is_tracked), Relaxed);
        lock(&self.found).suspects.insert(path.into(), suspect);
    }

    /// `in_build` says that it is, or is in, a small build folder that the call names or cleans.
    fn folder<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        start: &'s Start,
        mut path: PathBuf,
        mut tree: Option<Arc<Tree>>,
        mut in_build: bool,
    ) {
        let is_start = path == start.path;
        if self.count.load(Relaxed) > MAX_FILES {
            lock(&self.found).snapshot.is_cut_short = true;
            return self.skip(&path);
        }
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = rustix::fs::open(&path, flags, rustix::fs::Mode::empty()).and_then(Dir::new);
        let is_here = |other: &Path| !is_start && other.as_os_str() == path.as_os_str();
        let is_closed = self.closed.iter().copied().any(is_here)
            || (self.roots.iter().map(Name::path).any(is_here)
                && !start.is_named
                && !self.discarded.has_work_tree(&path));
        let Some(mut opened) = opened.ok().filter(|_| !is_closed) else { return self.skip(&path) };
        let is_real = |name: &CStr| !matches!(name.to_bytes(), b"." | b"..");
        let entries: Vec<_> =
            opened.by_ref().map_while(Result::ok).filter(|entry| is_real(entry.file_name())).collect();
        let has = |test: fn(&[u8]) -> bool| entries.iter().any(|entry| test(entry.file_name().to_bytes()));
        let inner = path.ancestors().take_while(|above| *above != start.root);
        let mut inner = inner.take(if is_start { usize::MAX } else { 1 });
        // `cmake .` and `python -m venv .` leave their mark among a person's own files.
        let has_own_files = || {
            has(built::is_source) || (has(|name| name == b"pyvenv.cfg") && has(|name| name.ends_with(b".py")))
        };
        let is_marked = has(built::is_mark)
            && !has_own_files()
            && !tree.as_ref().is_some_and(|tree| tree.has_sources(&path));
        if !in_build
            && path != start.root
            && (is_marked || inner.any(|above| built::is_built(above, start.root)))
        {
            in_build = (start.is_named || self.discarded.has_folder(&path))
                && built::is_small(&path, &mut MAX_BUILT_FILES.clone());
            if !in_build {
                return self.skip(&path);
            }
        }
        if has(|name| name == b".git") {
            let is_inside =
                |folder: &Path| repo::folders(&path).is_some_and(|(_, common)| common.starts_with(folder));
            let goes = (start.goes && is_inside(start.path))
                || (self.discarded.has_work_tree(&path) && is_inside(&path));
            lock(&self.found).repositories.extend(goes.then(|| path.clone()));
            tree = (!goes).then(|| self.tree(&path)).flatten();
        }
        let (Ok(folder), Ok(stat)) = (opened.fd(), opened.stat()) else { return self.skip(&path) };
        let usual = tree.as_ref().map(|tree| runnable(tree.repo.commit.usual_mode));
        let among = tree.as_ref().map_or(0..0, |tree| tree.range(&prefix(tree.name(&path))));
        if among.is_empty() || entries.is_empty() || usual != Some(mode_of(&stat)) {
            self.note(&path, State::Folder { mode: mode_of(&stat) });
        }
        // A submodule's `.git` is a file that says where its repository is. Without it, git takes the folder for empty.
        let is_submodule = || {
            path != start.root
                && path.join(".git").is_file()
                && repo::folders(&path).is_some_and(|(own, _)| !own.join("commondir").exists())
        };
        let keeps_pointer = has(|name| name == b".git") && is_submodule();
        for entry in entries.iter().filter(|entry| keeps_pointer || entry.file_name() != c".git") {
            path.push(OsStr::from_bytes(entry.file_name().to_bytes()));
            let stat = (entry.file_type() != FileType::Directory)
                .then(|| rustix::fs::statat(folder, entry.file_name(), AtFlags::SYMLINK_NOFOLLOW));
            match stat {
                Some(Err(_)) => {}
                Some(Ok(stat)) if FileType::from_raw_mode(stat.st_mode) != FileType::Directory => {
                    if let Some(version) = Version::unread(&stat) {
                        let listed =
                            tree.as_ref().and_then(|tree| tree.find(among.clone(), tree.name(&path)));
                        self.file(&path, version, tree.as_deref(), listed);
                    }
                }
                _ => {
                    let (path, tree) = (path.clone(), tree.clone());
                    scope.spawn(move |scope| self.folder(scope, start, path, tree, in_build));
                }
            }
            path.pop();
        }
    }
}
