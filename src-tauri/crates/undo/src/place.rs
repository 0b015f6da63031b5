//! Puts one file, link or folder in its place. It goes down from the project's folder a name at a time, so it
//! never writes through a link, and it replaces a file by a rename, so a crash leaves the old one or the new.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, Mode, OFlags, RawMode};
use rustix::io::Errno;

/// One name for all, so that a second try takes over what a crash left.
const DRAFT: &str = ".sayso-undo-draft";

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

/// Opens `folder`, which is in `root`, and makes what is missing of it.
fn enter(Root { path: root, folder_mode }: Root, folder: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let names = folder.strip_prefix(root).map_err(io::Error::other)?;
    names.iter().try_fold(fs::open(root, flags, Mode::empty())?, |above, name| {
        match fs::openat(&above, name, flags, Mode::empty()) {
            Err(Errno::NOENT) => {
                fs::mkdirat(&above, name, mode(0o777))?;
                let made = fs::openat(&above, name, flags, Mode::empty())?;
                folder_mode.map_or(Ok(()), |bits| fs::fchmod(&made, mode(bits)))?;
                Ok(made)
            }
            opened => Ok(opened?),
        }
    })
}

pub(crate) fn folder(root: Root, path: &Path, bits: u32) -> io::Result<()> {
    Ok(fs::fchmod(enter(root, path)?, mode(bits))?)
}

/// With no mode, `content` is the text of a link. `may_replace` has the last word, just before the rename.
pub(crate) fn file(
    root: Root,
    path: &Path,
    bits: Option<u32>,
    mut content: impl Read,
    may_replace: impl Fn() -> bool,
) -> io::Result<bool> {
    let (Some(above), Some(name)) = (path.parent(), path.file_name()) else { return Ok(false) };
    let above = enter(root, above)?;
    let discard = || fs::unlinkat(&above, DRAFT, AtFlags::empty());
    let _ = discard();
    let mut fill = || -> io::Result<bool> {
        if let Some(bits) = bits {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut draft = File::from(fs::openat(&above, DRAFT, flags, mode(0o600))?);
            io::copy(&mut content, &mut draft)?;
            fs::fchmod(&draft, mode(bits))?;
        } else {
            let mut text = Vec::new();
            content.read_to_end(&mut text)?;
            fs::symlinkat(OsStr::from_bytes(&text), &above, DRAFT)?;
        }
        Ok(may_replace() && fs::renameat(&above, DRAFT, &above, name).map(|()| true)?)
    };
    let placed = fill();
    let _ = discard();
    placed
}
