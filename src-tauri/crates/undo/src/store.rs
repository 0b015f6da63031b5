//! The private folder that holds contents and records, and never grows past its cap.
//!
//! Each file is written under another name and then renamed, and its room is counted before it is written. So a
//! crash leaves every file whole, and at worst a count that is too high until the next sweep.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix_hash::ObjectId;
use sayso_policy::UndoSettings;
use sayso_store::{Error, Lock, Paths, create_private_folder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::contents;
use crate::state::Version;

/// The format's version. Another version has another folder, so none overwrites another's.
const FOLDER: &str = "undo/v1";
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(30);
const BLOCK: u64 = 4096;
/// A file's line in its folder.
const NAME_BYTES: u64 = 128;
/// The folders themselves, and the ledger.
pub(crate) const EMPTY_BYTES: u64 = 16 * BLOCK;

pub(crate) const CONTENTS: &str = "contents";
/// What each call changed.
pub(crate) const CALLS: &str = "calls";
/// The state before each call that is not known to have ended.
pub(crate) const OPEN: &str = "open";
/// The same, once what the call had changed so far has been worked out.
pub(crate) const LATE: &str = "late";
/// The last look at each work tree, so that an unchanged file is not read again.
pub(crate) const TREES: &str = "trees";

pub(crate) fn folder(paths: &Paths) -> PathBuf {
    paths.data().join(FOLDER)
}

pub(crate) fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(BLOCK) + NAME_BYTES
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    postcard::from_bytes(&fs::read(path).ok()?).ok()
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// Never less than what the files take.
    pub bytes: u64,
    pub last_id: u64,
    /// In nanoseconds since 1970.
    pub swept: i64,
}

/// The store, locked.
pub(crate) struct Store<'a> {
    pub folder: PathBuf,
    pub settings: &'a UndoSettings,
    pub ledger: Ledger,
    /// A person's file is about to be replaced. So each content is checked, and each record is written through to the disk.
    pub is_durable: bool,
    /// The contents that no sweep may take while the lock is held.
    pub pinned: HashSet<ObjectId>,
    _lock: Lock,
}

fn create(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}

impl<'a> Store<'a> {
    pub fn open(paths: &Paths, settings: &'a UndoSettings) -> Result<Self, Error> {
        let folder = folder(paths);
        let lock = Lock::within(&folder, LOCK_WAIT)?;
        let ledger = read(&folder.join("ledger")).unwrap_or_default();
        let mut store =
            Self { folder, settings, ledger, is_durable: false, pinned: HashSet::new(), _lock: lock };
        if store.is_due() {
            [CONTENTS, CALLS, OPEN, LATE, TREES]
                .iter()
                .try_for_each(|name| create_private_folder(&store.folder.join(name)))?;
            store.sweep(0, &HashSet::new())?;
        }
        Ok(store)
    }

    /// In place, which needs no free space.
    pub fn save_ledger(&self) -> Result<(), Error> {
        let path = self.folder.join("ledger");
        let bytes = postcard::to_stdvec(&self.ledger).map_err(io::Error::other);
        bytes
            .and_then(|bytes| create(&path)?.write_all_at(&bytes, 0))
            .map_err(|error| Error::writing(&path, &error))
    }

    /// Counts `bytes` as taken, and drops the oldest calls if that needs their room. The `needed` contents stay.
    pub fn reserve(&mut self, bytes: u64, needed: &HashSet<ObjectId>) -> Result<(), Error> {
        if bytes == 0 {
            return Ok(());
        }
        if self.ledger.bytes + bytes > self.settings.bytes() {
            self.sweep(bytes, needed)?;
        }
        if self.ledger.bytes + bytes > self.settings.bytes() {
            return Err(Error::Write {
                path: self.folder.clone(),
                cause: "it is at its size limit".to_owned(),
            });
        }
        self.ledger.bytes += bytes;
        self.save_ledger()
    }

    pub fn content(&self, id: ObjectId) -> PathBuf {
        content(&self.folder, id)
    }

