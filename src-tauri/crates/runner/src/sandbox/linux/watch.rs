//! Protected paths that no mount can cover: those that are missing, and links. Whatever is in such a
//! place when the command ends is renamed, so that nothing runs it and nothing is lost.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::is_placeholder;

#[derive(Serialize, Deserialize)]
pub(crate) struct Watched {
    path: PathBuf,
    link: Option<PathBuf>,
}

impl Watched {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), link: fs::read_link(path).ok() }
    }

    /// Puts it back as it was. Gives the path, and where the file that was there is now.
    pub(crate) fn restore(&self) -> Option<(PathBuf, PathBuf)> {
        let Self { path, link } = self;
        if link.is_some() && fs::read_link(path).ok() == *link {
            return None;
        }
        let moved = set_aside(path).or_else(|error| {
            if error.kind() == std::io::ErrorKind::PermissionDenied {
                unlock_folders_above(path);
            }
            set_aside(path)
        });
        if let Some(target) = link {
            let _ = symlink(target, path);
        }
        Some((path.clone(), moved.ok()??))
    }
}

fn set_aside(path: &Path) -> std::io::Result<Option<PathBuf>> {
    match path.symlink_metadata() {
        Ok(found) if is_placeholder(path, &found) => return Ok(None),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
        Ok(_) => {}
    }
    let names = (1..).map(|n| {
        path.with_added_extension(if n == 1 { "blocked".to_owned() } else { format!("blocked-{n}") })
    });
    let Some(free) = { names }.find(|name| name.symlink_metadata().is_err()) else { return Ok(None) };
    fs::rename(path, &free).map(|()| Some(free))
}

/// The command may have made a folder read-only to keep its file in place.
fn unlock_folders_above(path: &Path) {
    let folders: Vec<&Path> = path.ancestors().skip(1).collect();
    for folder in folders.into_iter().rev() {
        if let Some(mode) =
            folder.metadata().ok().map(|found| found.mode()).filter(|mode| mode & 0o700 != 0o700)
        {
            let _ = fs::set_permissions(folder, Permissions::from_mode(mode | 0o700));
        }
    }
}
