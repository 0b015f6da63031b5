//! The real file system, as a decision and a prompt see it.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use sayso_policy::{Disk, Entry, below_home};

const MAX_SMALL_BYTES: u64 = 1 << 20;

pub(crate) struct RealDisk;

impl Disk for RealDisk {
    fn entry(&self, path: &Path) -> Entry {
        fs::symlink_metadata(path).map_or(Entry::Missing, |found| entry_of(found.file_type(), || path.into()))
    }

    fn list(&self, folder: &Path) -> Vec<(String, Entry)> {
        let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
        let named = entries.flatten().filter_map(|found| {
            let entry = entry_of(found.file_type().ok()?, || found.path());
            Some((found.file_name().to_string_lossy().into_owned(), entry))
        });
        named.collect()
    }

    fn text(&self, path: &Path) -> Option<String> {
        String::from_utf8(read(path, MAX_SMALL_BYTES).ok()?).ok()
    }
}

fn entry_of(kind: FileType, path: impl FnOnce() -> PathBuf) -> Entry {
    if kind.is_dir() {
        Entry::Folder
    } else if kind.is_symlink() {
        fs::read_link(path()).map_or(Entry::Missing, Entry::Link)
    } else {
        Entry::File
    }
}

/// The absolute path that a request means by `path`, links not yet resolved.
pub(crate) fn absolute(path: &Path, cwd: &Path, home: &Path) -> PathBuf {
    path.to_str().and_then(below_home).map_or_else(|| cwd.join(path), |rest| home.join(rest))
}

/// A regular file's bytes, if it has no more than `limit`. An agent picks the path, and a pipe or a
/// device would block or never end.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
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
