//! Builds a command's view of the files, in this thread's own mount namespace, and keeps its covers on.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, StatxAttributes, StatxFlags};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind_recursive, mount_change, unmount,
};
use sayso_policy::permit::SHARED_BY_TOOLS;

use super::sys::set_read_only;
use crate::sandbox::confinement::{Access, Confinement};
use crate::sandbox::places::inside;

const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];
/// Holds the files that are mounted over hidden ones.
const STAND_INS: &str = "/dev/.sayso";

/// The mounts that lie on the person's own files. The kernel drops one when that file is replaced from outside.
pub(super) struct Covers {
    /// What is mounted on each path. `None` for an empty folder.
    sources: Mutex<BTreeMap<PathBuf, Option<PathBuf>>>,
    stand_in_device: u64,
}

struct Builder<'a> {
    confinement: &'a Confinement,
    /// The folders that an empty one is mounted on, each as it was before.
    emptied: Vec<(&'a Path, OwnedFd)>,
    covers: BTreeMap<PathBuf, Option<PathBuf>>,
}

fn empty_folder(path: &Path, mode: &std::ffi::CStr) -> io::Result<()> {
    Ok(mount("tmpfs", path, "tmpfs", MountFlags::NOSUID, mode)?)
}

fn open_place(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | OFlags::NOFOLLOW, Mode::empty())?)
}

fn cover(path: &Path, source: Option<&Path>) -> io::Result<()> {
    match source {
        Some(source) => mount_bind_recursive(source, path)?,
        None => empty_folder(path, c"mode=0")?,
    }
    set_read_only(path, true, true)
}

/// `copies` are more files to put in the place of the real ones. `cwd` is there afterwards, if only as an empty folder.
pub(super) fn build(
    confinement: &Confinement,
    copies: &BTreeMap<PathBuf, String>,
    cwd: &Path,
    shared_memory: Option<&Path>,
) -> io::Result<Covers> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    set_read_only(Path::new("/"), true, true)?;
    if confinement.access(Path::new("/")) == Access::Write {
        make_writable(Path::new("/"));
    }
    devices(shared_memory)?;
    let mut builder = Builder { confinement, emptied: Vec::new(), covers: BTreeMap::new() };
    let mut places: BTreeMap<&Path, Access> =
        confinement.pinned.iter().map(|git| (git.as_path(), Access::Write)).collect();
    places.extend(confinement.places.iter().map(|(path, access)| (path.as_path(), *access)));
    places.extend(copies.keys().map(|path| (path.as_path(), Access::Read)));
    // In path order, a mount comes after the one that it lies in.
    for (path, access) in places.into_iter().filter(|(path, _)| path.parent().is_some()) {
        match builder.place(path, access, copies.get(path), cwd) {
            // It has gone since the plan was made.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => result
                .map_err(|error| io::Error::other(format!("cannot mount {}: {error}", path.display())))?,
        }
    }
    let is_emptied = |path: &Path| matches!(confinement.access(path), Access::Hidden | Access::Scratch);
    for (link, target) in confinement.links.iter().filter(|(link, _)| link.parent().is_some_and(is_emptied)) {
        let _ = link.parent().map(fs::create_dir_all);
        let _ = symlink(target, link);
    }
    // A tool that cannot make its own folder should name that one, and not the one that all share.
    let shared =
        SHARED_BY_TOOLS.iter().filter(|name| name.starts_with('.')).map(|name| confinement.home.join(name));
    shared.filter(|folder| is_emptied(folder)).for_each(|folder| drop(fs::create_dir_all(folder)));
    let runtime = PathBuf::from(format!("/run/user/{}", rustix::process::getuid().as_raw()));
    if is_emptied(&runtime) {
        let _ = fs::create_dir_all(&runtime)
            .and_then(|()| fs::set_permissions(&runtime, PermissionsExt::from_mode(0o700)));
    }
    let _ = fs::create_dir_all(cwd);
    for (folder, _) in
        builder.emptied.iter().filter(|(folder, _)| confinement.access(folder) == Access::Hidden)
    {
        set_read_only(folder, true, false)?;
    }
    set_read_only(Path::new("/dev"), true, false)?;
    std::env::set_current_dir("/")?;
    Ok(Covers { sources: Mutex::new(builder.covers), stand_in_device: fs::metadata(STAND_INS)?.dev() })
}

/// A mount that was read-only outside stays so.
fn make_writable(path: &Path) {
    let _ = set_read_only(path, false, true).or_else(|_| set_read_only(path, false, false));
}

