//! Empty folders that hold the name of a protected place while commands run. Git does not see them.
//!
//! Commands may share one, so each holds a lock on it and the last removes it. It is known by its
//! sticky bit, so one that a crash left behind goes with the next command.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io::{self, ErrorKind, PipeWriter};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::sandbox::confinement::{Confinement, Kind};
use crate::sayso_program;

const MODE: u32 = 0o1700;
const ATTEMPTS: usize = 10;

#[derive(Default)]
pub(crate) struct Placeholders {
    held: Vec<(PathBuf, File)>,
    /// Removes them once the sandbox has ended, should this process be killed first.
    janitor: Option<(Child, PipeWriter)>,
}

pub(crate) fn is_placeholder(path: &Path, found: &Metadata) -> bool {
    is_marked(found) && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}

fn is_marked(found: &Metadata) -> bool {
    found.is_dir() && found.mode() & 0o5777 == MODE
}

impl Placeholders {
    /// Makes the reserved places. One that cannot be made is watched instead.
    pub(super) fn hold(confinement: &mut Confinement) -> io::Result<Self> {
        let mut placeholders = Self::default();
        for (path, place) in confinement.places.iter_mut().filter(|(_, place)| place.kind == Kind::Reserved) {
            match hold(path) {
                Ok(lock) => placeholders.held.push((path.clone(), lock)),
                Err(_) => place.kind = if path.exists() { Kind::File } else { Kind::Missing },
            }
        }
        if !placeholders.held.is_empty() {
            let (ended, lifeline) = io::pipe()?;
            let mut janitor = Command::new(sayso_program()?);
            janitor.args(["exec", "--tidy"]).args(placeholders.held.iter().map(|(path, _)| path));
            janitor.stdin(ended).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
            placeholders.janitor = Some((janitor.spawn()?, lifeline));
        }
        Ok(placeholders)
    }

    /// For the sandbox to hold open for as long as it lives.
    pub(crate) fn lifeline(&self) -> io::Result<Stdio> {
        self.janitor.as_ref().map_or(Ok(Stdio::null()), |(_, lifeline)| lifeline.try_clone().map(Stdio::from))
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        if let Some((janitor, _)) = &mut self.janitor {
            let _ = janitor.kill();
            let _ = janitor.wait();
        }
        for (path, lock) in self.held.drain(..) {
            let _ = lock.unlock();
            release(&path);
        }
    }
}

/// The janitor: waits for the end of standard input, then removes the placeholders that nobody holds.
pub fn tidy(placeholders: &[PathBuf]) -> io::Result<()> {
    // Its own share keeps another command's end from lifting the protection early.
    let held: Vec<File> = placeholders.iter().filter_map(|path| File::open(path).ok()).collect();
    held.iter().try_for_each(File::lock_shared)?;
    io::copy(&mut io::stdin(), &mut io::sink())?;
    drop(held);
    placeholders.iter().for_each(|path| release(path));
    Ok(())
}

fn hold(path: &Path) -> io::Result<File> {
    for _ in 0..ATTEMPTS {
        if let Err(error) = DirBuilder::new().mode(MODE).create(path)
            && error.kind() != ErrorKind::AlreadyExists
        {
            return Err(error);
        }
        // Another command's end may remove it at any moment before the lock is ours.
        let Ok(folder) = File::open(path) else { continue };
        folder.lock_shared()?;
        let (locked, current) = (folder.metadata()?, path.symlink_metadata());
        if current.is_ok_and(|current| current.is_dir() && current.ino() == locked.ino()) {
            return Ok(folder);
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

fn release(path: &Path) {
    let Ok(folder) = File::open(path) else { return };
    if folder.try_lock().is_ok()
        && folder.metadata().is_ok_and(|found| is_marked(&found))
        && fs::remove_dir(path).is_err_and(|error| error.kind() == ErrorKind::DirectoryNotEmpty)
    {
        // Someone outside the sandbox has put it to use.
        let _ = folder.set_permissions(Permissions::from_mode(0o755));
    }
}
