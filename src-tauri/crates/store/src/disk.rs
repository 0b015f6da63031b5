//! The real file system, as a decision, a prompt and the sandbox see it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustix::fs::{Mode, OFlags};
use sayso_policy::{Disk, Entry};

use crate::git::{self, Index};

const MAX_SMALL_BYTES: u64 = 1 << 20;

/// It reads each repository's index once, so it is for one decision or one command.
#[derive(Default)]
pub struct RealDisk {
    indexes: Mutex<HashMap<PathBuf, Option<Arc<Index>>>>,
}

/// Any other error says nothing of what is there.
fn says_missing(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

impl RealDisk {
    /// The index of the work tree that holds `path`, and that tree's top.
    fn index<'p>(&self, path: &'p Path) -> Option<(Arc<Index>, &'p Path)> {
        let (top, folder) = path.ancestors().find_map(|top| Some((top, git::folder(top)?)))?;
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(top.to_owned()).or_insert_with(|| Index::read(&folder).map(Arc::new));
        Some((Arc::clone(index.as_ref()?), top))
    }
}

impl Disk for RealDisk {
    fn entry(&self, path: &Path) -> Entry {
        match fs::symlink_metadata(path) {
            Ok(found) => entry_of(found.file_type(), || path.into()),
            Err(error) if says_missing(&error) => Entry::Missing,
            Err(_) => Entry::Unknown,
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<(OsString, Entry)>> {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) => return says_missing(&error).then(Vec::new),
        };
        let named = |found: io::Result<fs::DirEntry>| {
            let found = found.ok()?;
            Some((
                found.file_name(),
                found.file_type().map_or(Entry::Unknown, |kind| entry_of(kind, || found.path())),
            ))
        };
        entries.map(named).collect()
    }

    fn text(&self, path: &Path) -> Option<String> {
        crate::decode_text(read_bytes(path, MAX_SMALL_BYTES).ok()?.as_slice(), path).ok()
    }

    fn tracked_as(&self, path: &Path) -> Option<PathBuf> {
        let (index, top) = self.index(path.parent()?)?;
        path.strip_prefix(top).ok().filter(|name| index.has(name)).map(Path::to_owned)
    }

    fn tracked_in(&self, folder: &Path) -> Option<Vec<(PathBuf, bool)>> {
        let (index, top) = self.index(folder)?;
        let below = folder.strip_prefix(top).ok()?;
        let files = index.files().filter(|file| file.path.starts_with(below));
        Some(files.map(|file| (top.join(file.path), file.is_link)).collect())
    }
}

fn entry_of(kind: FileType, path: impl FnOnce() -> PathBuf) -> Entry {
    if kind.is_dir() {
        Entry::Folder
    } else if kind.is_symlink() {
        fs::read_link(path()).map_or(Entry::Unknown, Entry::Link)
    } else {
        Entry::File
    }
}

/// A regular file's bytes, if it has no more than `limit`. An agent picks the path, and a pipe or a
/// device would block or never end.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let found = fs::metadata(path)?;
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let too_large = || io::Error::other(format!("it is larger than {} KiB", limit >> 10));
    if found.len() > limit {
        return Err(too_large());
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let mut bytes = Vec::with_capacity(found.len() as usize);
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
