//! The `/dev/shm` that a project's commands share. It is a folder in the real one, so other programs' memory stays
//! hidden, and what one command leaves there is there for the next.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;

use crate::sandbox::confinement::Confinement;

/// The last command to end may remove the folder just as another starts.
const ATTEMPTS: usize = 3;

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
            let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
            let folder = OpenOptions::new().read(true).custom_flags(flags).open(&path).ok()?;
            // Anyone may make a name in `/dev/shm`.
            (folder.metadata().ok()?.uid() == user).then_some(())?;
            folder.try_lock_shared().ok()?;
            (folder.metadata().ok()?.nlink() > 0).then_some(folder)
        };
        (0..ATTEMPTS).find_map(open).map(|folder| Self { path, folder })
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        if self.folder.try_lock().is_ok() {
            let _ = fs::remove_dir(&self.path);
        }
    }
}
