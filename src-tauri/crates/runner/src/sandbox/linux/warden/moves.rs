//! Renames from one of the sandbox's mounts to another, such as a draft in `/tmp` that is saved into the project.
//! The kernel refuses those with `EXDEV`, though outside both ends may be on one mount.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{
    AtFlags, CWD, Mode, OFlags, RenameFlags, ResolveFlags, Statx, StatxAttributes, StatxFlags, openat2,
    renameat_with, statx,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::{Reply, Warden};
use crate::sandbox::confinement::Access;
use crate::sandbox::places::inside;

fn mount_of(path: &Path) -> Option<Statx> {
    statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::MNT_ID).ok()
}

/// The command could put a link on the way while the warden acts for it.
fn folder_of(path: &Path) -> io::Result<OwnedFd> {
    let (folder, flags) = (path.parent().unwrap_or(path), OFlags::PATH | OFlags::CLOEXEC);
    Ok(openat2(CWD, folder, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}

impl Warden {
    /// For a rename that has been checked. `None` if the kernel's own answer is the right one.
    pub(super) fn move_between_mounts(&self, from: &Path, to: &Path, flags: RenameFlags) -> Option<Reply> {
        let (confinement, folders) = (self.confinement(), [from.parent()?, to.parent()?]);
        (folders[0] != folders[1] && mount_of(folders[0])?.stx_mnt_id != mount_of(folders[1])?.stx_mnt_id)
            .then_some(())?;
        // Outside, no mount holds what is covered in here.
        let is_open = |path: &Path| {
            path.parent().is_some_and(|folder| confinement.access(folder) == Access::Write)
                && confinement.access(path) == Access::Write
                && inside(&confinement.places, path).next().is_none()
                && !mount_of(path).is_some_and(|own| own.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
        };
        (is_open(from) && is_open(to)).then_some(())?;
        let (from, to) = (from.to_owned(), to.to_owned());
        let moved = self.setting.outside.run(move || {
            let none = CapabilitySet::empty();
            set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
            let [old, new] = [&from, &to].map(|path| path.file_name().unwrap_or_default());
            Ok(renameat_with(folder_of(&from)?, old, folder_of(&to)?, new, flags)?)
        });
        Some(moved.into())
    }
}
