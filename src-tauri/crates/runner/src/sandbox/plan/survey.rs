//! One walk of the project, from the top and from the command's folder, for what must be covered before the
//! command starts. It looks at a fixed amount, however large the project is and however many rules there are.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use sayso_policy::places::BUILD_OUTPUT;
use sayso_policy::secret::{holds_credentials, may_be_unlisted_key, may_hold_credentials};

use super::home::names;
use crate::sandbox::confinement::{Confinement, Zone};

/// How many folders and names are looked at for credentials alone, and when a Deny rule has a glob.
const FOR_CREDENTIALS: (usize, usize) = (80, 2000);
const FOR_GLOBS: (usize, usize) = (2000, 20_000);
/// How many data files of unlisted names are looked into.
const MAX_UNLISTED: usize = 200;

#[derive(Default)]
pub(super) struct ProjectScan {
    /// What may be a credential, or be denied.
    pub suspects: Vec<PathBuf>,
    /// The work trees of the project, of the repositories in it, and of those at the top of an allowed path.
    pub repositories: Vec<PathBuf>,
    pub sockets: Vec<PathBuf>,
    pub links: Vec<PathBuf>,
}

/// Goes through folders breadth first. `visit` gets each name with its folder, and says whether one may be entered.
fn walk<'a>(
    starts: impl Iterator<Item = &'a Path>,
    (most_folders, mut names_left): (usize, usize),
    mut visit: impl FnMut(&Path, &fs::DirEntry) -> bool,
) {
    let (mut queue, mut seen) = (starts.map(Path::to_owned).collect::<VecDeque<_>>(), HashSet::new());
    while let Some(folder) = queue.pop_front().filter(|_| seen.len() < most_folders && names_left > 0) {
        if !seen.insert(folder.clone()) {
            continue;
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(names_left) {
            names_left -= 1;
            let name = entry.file_name();
            let is_own = !name.as_encoded_bytes().starts_with(b".")
                && !BUILD_OUTPUT.iter().any(|output| name == *output);
            if visit(&folder, &entry) && is_own && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                queue.push_back(entry.path());
            }
        }
    }
}

fn as_link(entry: &fs::DirEntry) -> Option<PathBuf> {
    entry.file_type().is_ok_and(|kind| kind.is_symlink()).then(|| entry.path())
}

/// The links that a survey from these folders comes by.
pub(in crate::sandbox) fn links<'a>(starts: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let mut found = Vec::new();
    walk(starts, FOR_CREDENTIALS, |_, entry| {
        found.extend(as_link(entry));
        true
    });
    found
}

impl Confinement {
    pub(super) fn survey(&self, cwd: &Path) -> ProjectScan {
        let mut found = ProjectScan::default();
        let (globs, plain): (Vec<_>, Vec<_>) = self.fence.denied().partition(|(_, has_glob)| *has_glob);
        found.suspects.extend(plain.into_iter().map(|(base, _)| base.to_owned()));
        let on_the_way = cwd.ancestors().take_while(|above| self.in_project(above));
        let starts = on_the_way
            .chain(self.roots.iter().map(PathBuf::as_path))
            .chain(globs.iter().map(|(base, _)| *base));
        let (may_deny, mut looks_left) = (self.fence.may_deny_by_name(), MAX_UNLISTED);
        walk(starts, if globs.is_empty() { FOR_CREDENTIALS } else { FOR_GLOBS }, |folder, entry| {
            let (name, is_folder) = (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            found.links.extend(as_link(entry));
            if name == ".git" {
                found.repositories.push(folder.to_owned());
                return false;
            }
            let looks = !is_folder && looks_left > 0 && may_be_unlisted_key(&name);
            looks_left -= usize::from(looks);
            let is_suspect = (!is_folder && may_hold_credentials(folder, &name))
                || (looks && holds_credentials(&entry.path(), &self.disk))
                || (!globs.is_empty() && may_deny(&name) && self.fence.denies(&entry.path()));
            found.suspects.extend(is_suspect.then(|| entry.path()));
            let is_socket = !is_suspect && entry.file_type().is_ok_and(|kind| kind.is_socket());
            found.sockets.extend(is_socket.then(|| entry.path()));
            is_folder && !is_suspect && self.zone(folder) != Zone::Hidden
        });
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
