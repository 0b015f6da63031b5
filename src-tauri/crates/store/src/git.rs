//! Reads git's own files. Sayso never runs git, which would obey a repository's own configuration.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use gix_index::entry::{Flags, Mode};
use gix_index::hash::Kind::{Sha1, Sha256};
use gix_index::hash::ObjectId;

use crate::read_bytes;

const MAX_POINTER_BYTES: u64 = 8 << 10;

/// The path that one of git's one-line files holds after `prefix`, which may be relative to the file.
#[must_use]
pub fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = read_bytes(file, MAX_POINTER_BYTES).ok()?;
    let path = OsStr::from_bytes(bytes.strip_prefix(prefix.as_bytes())?.trim_ascii());
    Some(file.parent()?.join(path))
}

/// A repository's `objects` folder. Left to itself, the library asks for the process's folder, which may be deleted.
#[must_use]
pub fn open_objects(folder: &Path, kind: gix_index::hash::Kind) -> Option<gix_odb::Handle> {
    let options = gix_odb::store::init::Options { current_dir: Some("/".into()), ..Default::default() };
    gix_odb::at_opts(folder, kind, None, options).ok()
}

/// Git's folder for the work tree whose top is `top`: its `.git`, or the folder that this file names.
#[must_use]
pub fn folder(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    if dot_git.metadata().ok()?.is_dir() { Some(dot_git) } else { pointer(&dot_git, "gitdir:") }
}

/// Git's folder for the work tree at `top`, and the one that it shares with other work trees.
#[must_use]
pub fn folders(top: &Path) -> Option<(PathBuf, PathBuf)> {
    let own = folder(top)?;
    let common = pointer(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
    Some((own, crate::resolve(&common)))
}

/// The branch that the work tree at `top` is on.
#[must_use]
pub fn branch(top: &Path) -> Option<String> {
    let head = read_bytes(&folder(top)?.join("HEAD"), MAX_POINTER_BYTES).ok()?;
    // A repository that keeps its refs in a table has this placeholder.
    let name = head.strip_prefix(b"ref: refs/heads/")?.trim_ascii();
    (name != b".invalid").then(|| String::from_utf8_lossy(name).into_owned())
}

/// The list of the files that git tracks.
pub struct Index(gix_index::File);

pub struct Tracked<'a> {
    /// From the top of the work tree.
    pub path: &'a Path,
    pub kind: Kind,
    pub id: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Submodule,
}

impl Index {
    /// `None` if git's `folder` has none, or it cannot be read.
    #[must_use]
    pub fn read(folder: &Path) -> Option<Self> {
        let path = Some(folder.join("index")).filter(|path| path.is_file())?;
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        // The checksum tells which kind of hash the repository has.
        let read = |kind| gix_index::File::at(&path, kind, false, options).ok();
        read(Sha1).or_else(|| read(Sha256)).map(Self)
    }

    pub(crate) fn hash_kind(&self) -> gix_index::hash::Kind {
        self.0.object_hash()
    }

    #[must_use]
    pub fn has(&self, path: &Path) -> bool {
        // `git add -N` lists a file without reading it.
        let entry = self.0.entry_by_path(path.as_os_str().as_bytes().into());
        entry.is_some_and(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD))
    }

    /// Whether it lists `path` with another size or time than the file has `now`.
    #[must_use]
    pub fn differs(&self, path: &Path, now: &Metadata) -> bool {
        self.0.entry_by_path(path.as_os_str().as_bytes().into()).is_some_and(|entry| {
            u64::from(entry.stat.size) != now.len() || i64::from(entry.stat.mtime.secs) != now.mtime()
        })
    }

    pub fn files(&self) -> impl Iterator<Item = Tracked<'_>> {
        self.0.entries().iter().map(|entry| Tracked {
            path: Path::new(OsStr::from_bytes(entry.path(&self.0))),
            id: entry.id,
            kind: match entry.mode {
                Mode::SYMLINK => Kind::Link,
                Mode::COMMIT => Kind::Submodule,
                _ => Kind::File,
            },
        })
    }
}
