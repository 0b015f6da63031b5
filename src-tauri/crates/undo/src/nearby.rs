//! Looks through a project by names alone, for the files that bear on a call but are not among its own.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::DirEntry;
use std::ops::ControlFlow;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};

use sayso_policy::secret::{holds_credentials, may_be_unlisted_key, may_hold_credentials, secrets_in};
use sayso_store::{RealDisk, path_key, read_bytes};

use crate::state::{Name, Snapshot};
use crate::store::{self, TREES};
use crate::walk::MAX_FILES;
use crate::{Undo, built};

/// How many names are looked at for credential files, and for how many of them one data file is looked into.
const MAX_NAMES: usize = 5000;
const NAMES_FOR_EACH_UNLISTED: usize = 25;
pub(crate) const MAX_CREDENTIAL_BYTES: u64 = 256 << 10;

/// Gives `visit` each file outside build folders with its folder, the nearest first, among the first `most` names.
fn files(root: &Path, mut most: usize, mut visit: impl FnMut(&Path, &DirEntry) -> ControlFlow<()>) {
    let mut waiting = VecDeque::from([root.to_owned()]);
    while let Some(folder) = waiting.pop_front().filter(|_| most > 0) {
        if folder != root && (folder.ends_with(".git") || built::is_built(&folder, root)) {
            continue;
        }
        for entry in folder.read_dir().into_iter().flatten().flatten().take(most) {
            most -= 1;
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push_back(entry.path());
            } else if visit(&folder, &entry).is_break() {
                return;
            }
        }
    }
}

/// Every name in `roots` of those of `paths` that have more than one, since writing to one changes them all.
pub(crate) fn hard_links<'p>(roots: &[PathBuf], paths: impl Iterator<Item = &'p Path>) -> Vec<PathBuf> {
    let linked = paths.filter_map(|path| path.symlink_metadata().ok());
    let linked = linked.filter(|file| file.is_file() && file.nlink() > 1);
    let linked: HashMap<_, _> = linked.map(|file| (file.ino(), file)).collect();
    let (count, mut found) = (linked.values().map(MetadataExt::nlink).sum::<u64>(), HashSet::new());
    for root in roots {
        if found.len() as u64 >= count {
            break;
        }
        files(root, MAX_FILES, |_, entry| {
            let is_same =
                |file: &std::fs::Metadata| entry.metadata().is_ok_and(|own| own.dev() == file.dev());
            found.extend(linked.get(&entry.ino()).is_some_and(is_same).then(|| entry.path()));
            if found.len() as u64 >= count { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    found.into_iter().collect()
}

pub(crate) fn secrets_of(content: &[u8]) -> Vec<String> {
    secrets_in(&String::from_utf8_lossy(content)).into_iter().map(str::to_owned).collect()
}

/// The credential files among the nearest `most` names in a work tree.
pub(crate) fn credential_files(root: &Path, most: usize) -> Vec<Name> {
    let (disk, mut found, mut looks_left) = (RealDisk::default(), Vec::new(), most / NAMES_FOR_EACH_UNLISTED);
    files(root, most, |folder, entry| {
        let name = entry.file_name();
        let looks = looks_left > 0 && may_be_unlisted_key(&name);
        looks_left -= usize::from(looks);
        if (looks || may_hold_credentials(folder, &name)) && holds_credentials(&entry.path(), &disk) {
            found.push(entry.path().into());
        }
        ControlFlow::Continue(())
    });
    found
}

pub(crate) fn secrets_in_files(files: &HashSet<Name>) -> Vec<String> {
    let contents = files.iter().filter_map(|name| read_bytes(name.path(), MAX_CREDENTIAL_BYTES).ok());
    contents.flat_map(|content| secrets_of(&content)).collect()
}

impl Undo {
    /// The secrets that the credential files in these work trees now hold, to be hidden where one has been copied.
    #[must_use]
    pub fn secrets_on_disk(&self, roots: &[PathBuf]) -> Vec<String> {
        let mut found = HashSet::<Name>::new();
        for root in roots {
            found.extend(credential_files(root, MAX_NAMES));
            // The last look at the work tree went to its end.
            let last = store::read::<Snapshot>(&self.folder().join(TREES).join(path_key(root)));
            let listed = last.into_iter().flat_map(|last| last.files);
            found.extend(listed.filter_map(|(name, state)| state.version()?.credentials().and(Some(name))));
        }
        secrets_in_files(&found)
    }
}
