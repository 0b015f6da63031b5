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
use crate::walk::MOST_FILES;
use crate::{Undo, built};

/// How many names are looked at for credential files, and how many data files of unlisted names are looked into.
const MOST_NAMES: usize = 5000;
const MOST_UNLISTED: usize = 200;
pub(crate) const MOST_CREDENTIAL_BYTES: u64 = 256 << 10;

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
        files(root, MOST_FILES, |_, entry| {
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

impl Undo {
    /// The secrets that the credential files in these work trees now hold, to be hidden where one has been copied.
    #[must_use]
    pub fn secrets_on_disk(&self, roots: &[PathBuf]) -> Vec<String> {
        let (disk, mut found) = (RealDisk::default(), HashSet::<Name>::new());
        for root in roots {
            let mut looks_left = MOST_UNLISTED;
            files(root, MOST_NAMES, |folder, entry| {
                let name = entry.file_name();
                let looks = looks_left > 0 && may_be_unlisted_key(&name);
                looks_left -= usize::from(looks);
                if (looks || may_hold_credentials(folder, &name)) && holds_credentials(&entry.path(), &disk) {
                    found.insert(entry.path().into());
                }
                ControlFlow::Continue(())
            });
            // The last look at the work tree went to its end.
            let last = store::read::<Snapshot>(&self.folder().join(TREES).join(path_key(root)));
            let listed = last.into_iter().flat_map(|last| last.files);
            found.extend(listed.filter_map(|(name, state)| state.version()?.credentials().and(Some(name))));
        }
        let contents = found.iter().filter_map(|name| read_bytes(name.path(), MOST_CREDENTIAL_BYTES).ok());
        contents.flat_map(|content| secrets_of(&content)).collect()
    }
}
