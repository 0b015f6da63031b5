//! The `/dev/shm` that a project's commands share. It is a folder in the real one, so other programs' memory stays
//! hidden, and what one command leaves there is there for the next.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::sandbox::confinement::Confinement;
use crate::sandbox::plan::home::names;

/// The last command to end may remove the folder just as another starts.
const ATTEMPTS: usize = 3;
/// A newer folder may belong to a command that has yet to lock it.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub(super) struct SharedMemory {
    pub path: PathBuf,
    /// Each command that uses the folder has a shared lock on it.
    folder: File,
}

impl SharedMemory {
    /// `None` if there is no project, or no such folder can be had.
    pub(super) fn of(confinement: &Confinement) -> Option<Self> {
        let user = rustix::process::geteuid().as_raw();
        let project = sayso_store::digest(confinement.roots.first()?.as_os_str().as_encoded_bytes());
        let path = PathBuf::from(format!("/dev/shm/sayso-{user}-{project:.16}"));
        let open = |_| {
            let _ = DirBuilder::new().mode(0o700).create(&path);
            let folder = open_folder(&path)?;
            // Anyone may make a name in `/dev/shm`.
            (folder.metadata().ok()?.uid() == user).then_some(())?;
            folder.try_lock_shared().ok()?;
            (folder.metadata().ok()?.nlink() > 0).then_some(folder)
        };
        (0..ATTEMPTS).find_map(open).map(|folder| Self { path, folder })
    }
}

fn open_folder(path: &Path) -> Option<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_DIRECTORY | libc::O_NOFOLLOW).open(path).ok()
}

/// Removes the empty folders of keepers that were killed.
fn remove_abandoned() {
    let own = format!("sayso-{}-", rustix::process::geteuid().as_raw());
    let remove = |path: PathBuf| {
        let folder = open_folder(&path)?;
        let is_old = folder.metadata().ok()?.modified().ok()?.elapsed().ok()? > ABANDONED_AFTER;
        (is_old && names(&path).next().is_none() && folder.try_lock().is_ok()).then(|| fs::remove_dir(&path))
    };
    let all = names(Path::new("/dev/shm"));
    for entry in all.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(own.as_bytes())) {
        remove(entry.path());
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        if self.folder.try_lock().is_ok() {
            let _ = fs::remove_dir(&self.path);
            remove_abandoned();
        }
    }
}
