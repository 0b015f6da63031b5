//! The real file system, as a decision, a prompt and the sandbox see it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rustix::fs::{Mode, OFlags};
use sayso_policy::{Changes, Disk, FileKind, Rule, Sieve, Sifted};

use crate::git::{self, Index};
use crate::history::History;
use crate::listings::Listings;

const NEW: Duration = Duration::from_hours(2);
pub(crate) const MAX_SMALL_BYTES: u64 = 1 << 20;

/// It reads each repository's index once, so it is for one decision or one command.
#[derive(Default)]
pub struct RealDisk {
    indexes: Mutex<HashMap<PathBuf, Option<Arc<Index>>>>,
    listings: Option<Arc<Listings>>,
}

/// Any other error says nothing of what is there.
fn says_missing(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

impl RealDisk {
    /// With `listings`, its searches start from what earlier ones found.
    #[must_use]
    pub fn remembering(listings: Option<Arc<Listings>>) -> Self {
        Self { listings, ..Self::default() }
    }

    /// The index of the work tree that holds `path`, and that tree's top.
    fn index<'p>(&self, path: &'p Path) -> Option<(Arc<Index>, &'p Path)> {
        let (top, folder) = path.ancestors().find_map(|top| Some((top, git::folder(top)?)))?;
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(top.to_owned()).or_insert_with(|| Index::read(&folder).map(Arc::new));
        Some((Arc::clone(index.as_ref()?), top))
    }
}

impl Disk for RealDisk {
    fn entry(&self, path: &Path) -> FileKind {
        match fs::symlink_metadata(path) {
            Ok(found) => entry_of(found.file_type(), || path.into()),
            Err(error) if says_missing(&error) => FileKind::Missing,
            Err(_) => FileKind::Unknown,
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<(OsString, FileKind)>> {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) => return says_missing(&error).then(Vec::new),
        };
        let named = |found: io::Result<fs::DirEntry>| {
            let found = found.ok()?;
            Some((
                found.file_name(),
                found.file_type().map_or(FileKind::Unknown, |kind| entry_of(kind, || found.path())),
            ))
        };
        entries.map(named).collect()
    }

    fn sift(&self, folder: &Path, sieve: &Sieve) -> Option<Arc<Sifted>> {
        let list = || self.list(folder).map(|names| sieve.apply(names));
        match &self.listings {
            Some(listings) => listings.sift(folder, sieve, SystemTime::now(), list),
            None => list().map(Arc::new),
        }
    }

    fn text(&self, path: &Path) -> Option<String> {
        let mut bytes = Vec::new();
        open_regular(path).ok()?.take(MAX_SMALL_BYTES).read_to_end(&mut bytes).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn size(&self, path: &Path) -> Option<u64> {
        fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).map(|found| found.len())
    }

    fn is_new_and_ours(&self, path: &Path) -> bool {
        // Unpacking an archive keeps the times of its files, so a stranger's are old.
        let is_new = |found: &fs::Metadata| {
            found.modified().ok().and_then(|time| time.elapsed().ok()).is_some_and(|age| age < NEW)
        };
        fs::symlink_metadata(path)
            .is_ok_and(|found| found.uid() == rustix::process::geteuid().as_raw() && is_new(&found))
    }

    fn team_rules(&self, folder: &Path) -> Option<Result<Vec<Rule>, String>> {
        let (rules, _) = crate::team::read_rules(folder)?;
        Some(rules.map(|rules| rules.rules().to_vec()).map_err(|error| error.to_string()))
    }

    fn tracked_as(&self, path: &Path) -> Option<PathBuf> {
        let (index, top) = self.index(path.parent()?)?;
        path.strip_prefix(top).ok().filter(|name| index.has(name)).map(Path::to_owned)
    }

    fn is_edited(&self, path: &Path) -> bool {
        let differs = |(index, top): (Arc<Index>, &Path)| {
            Some(index.differs(path.strip_prefix(top).ok()?, &fs::symlink_metadata(path).ok()?))
        };
        path.parent().and_then(|folder| self.index(folder)).and_then(differs).unwrap_or(false)
    }

    fn stored(
        &self,
        top: &Path,
        changes: &Changes,
        wanted: &dyn Fn(&Path) -> bool,
    ) -> Vec<(PathBuf, String)> {
        let index = self.index(top).map(|(index, _)| index);
        let history = History::open(top, index.as_deref());
        history.map(|history| history.versions(changes, &|name| wanted(&top.join(name)))).unwrap_or_default()
    }

    fn tracked_in(&self, folder: &Path) -> Option<Vec<(PathBuf, bool)>> {
        let (index, top) = self.index(folder)?;
        let below = folder.strip_prefix(top).ok()?;
        let mut found = Vec::new();
        for file in index.files().filter(|file| file.path.starts_with(below)) {
            let path = top.join(file.path);
            match file.kind {
                git::Kind::Submodule if git::folder(&path).is_some() => found.extend(self.tracked_in(&path)?),
                kind => found.push((path, kind == git::Kind::Link)),
            }
        }
        Some(found)
    }
}

fn entry_of(kind: FileType, path: impl FnOnce() -> PathBuf) -> FileKind {
    if kind.is_dir() {
        FileKind::Folder
    } else if kind.is_symlink() {
        fs::read_link(path()).map_or(FileKind::Unknown, FileKind::Link)
    } else {
        FileKind::File
    }
}

/// An agent picks the path, and a pipe or a device would block or never end.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(File::from(rustix::fs::open(path, flags, Mode::empty())?))
}

/// A regular file's bytes, if it has no more than `limit`.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    let too_large = || io::Error::other(format!("it is larger than {} KiB", limit >> 10));
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