    /// A power cut can leave a file shorter than it was written, or full of zeros.
    pub fn has(&self, id: ObjectId, size: u64) -> bool {
        let path = self.content(id);
        let name = || contents::name_of(File::open(&path)?, size, id.kind());
        fs::metadata(&path).is_ok_and(|found| found.len() == size)
            && (!self.is_durable || name().is_ok_and(|name| name == id))
    }

    fn draft(&self) -> PathBuf {
        let draft = self.folder.join("draft");
        let _ = fs::remove_file(&draft);
        draft
    }

    /// Copies a file whose room is reserved. Gives its name, which is not `id` if it has changed since it was read.
    pub fn add(&self, path: &Path, version: &Version, mut id: ObjectId) -> io::Result<ObjectId> {
        let (draft, size) = (self.draft(), version.size());
        let mut fill = || {
            let is_same = if version.mode.is_some() {
                let source = contents::open(path)?;
                if reflink_copy::reflink_file_to_path(&source, &draft).is_ok() {
                    fs::set_permissions(&draft, fs::Permissions::from_mode(0o600))?;
                    create(&draft)?.set_len(size)?;
                } else {
                    io::copy(&mut (&source).take(size), &mut create(&draft)?)?;
                }
                contents::is_unchanged(&source, version)
                    && !version.stamp.is_some_and(|stamp| stamp.is_fresh(crate::now() - crate::SECOND))
            } else {
                create(&draft)?.write_all(&contents::link_text(path)?)?;
                false
            };
            if !is_same {
                id = contents::name_of(File::open(&draft)?, size, id.kind())?;
            }
            fs::rename(&draft, self.content(id))
        };
        fill().inspect_err(|_| drop(fs::remove_file(&draft))).map(|()| id)
    }

    /// Writes a record that needs these contents.
    pub fn write(
        &mut self,
        path: &Path,
        record: &impl Serialize,
        needed: impl Iterator<Item = (ObjectId, u64)>,
    ) -> Result<(), Error> {
        let bytes =
            postcard::to_stdvec(record).map_err(|error| Error::writing(path, &io::Error::other(error)))?;
        let size = on_disk(bytes.len() as u64);
        let is_full = self.ledger.bytes + size > self.settings.bytes();
        self.reserve(size, &needed.take_while(|_| is_full).map(|(id, _)| id).collect())?;
        let (draft, old) = (self.draft(), fs::metadata(path).map_or(0, |found| on_disk(found.len())));
        let write = || {
            let mut file = create(&draft)?;
            file.write_all(&bytes)?;
            if self.is_durable {
                file.sync_all()?;
            }
            fs::rename(&draft, path)
        };
        write()
            .inspect_err(|_| drop(fs::remove_file(&draft)))
            .map_err(|error| Error::writing(path, &error))?;
        self.release(old);
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) {
        if let Ok(found) = fs::metadata(path)
            && fs::remove_file(path).is_ok()
        {
            self.release(on_disk(found.len()));
        }
    }

    fn release(&mut self, bytes: u64) {
        self.ledger.bytes = self.ledger.bytes.saturating_sub(bytes);
        // The count is then too high, which is safe.
        let _ = self.save_ledger();
    }
}

pub(crate) fn content(store: &Path, id: ObjectId) -> PathBuf {
    store.join(CONTENTS).join(id.to_string())
}

/// Has these contents reach the disk. It can take long, and needs no lock.
pub(crate) fn write_through(
    store: &Path,
    contents: impl Iterator<Item = (ObjectId, u64)>,
) -> Result<(), Error> {
    for path in contents.map(|(id, _)| content(store, id)) {
        // On a Mac `sync_all` also empties the drive's cache, which is slow and is done once below.
        let written = File::open(&path).and_then(|file| Ok(rustix::fs::fsync(file)?));
        written.map_err(|error| Error::writing(&path, &error))?;
    }
    // A file's name is in its folder, which `fsync` leaves out. Some file systems refuse this.
    for name in [CONTENTS, CALLS] {
        let _ = File::open(store.join(name)).and_then(|folder| folder.sync_all());
    }
    Ok(())
}
