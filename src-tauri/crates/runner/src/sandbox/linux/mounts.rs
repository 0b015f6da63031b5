//! Builds a command's view of the files, in this thread's own mount namespace, and keeps its covers on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, StatxAttributes, StatxFlags, statat};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind_recursive, mount_change, unmount,
};
use sayso_policy::permit::SHARED_BY_TOOLS;

use super::sys::set_read_only;
use crate::sandbox::confinement::{Access, Confinement};
use crate::sandbox::places::{inside, nearest};

const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];
/// Holds the files that are mounted over hidden ones, and those that exist only for the command.
pub(super) const STAND_INS: &str = "/dev/.sayso";

/// The mounts that lie on the person's own files. The kernel drops one when that file is replaced from outside.
pub(super) struct Covers {
    /// What is mounted on each path. `None` for an empty folder.
    sources: Mutex<BTreeMap<PathBuf, Option<PathBuf>>>,
    stand_in_device: u64,
    /// The folders that an empty one is mounted on, each as it was before.
    emptied: Mutex<Vec<(PathBuf, OwnedFd)>>,
}

struct Builder<'a> {
    confinement: &'a Confinement,
    emptied: &'a mut Vec<(PathBuf, OwnedFd)>,
    covers: &'a mut BTreeMap<PathBuf, Option<PathBuf>>,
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
    let (mut emptied, mut covers) = (Vec::new(), BTreeMap::new());
    let mut builder = Builder { confinement, emptied: &mut emptied, covers: &mut covers };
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
    builder.link();
    let is_emptied = |path: &Path| is_bare(confinement.access(path));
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
    builder.set_read_only(true)?;
    let stand_in_device = fs::metadata(STAND_INS)?.dev();
    Ok(Covers { sources: Mutex::new(covers), stand_in_device, emptied: Mutex::new(emptied) })
}