fn devices(shared_memory: Option<&Path>) -> io::Result<()> {
    let dev = Path::new("/dev");
    rustix::process::fchdir(open_place(dev)?)?;
    empty_folder(dev, c"mode=755")?;
    for name in DEVICES.into_iter().filter(|name| Path::new(name).exists()) {
        File::create(dev.join(name))?;
        mount_bind_recursive(name, dev.join(name))?;
    }
    DEVICE_LINKS.iter().try_for_each(|(name, target)| symlink(target, dev.join(name)))?;
    ["/dev/pts", "/dev/shm", STAND_INS].into_iter().try_for_each(fs::create_dir)?;
    mount(
        "devpts",
        "/dev/pts",
        "devpts",
        MountFlags::NOSUID | MountFlags::NOEXEC,
        c"newinstance,ptmxmode=0666,mode=620",
    )?;
    let shm = Path::new("/dev/shm");
    match shared_memory.and_then(|folder| folder.strip_prefix(dev).ok()) {
        Some(folder) if mount_bind_recursive(folder, shm).is_ok() => set_read_only(shm, false, false),
        _ => empty_folder(shm, c"mode=1777"),
    }
}

impl<'a> Builder<'a> {
    fn place(&mut self, path: &'a Path, access: Access, copy: Option<&String>, cwd: &Path) -> io::Result<()> {
        let around = path.parent().map_or(Access::Read, |folder| self.confinement.access(folder));
        let is_bare = matches!(around, Access::Hidden | Access::Scratch);
        // The real thing is reached through the folder that was emptied.
        let emptied = self
            .emptied
            .iter()
            .rev()
            .find_map(|(folder, before)| Some((path.strip_prefix(folder).ok()?, before)));
        let source = match emptied.filter(|_| is_bare) {
            Some((rest, before)) => rustix::process::fchdir(before).map(|()| rest)?,
            None => path,
        };
        if let Some(text) = copy.filter(|_| is_bare) {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            return fs::write(path, text);
        }
        let found = match source.symlink_metadata() {
            // Such as a socket in another user's folder. The command cannot get there either.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(()),
            found => found?,
        };
        if found.is_symlink() || (is_bare && access == Access::Hidden && !found.is_dir()) {
            return Ok(());
        }
        if is_bare && found.is_dir() {
            fs::create_dir_all(path)?;
        } else if is_bare {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create(path)?;
        }
        let has_exceptions =
            || inside(&self.confinement.places, path).next().is_some() || cwd.starts_with(path);
        let over = match (access, copy) {
            (Access::Hidden | Access::Scratch, None)
                if found.is_dir()
                    && (access == Access::Scratch || has_exceptions() || around != Access::Write) =>
            {
                let before = open_place(source)?;
                empty_folder(path, c"mode=755")?;
                self.emptied.push((path, before));
                return Ok(());
            }
            (Access::Hidden, None) if found.is_dir() => None,
            (Access::Hidden | Access::Scratch, _) | (_, Some(_)) => Some(self.stand_in(&found, copy)?),
            (Access::Read, None) if around == Access::Write => Some(path.to_owned()),
            // All that was there before is read-only, and so is a copy of its mount.
            (Access::Read, None) if is_bare => {
                return mount_bind_recursive(source, path)
                    .map_err(Into::into)
                    .and_then(|()| set_read_only(path, true, true));
            }
            (Access::Read, None) => return Ok(()),
            (Access::Write, None) => {
                return Ok(mount_bind_recursive(source, path).map(|()| make_writable(path))?);
            }
        };
        cover(path, over.as_deref())?;
        self.covers.insert(path.to_owned(), over);
        Ok(())
    }

    /// A file of the same size and mode, so that a program which only looks at it behaves as it would outside.
    fn stand_in(&self, real: &fs::Metadata, copy: Option<&String>) -> io::Result<PathBuf> {
        let path = Path::new(STAND_INS).join(self.covers.len().to_string());
        let mut file = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(real.permissions().mode() & 0o777)
            .open(&path)?;
        match copy {
            Some(text) => io::Write::write_all(&mut file, text.as_bytes())?,
            None => file.set_len(real.len())?,
        }
        Ok(path)
    }
}

impl Covers {
    pub(super) fn is_stand_in(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|found| found.dev() == self.stand_in_device)
    }

    /// Uncovers one file for good.
    pub(super) fn lift(&self, path: &Path) {
        let was_covered = self.sources.lock().unwrap_or_else(PoisonError::into_inner).remove(path).is_some();
        if was_covered || self.is_stand_in(path) {
            let _ = unmount(path, UnmountFlags::DETACH | UnmountFlags::NOFOLLOW);
        }
    }

    /// Takes off the covers that only keep `path`, or a folder above it, from being changed.
    pub(super) fn lift_read_only(&self, path: &Path) {
        let is_read_only = |above: &&Path| {
            let sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
            sources.get(*above).is_some_and(|source| source.as_deref() == Some(above))
        };
        path.ancestors().filter(is_read_only).for_each(|above| self.lift(above));
    }

    /// Puts back the covers that were dropped.
    pub(super) fn restore(&self) {
        for (path, source) in self.sources.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let found = rustix::fs::statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::TYPE);
            if found.is_ok_and(|found| !found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
                && !path.is_symlink()
            {
                // If it cannot be, the warden still refuses the path by its name.
                let _ = cover(path, source.as_deref());
            }
        }
    }
}
