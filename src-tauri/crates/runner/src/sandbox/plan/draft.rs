//! The confinement before any rule is applied: what is writable, and what is protected in there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sayso_policy::places::PROJECT_RUNS_LATER;
use sayso_store::resolve;

use super::AGENT_FOLDERS;
use crate::sandbox::confinement::{Access, nearest};

#[derive(Default)]
pub(super) struct Draft {
    pub(super) access: BTreeMap<PathBuf, Access>,
    pub(super) links: BTreeSet<PathBuf>,
    pub(super) reserved: BTreeSet<PathBuf>,
}

impl Draft {
    pub(super) fn access(&self, path: &Path) -> Access {
        nearest(&self.access, path).copied().unwrap_or(Access::Read)
    }

    /// Where `path` leads, with each link on the way that the command could replace kept in place.
    /// `None` if nothing is there and the command could put nothing there.
    pub(super) fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        if path.symlink_metadata().is_err() && self.access(path) != Access::Write {
            return None;
        }
        let writable = || {
            path.ancestors()
                .take_while(|part| part.parent().is_some_and(|above| self.access(above) == Access::Write))
        };
        if self.access(path) == Access::Write && !writable().any(Path::is_symlink) {
            return Some(path.to_owned());
        }
        let links: Vec<PathBuf> = writable()
            .filter(|part| part.is_symlink())
            .filter_map(|link| Some(resolve(link.parent()?).join(link.file_name()?)))
            .collect();
        self.links.extend(links);
        Some(resolve(path))
    }

    pub(super) fn protect(&mut self, path: &Path) {
        if let Some(real) = self.follow(path).filter(|real| self.access(real) == Access::Write) {
            self.access.insert(real, Access::Read);
        }
    }

    pub(super) fn reserve(&mut self, path: &Path) {
        self.protect(path);
        self.reserved.insert(path.to_owned());
    }

    pub(super) fn protect_project(&mut self, tree: &Path, home: &Path) {
        for folder in AGENT_FOLDERS {
            // An agent that is in use may pick up new settings while the command still runs.
            if home.join(folder).exists() {
                self.reserve(&tree.join(folder))
            } else {
                self.protect(&tree.join(folder))
            }
        }
        for name in PROJECT_RUNS_LATER.iter().filter(|name| !name.starts_with(".git/")) {
            self.protect(&tree.join(name));
        }
    }

    /// For another project, where the person may be making such files right now.
    pub(super) fn protect_existing(&mut self, tree: &Path) {
        let names = AGENT_FOLDERS.iter().chain(PROJECT_RUNS_LATER).filter(|name| !name.starts_with(".git/"));
        names.map(|name| tree.join(name)).filter(|path| path.exists()).for_each(|path| self.protect(&path));
    }
}