/// Whether a folder with this access is an empty one of the sandbox's own.
fn is_bare(access: Access) -> bool {
    matches!(access, Access::Hidden | Access::Scratch)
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

impl Builder<'_> {
    fn link(&self) {
        let in_emptied =
            |link: &Path| link.parent().is_some_and(|folder| is_bare(self.confinement.access(folder)));
        for (link, target) in self.confinement.links.iter().filter(|(link, _)| in_emptied(link)) {
            let _ = link.parent().map(fs::create_dir_all);
            let _ = symlink(target, link);
        }
    }

    /// For the sandbox's own folders.
    fn set_read_only(&self, read_only: bool) -> io::Result<()> {
        std::env::set_current_dir("/")?;
        let emptied = self.emptied.iter().map(|(folder, _)| folder.as_path());
        let hidden = emptied.filter(|folder| self.confinement.access(folder) == Access::Hidden);
        hidden.chain([Path::new("/dev")]).try_for_each(|folder| set_read_only(folder, read_only, false))
    }

    /// The path from the nearest folder that was emptied, and that folder as it was before.
    fn below_emptied<'p>(&self, path: &'p Path) -> Option<(&'p Path, &OwnedFd)> {
        let below = self
            .emptied
            .iter()
            .filter_map(|(folder, before)| Some((path.strip_prefix(folder).ok()?, before)));
        below.min_by_key(|(rest, _)| rest.as_os_str().len())
    }

    /// Whether the name in an emptied folder still leads to what is mounted there.
    fn is_current(&self, path: &Path) -> bool {
        let real = self
            .below_emptied(path)
            .and_then(|(rest, before)| statat(before, rest, AtFlags::SYMLINK_NOFOLLOW).ok());
        let shown = statat(CWD, path, AtFlags::SYMLINK_NOFOLLOW).ok();
        real.map(|real| (real.st_dev, real.st_ino)) == shown.map(|shown| (shown.st_dev, shown.st_ino))
    }

    fn place(&mut self, path: &Path, access: Access, copy: Option<&String>, cwd: &Path) -> io::Result<()> {
        let around = path.parent().map_or(Access::Read, |folder| self.confinement.access(folder));
        let is_bare = is_bare(around);
        // The real thing is reached through the folder that was emptied.
        let source = match self.below_emptied(path).filter(|_| is_bare) {
            Some((rest, before)) => rustix::process::fchdir(before).map(|()| rest)?,
            None => path,
        };
        if let Some(text) = copy.filter(|_| is_bare || path.starts_with(STAND_INS)) {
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
                self.emptied.push((path.to_owned(), before));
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
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let path = Path::new(STAND_INS).join(COUNT.fetch_add(1, Ordering::Relaxed).to_string());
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

    /// Uncovers one file, and gives its stand-in with the real content, for a program that has already looked at that.
    pub(super) fn lift_into_stand_in(&self, path: &Path) -> io::Result<File> {
        let source = self.sources.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned().flatten();
        self.lift(path);
        let stand_in =
            source.filter(|source| source.starts_with(STAND_INS)).ok_or(io::ErrorKind::NotFound)?;
        let dev = Path::new("/dev");
        set_read_only(dev, false, false)?;
        let filled = fs::copy(path, &stand_in).and_then(|_| File::open(&stand_in));
        let removed = fs::remove_file(&stand_in);
        set_read_only(dev, true, false).and(removed).and(filled)
    }

    /// Takes off the covers that only keep `path`, or a folder above it in the project, from being changed.
    pub(super) fn lift_read_only(&self, path: &Path, confinement: &Confinement) {
        let is_read_only = |above: &&Path| {
            let sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
            sources.get(*above).is_some_and(|source| source.as_deref() == Some(above))
        };
        path.ancestors()
            .take_while(|above| confinement.in_project(above))
            .filter(is_read_only)
            .for_each(|above| self.lift(above));
    }

    /// Shows what `new` has in the folders that `old` hides, and its copies. Nothing else is mounted anew, so `new` is
    /// left with the places that hold from now on. False if nothing has changed.
    pub(super) fn renew(&self, old: &Confinement, new: &mut Confinement) -> io::Result<bool> {
        let mut covers = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        let mut emptied = self.emptied.lock().unwrap_or_else(PoisonError::into_inner);
        let in_hidden =
            |path: &Path| path.parent().is_some_and(|folder| old.access(folder) == Access::Hidden);
        let before = Builder { confinement: old, emptied: &mut emptied, covers: &mut covers };
        let all: BTreeSet<&PathBuf> =
            [old, new].into_iter().flat_map(|plan| plan.places.keys().chain(plan.copies.keys())).collect();
        let (mut places, mut changed) = (old.places.clone(), BTreeMap::new());
        for path in all {
            let is_stale = || {
                in_hidden(path)
                    && !old.copies.contains_key(path)
                    && inside(&old.places, path).next().is_none()
                    && match old.access(path) {
                        Access::Hidden => new.access(path) != Access::Hidden,
                        Access::Read | Access::Write => !before.is_current(path),
                        Access::Scratch => false,
                    }
            };
            let is_recopied = old.copies.get(path) != new.copies.get(path);
            if nearest(&changed, path).is_some() || is_stale() || (is_recopied && in_hidden(path)) {
                places.insert(path.clone(), new.access(path));
                changed.insert(path.clone(), ());
            } else if is_recopied {
                changed.insert(path.clone(), ());
            }
        }
        if changed.is_empty() && old.links == new.links {
            return Ok(false);
        }
        new.places = places;
        let mut builder = Builder { confinement: new, emptied: &mut emptied, covers: &mut covers };
        let renewed = builder.set_read_only(false).and_then(|()| {
            for path in changed.keys() {
                let (copy, is_own) =
                    (new.copies.get(path), path.parent().is_some_and(|up| is_bare(new.access(up))));
                if is_own {
                    let _ = unmount(path, UnmountFlags::DETACH | UnmountFlags::NOFOLLOW);
                    // It fails on a mount, through which the person's own file would be written.
                    if path.is_file() {
                        fs::remove_file(path)?;
                    }
                } else if copy.is_none() && old.copies.contains_key(path) {
                    builder.covers.remove(path);
                    let _ = unmount(path, UnmountFlags::DETACH | UnmountFlags::NOFOLLOW);
                    continue;
                }
                let access = if copy.is_some() { Access::Read } else { new.access(path) };
                match builder.place(path, access, copy, Path::new("/")) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    result => result?,
                }
            }
            builder.link();
            Ok(true)
        });
        builder.set_read_only(true).and(renewed)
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
