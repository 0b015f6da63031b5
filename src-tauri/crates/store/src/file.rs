//! Reading, writing and locking files, so that a crash leaves the old content or the new.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
pub use sayso_wire::place::path_key;
use sha2::{Digest, Sha256};

use crate::Error;

const MAX_TEXT_MIB: u64 = 64;
const MAX_LINKS: usize = 40;
const LOCK_WAIT: Duration = Duration::from_secs(30);

/// A file's text as [`decode_text`] gives it, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>, Error> {
    // Without NONBLOCK, a named pipe in a project would hang the gate.
    match rustix::fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()) {
        Ok(opened) => {
            let file = File::from(opened);
            if !file.metadata().map_err(|error| Error::reading(path, &error))?.is_file() {
                return Err(Error::Read {
                    path: path.to_owned(),
                    cause: "it is not a regular file".to_owned(),
                });
            }
            decode_text(file, path).map(Some)
        }
        Err(rustix::io::Errno::NOENT | rustix::io::Errno::NOTDIR) => Ok(None),
        Err(error) => Err(Error::reading(path, &error.into())),
    }
}

/// All of `source`, without a byte order mark and with `\n` line ends. Errors call it `name`.
pub fn decode_text(source: impl Read, name: &Path) -> Result<String, Error> {
    let limit = MAX_TEXT_MIB << 20;
    let mut bytes = Vec::with_capacity(8192);
    let read =
        source.take(limit + 1).read_to_end(&mut bytes).map_err(|error| Error::reading(name, &error))?;
    if read as u64 > limit {
        let cause = format!("it is larger than the limit of {MAX_TEXT_MIB} MiB");
        return Err(Error::Read { path: name.to_owned(), cause });
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        return Err(Error::broken(name, line, "this is not UTF-8 text"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// Replaces the file that `path` names or links to, keeping its permissions. A new file and its
/// new folders are private to the user. A read-only file is an error.
pub fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    let target = resolve(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let write = || {
        let (file, draft) = tempfile::Builder::new().prefix(".sayso-").tempfile_in(folder)?.into_parts();
        fill_draft(file, &target, content.as_ref())?;
        draft.persist(&target)?;
        sync_folder_of(&target);
        Ok(())
    };
    write().map_err(|error| Error::writing(path, &error))
}

/// Writes the file that will take `target`'s place through to the disk.
pub(crate) fn fill_draft(mut draft: File, target: &Path, content: &[u8]) -> io::Result<()> {
    if let Ok(old) = fs::metadata(target) {
        // A rename would go through, but the person has said that this file is not to change.
        if old.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        // Only root may, and only root needs to: a save under sudo must not lock the owner out.
        let _ = std::os::unix::fs::fchown(&draft, Some(old.uid()), Some(old.gid()));
        draft.set_permissions(old.permissions())?;
    }
    draft.write_all(content)?;
    draft.sync_all()
}

/// Makes a rename last through a power cut. Some file systems cannot, and the rename stands anyway.
pub(crate) fn sync_folder_of(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        let _ = folder.sync_all();
    }
}

pub(crate) fn remove_if_there(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::writing(path, &error)),
        _ => Ok(()),
    }
}

/// What is in a folder, by name. Empty if it cannot be listed.
#[must_use]
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    found.sort();
    found
}

pub fn create_private_folder(path: &Path) -> Result<(), Error> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(|error| Error::writing(path, &error))
}

/// Options for a file that only the user can open.
pub(crate) fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600);
    options
}

/// `path` with its links followed as far as they go, also to a file that is not there yet.
#[must_use]
pub fn resolve(path: &Path) -> PathBuf {
    let mut existing = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut missing = Vec::new();
    let mut links = 0;
    loop {
        if let Ok(real) = existing.canonicalize() {
            // `..` after a folder that is not there yet leads back to ones that are, and may be links.
            let rejoin = |path: PathBuf, name: &OsString| match path.parent() {
                Some(parent) if name == ".." => parent.to_owned(),
                _ => path.join(name).canonicalize().unwrap_or_else(|_| path.join(name)),
            };
            return missing.iter().rev().fold(real, rejoin);
        }
        match (fs::read_link(&existing), existing.components().next_back()) {
            (Ok(target), _) if links < MAX_LINKS => {
                links += 1;
                existing.set_file_name(target);
            }
            (Err(_), Some(name @ (Component::Normal(_) | Component::ParentDir))) => {
                missing.push(name.as_os_str().to_owned());
                existing.pop();
            }
            _ => return path.to_owned(),
        }
    }
}

/// SHA-256, in hex.
#[must_use]
pub fn digest(content: &[u8]) -> String {
    format!("{:x}", Sha256::digest(content))
}

/// Held until it is dropped or the process dies. A folder is what is locked, since that needs no
/// free space and leaves nothing behind.
#[derive(Debug)]
pub struct Lock {
    _folder: File,
}

impl Lock {
    pub(crate) fn wait(folder: &Path) -> Result<Self, Error> {
        Self::within(folder, LOCK_WAIT)
    }

    pub fn within(folder: &Path, patience: Duration) -> Result<Self, Error> {
        create_private_folder(folder)?;
        let file = File::open(folder).map_err(|error| Error::reading(folder, &error))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _folder: file }),
                Err(TryLockError::WouldBlock) if started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_millis(2));
                }
                Err(TryLockError::WouldBlock) => return Err(Error::Busy { path: folder.to_owned() }),
                Err(TryLockError::Error(error)) => return Err(Error::writing(folder, &error)),
            }
        }
    }
}
