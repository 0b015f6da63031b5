//! The real file system, as a decision and a prompt see it.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use sayso_policy::{Disk, Entry};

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
    path.strip_prefix("~").map_or_else(|_| cwd.join(path), |rest| home.join(rest))
}

/// Opens a regular file. An agent picks the path, and a pipe or a device would block or never end.
fn open(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

/// A regular file's bytes, or [`io::ErrorKind::FileTooLarge`] if it has more than `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than {} KiB", limit >> 10),
        ));
    }
    Ok(bytes)
}
