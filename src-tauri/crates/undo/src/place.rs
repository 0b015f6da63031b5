//! Puts one file, link or folder in its place. It goes down from the project's folder a name at a time, so it
//! never writes through a link, and it replaces a file by a rename, so a crash leaves the old one or the new.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, Mode, OFlags, RawMode};
use rustix::io::Errno;

/// The same names each time, so that a second try takes over what a crash left.
const DRAFT: &str = ".sayso-undo-draft";
const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

fn mode(bits: u32) -> Mode {
    Mode::from_raw_mode(bits as RawMode)
}

/// The project's folder that a path is in.
#[derive(Clone, Copy)]
pub(crate) struct Root<'a> {
    pub path: &'a Path,
    /// The mode for a folder that has to be made, if not the umask's.
    pub folder_mode: Option<u32>,
}

/// Does `act` in `folder`. If the folder is read-only, its owner may write in it for that long.
fn writing_in<T>(folder: impl AsFd, act: impl Fn() -> Result<T, Errno>) -> Result<T, Errno> {
    let refused = match act() {
        Err(Errno::ACCESS) => Errno::ACCESS,
        done => return done,
    };
    let bits = crate::state::mode_of(&fs::fstat(&folder)?);
    fs::fchmod(&folder, mode(bits | 0o200)).map_err(|_| refused)?;
    let done = act();
    fs::fchmod(&folder, mode(bits)).and(done)
}

fn open_or_make(above: BorrowedFd, name: &Path, folder_mode: Option<u32>) -> Result<OwnedFd, Errno> {
    let open = || fs::openat(above, name, FOLDER, Mode::empty());
    match open() {
        Err(Errno::NOENT) => {
            writing_in(above, || fs::mkdirat(above, name, mode(0o777)))?;
            let made = open()?;
            folder_mode.map_or(Ok(()), |bits| fs::fchmod(&made, mode(bits)))?;
            Ok(made)
        }
        opened => opened,
    }
}

/// Opens `folder`, which is in `root`, and makes what is missing of it. That may be `root` too, as after
/// `git worktree remove`.
fn enter(Root { path: root, folder_mode }: Root, folder: &Path) -> io::Result<OwnedFd> {
    let names = folder.strip_prefix(root).map_err(io::Error::other)?;
    let top = open_or_make(fs::CWD, root, folder_mode)?;
    Ok(names.iter().try_fold(top, |above, name| open_or_make(above.as_fd(), name.as_ref(), folder_mode))?)
}

/// For a folder that cannot be opened. Linux has no `chmod` that refuses a link.
#[cfg(target_os = "linux")]
fn change_closed(above: BorrowedFd, name: &OsStr, bits: u32) -> Result<(), Errno> {
    use std::os::fd::AsRawFd;
    let held = fs::openat(above, name, FOLDER | OFlags::PATH, Mode::empty())?;
    fs::chmod(format!("/proc/self/fd/{}", held.as_raw_fd()), mode(bits))
}

#[cfg(not(target_os = "linux"))]
fn change_closed(above: BorrowedFd, name: &OsStr, bits: u32) -> Result<(), Errno> {
    fs::chmodat(above, name, mode(bits), AtFlags::SYMLINK_NOFOLLOW)
}

pub(crate) fn folder(root: Root, path: &Path, bits: u32) -> io::Result<()> {
    match (enter(root, path), path.parent().zip(path.file_name())) {
        (Err(error), Some((above, name))) if error.kind() == io::ErrorKind::PermissionDenied => {
            let above = enter(root, above).map_err(|_| error)?;
            Ok(change_closed(above.as_fd(), name, bits)?)
        }
        (opened, _) => Ok(fs::fchmod(opened?, mode(bits))?),
    }
}

/// A file or link that is written beside its place. It is removed if it is never put there.
pub(crate) struct Draft {
    above: OwnedFd,
    own: String,
    name: OsString,
}

fn enter_above<'p>(root: Root, path: &'p Path) -> io::Result<(OwnedFd, &'p OsStr)> {
    let (above, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    Ok((enter(root, above)?, name))
}

impl Draft {
    /// `number` tells apart the drafts that are held at once.
    fn beside(root: Root, path: &Path, number: usize) -> io::Result<Self> {
        let (above, name) = enter_above(root, path)?;
        let draft = Self { above, own: format!("{DRAFT}{}", "~".repeat(number)), name: name.to_owned() };
        draft.discard();
        Ok(draft)
    }

    /// Another name for the file `other`.
    pub fn link(root: Root, path: &Path, number: usize, other: (Root, &Path)) -> io::Result<Self> {
        let (draft, (folder, name)) = (Self::beside(root, path, number)?, enter_above(other.0, other.1)?);
        writing_in(&draft.above, || fs::linkat(&folder, name, &draft.above, &draft.own, AtFlags::empty()))?;
        Ok(draft)
    }

    /// With no mode, `content` is the text of a link.
    pub fn write(
        root: Root,
        path: &Path,
        number: usize,
        bits: Option<u32>,
        mut content: impl Read,
    ) -> io::Result<Self> {
        let draft = Self::beside(root, path, number)?;
        let Self { above, own, .. } = &draft;
        if let Some(bits) = bits {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(writing_in(above, || fs::openat(above, own, flags, mode(0o600)))?);
            io::copy(&mut content, &mut file)?;
            fs::fchmod(&file, mode(bits))?;
        } else {
            let mut text = Vec::new();
            content.read_to_end(&mut text)?;
            writing_in(above, || fs::symlinkat(OsStr::from_bytes(&text), above, own))?;
        }
        Ok(draft)
    }

    pub fn place(&self) -> io::Result<()> {
        Ok(writing_in(&self.above, || fs::renameat(&self.above, &self.own, &self.above, &self.name))?)
    }

    fn discard(&self) {
        let _ = writing_in(&self.above, || fs::unlinkat(&self.above, &self.own, AtFlags::empty()));
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.discard();
    }
}
