//! Replaces a file without losing what an editor, which knows nothing of our lock, saved meanwhile.

use std::path::Path;
use std::{fs, io};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::file::{create_private_folder, fill_draft, path_key, private, resolve, sync_folder_of};
use crate::{Error, read_text};

/// Writes `new` if the file still holds `old`, and says whether it did. The caller holds the lock.
pub(super) fn if_unchanged(path: &Path, old: Option<&str>, new: &str) -> Result<bool, Error> {
    from_draft(path, new, |draft, target| swap_in(draft, target, old, new))
}

/// For a file that only Sayso writes. The caller holds the lock.
pub(super) fn always(path: &Path, new: &str) -> Result<(), Error> {
    from_draft(path, new, |draft, target| fs::rename(draft, target))
}

fn from_draft<T>(
    path: &Path,
    text: &str,
    put: impl FnOnce(&Path, &Path) -> io::Result<T>,
) -> Result<T, Error> {
    let target = resolve(path);
    create_private_folder(target.parent().unwrap_or(&target))?;
    // One name for every save, so that killed ones leave at most one file behind.
    let draft = target.with_file_name(format!(".sayso-draft-{}", path_key(path)));
    let _ = fs::remove_file(&draft);
    let replaced = private()
        .create_new(true)
        .open(&draft)
        .and_then(|file| fill_draft(file, &target, text.as_bytes()))
        .and_then(|()| put(&draft, &target));
    let _ = fs::remove_file(&draft);
    sync_folder_of(&target);
    replaced.map_err(|error| Error::writing(path, &error))
}

fn swap_in(draft: &Path, target: &Path, old: Option<&str>, new: &str) -> io::Result<bool> {
    let holds = |path, text: Option<&str>| read_text(path).is_ok_and(|held| held.as_deref() == text);
    let rename = |flags| renameat_with(CWD, draft, CWD, target, flags);
    if !holds(target, old) {
        return Ok(false);
    }
    match rename(if old.is_some() { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE }) {
        Ok(()) if old.is_none() || holds(draft, old) => Ok(true),
        // The editor saved after the check above. Its file goes back, unless it has saved yet again.
        Ok(()) => {
            rename(RenameFlags::EXCHANGE)?;
            if !holds(draft, Some(new)) {
                fs::rename(draft, target)?;
            }
            Ok(false)
        }
        Err(Errno::NOENT | Errno::EXIST) => Ok(false),
        // Network file systems cannot exchange two files.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => fs::rename(draft, target).map(|()| true),
        Err(error) => Err(error.into()),
    }
}
