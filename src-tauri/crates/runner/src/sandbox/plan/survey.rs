//! One walk of the project, from the top and from the command's folder, for what must be covered before the
//! command starts. It looks at a fixed amount, however large the project is and however many rules there are.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use sayso_policy::places::BUILD_OUTPUT;
use sayso_policy::secret::may_hold_credentials;

use super::home::names;
use crate::sandbox::confinement::{Confinement, Zone};

/// How many folders and names are looked at for credentials alone, and when a Deny rule has a glob.
const FOR_CREDENTIALS: (usize, usize) = (80, 2000);
const FOR_GLOBS: (usize, usize) = (2000, 20_000);

#[derive(Default)]
pub(super) struct Survey {
    /// What may be a credential, or be denied.
    pub suspects: Vec<PathBuf>,
    /// The work trees of the project, of the repositories in it, and of those at the top of an allowed path.
    pub repositories: Vec<PathBuf>,
    pub sockets: Vec<PathBuf>,
}

impl Confinement {
    pub(super) fn survey(&self, cwd: &Path) -> Survey {
        let mut found = Survey::default();
        let (globs, plain): (Vec<_>, Vec<_>) = self.fence.denied().partition(|(_, has_glob)| *has_glob);
        found.suspects.extend(plain.into_iter().map(|(base, _)| base.to_owned()));
        let on_the_way = cwd.ancestors().take_while(|above| self.in_project(above));
        let starts = on_the_way
            .chain(self.roots.iter().map(PathBuf::as_path))
            .chain(globs.iter().map(|(base, _)| *base));
        let mut queue: VecDeque<PathBuf> = starts.map(Path::to_owned).collect();
        let (mut seen, may_deny) = (HashSet::new(), self.fence.may_deny_by_name());
        let (most_folders, mut names_left) = if globs.is_empty() { FOR_CREDENTIALS } else { FOR_GLOBS };
        while let Some(folder) = queue.pop_front().filter(|_| seen.len() < most_folders && names_left > 0) {
            if !seen.insert(folder.clone()) {
                continue;
            }
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(names_left) {
                names_left -= 1;
                let (name, is_folder) =
                    (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let is_own = !name.as_encoded_bytes().starts_with(b".")
                    && !BUILD_OUTPUT.iter().any(|output| name == *output);
                if name == ".git" {
                    found.repositories.push(folder.clone());
                } else if (!is_folder && may_hold_credentials(&folder, &name))
                    || (!globs.is_empty() && may_deny(&name) && self.fence.denies(&entry.path()))
                {
                    found.suspects.push(entry.path());
                } else if entry.file_type().is_ok_and(|kind| kind.is_socket()) {
                    found.sockets.push(entry.path());
                } else if is_folder && is_own && self.zone(&folder) != Zone::Hidden {
                    queue.push_back(entry.path());
                }
            }
        }
        let allowed = self.zones.iter().filter(|(path, zone)| **zone == Zone::Work && !self.in_project(path));
        let others =
            allowed.flat_map(|(folder, _)| names(folder).map(|entry| entry.path()).chain([folder.clone()]));
        found.repositories.extend(others.filter(|other| !other.is_symlink() && other.join(".git").exists()));
        found.repositories.extend(self.roots.iter().cloned());
        found.repositories.sort();
        found.repositories.dedup();
        found
    }
}
