//! What was at a path at one moment, and a project's state as far as git could not give it back.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gix_hash::ObjectId;
use rustix::fs::{FileType, Stat};
use serde::{Deserialize, Serialize};

use crate::repo::Commit;

/// A whole path. Unlike a `PathBuf` it can be stored when it is not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Name(OsString);

impl Name {
    pub fn path(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl<P: Into<PathBuf> + AsRef<Path>> From<P> for Name {
    fn from(path: P) -> Self {
        Self(path.into().into_os_string())
    }
}

/// If this is the same, so is the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// Nanoseconds since 1970, as `changed` is.
    pub modified: i64,
    pub changed: i64,
    pub inode: u64,
    pub size: u64,
}

pub(crate) const SECOND: i64 = 1_000_000_000;

impl Stamp {
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between platforms")]
    pub fn of(stat: &Stat) -> Self {
        let time = |seconds: i64, rest: i64| seconds.saturating_mul(SECOND).saturating_add(rest);
        Self {
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            inode: stat.st_ino as u64,
            size: stat.st_size as u64,
        }
    }

    /// Whether the file could change again after `now` within one tick of its file system's clock.
    pub fn is_fresh(&self, now: i64) -> bool {
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 50 };
        self.changed > now - tick
    }
}

#[allow(clippy::unnecessary_cast, reason = "the field's type differs between platforms")]
pub(crate) fn mode_of(stat: &Stat) -> u32 {
    stat.st_mode as u32 & 0o7777
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum State {
    Missing,
    Folder { mode: u32 },
    File(Version),
}

/// A regular file or a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Version {
    /// `None` for a link.
    pub mode: Option<u32>,
    /// The name that git would give its content. `None` if it was not read.
    pub id: Option<ObjectId>,
    /// `None` if it is known only from a commit.
    pub stamp: Option<Stamp>,
    pub source: ContentSource,
    pub holds_credentials: bool,
}

/// Where the content can be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ContentSource {
    Store,
    Git,
    Nowhere(Unkept),
}

/// Why a file was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unkept {
    TooLarge,
    Credentials,
    NoRoom,
    NoTime,
    Unreadable,
    NotWritten,
    CommitGone,
}

impl Unkept {
    #[must_use]
    pub fn words(self) -> &'static str {
        match self {
            Self::TooLarge => "it is larger than Undo's limit for one file",
            Self::Credentials => "it holds credentials, and the call was not known to destroy it",
            Self::NoRoom => "the call's files did not all fit in Undo's store",
            Self::NoTime => "the call's files were too many to keep in time",
            Self::Unreadable => "it could not be read",
            Self::NotWritten => "Undo's store could not be written",
            Self::CommitGone => {
                "the commit that Undo counted on is gone, and with it any file that only git had"
            }
        }
    }
}

impl Version {
    /// As far as its status tells. `None` for a folder, a socket and the like.
    pub fn unread(stat: &Stat) -> Option<Self> {
        let mode = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Some(mode_of(stat)),
            FileType::Symlink => None,
            _ => return None,
        };
        let source = ContentSource::Nowhere(Unkept::Unreadable);
        Some(Self { mode, id: None, stamp: Some(Stamp::of(stat)), source, holds_credentials: false })
    }

    pub fn size(&self) -> u64 {
        self.stamp.map_or(0, |stamp| stamp.size)
    }

    /// The name of its content, if that is secret.
    pub fn credentials(&self) -> Option<ObjectId> {
        self.id.filter(|_| self.holds_credentials && self.size() > 0)
    }

    pub fn unkept(&self) -> Option<Unkept> {
        if let ContentSource::Nowhere(why) = self.source { Some(why) } else { None }
    }
}

impl State {
    pub fn version(&self) -> Option<&Version> {
        if let Self::File(version) = self { Some(version) } else { None }
    }

    pub fn stored(&self) -> Option<(ObjectId, u64)> {
        let version = self.version().filter(|version| version.source == ContentSource::Store)?;
        Some((version.id?, version.size()))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let (Self::File(a), Self::File(b)) = (self, other) else { return self == other };
        // A new link to a file changes only its `changed`.
        let look = |version: &Version| version.stamp.map(|stamp| (stamp.modified, stamp.inode, stamp.size));
        let ids = a.id.zip(b.id).filter(|(a, b)| a.kind() == b.kind());
        a.mode == b.mode && ids.map_or_else(|| look(a) == look(b), |(a, b)| a == b)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// When the look began, in nanoseconds since 1970.
    pub time: i64,
    /// A path that is not in `files` was as the commit of its work tree has it.
    pub commits: Vec<Commit>,
    pub files: BTreeMap<Name, State>,
    /// The folders that were not looked into, or not to the end.
    pub skipped: Vec<Name>,
    /// Where a sparse checkout lacks what the commit has. Whatever is there is in `files`.
    pub sparse: Vec<Name>,
    /// There were more files than one call may keep.
    pub is_cut_short: bool,
}

impl Snapshot {
    pub fn credentials(&self) -> impl Iterator<Item = ObjectId> {
        self.files.values().filter_map(|state| state.version()?.credentials())
    }

    pub fn stored(&self) -> impl Iterator<Item = (ObjectId, u64)> {
        self.files.values().filter_map(State::stored)
    }
}

impl std::borrow::Borrow<std::ffi::OsStr> for Name {
    fn borrow(&self) -> &std::ffi::OsStr {
        &self.0
    }
}
