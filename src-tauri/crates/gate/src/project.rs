//! Finds the project that holds a folder. It reads git's files and never runs git, which would obey
//! a repository's own configuration.

use std::fs;
use std::path::{Path, PathBuf};

use sayso_store::git::pointer;
use sayso_store::{EnvStore, Paths, resolve};

use crate::disk;

/// The folders inside the boundary, with their links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    roots: Vec<PathBuf>,
    tree: Option<PathBuf>,
}

impl Project {
    /// The git work tree that holds `folder`, else the nearest of `added` that does, else `folder`.
    /// The home folder, and whatever holds it, is a project only if it is among `added`.
    #[must_use]
    pub fn find(paths: &Paths, added: &[PathBuf], folder: &Path) -> Self {
        if !folder.is_absolute() {
            return Self::default();
        }
        let (home, folder) = (paths.home(), resolve(folder));
        let mut below_home = folder.ancestors().take_while(|above| !home.starts_with(above));
        if let Some((roots, top)) = below_home.find_map(|above| Some((work_trees(above, home)?, above))) {
            return Self { roots, tree: Some(top.to_owned()) };
        }
        let added = added.iter().map(|path| resolve(&disk::absolute(path, home, home)));
        let nearest = added.filter(|path| folder.starts_with(path)).max_by_key(|path| path.as_os_str().len());
        // A folder that has env vars stays a project when one above it is added.
        let env = EnvStore::new(paths);
        let with_env = |top: PathBuf| {
            folder
                .ancestors()
                .take_while(|above| **above != *top)
                .find(|above| env.has(above))
                .map_or_else(|| top.clone(), Path::to_owned)
        };
        let root = nearest.map(with_env).or_else(|| (!home.starts_with(&folder)).then(|| folder.clone()));
        Self { roots: root.iter().cloned().collect(), tree: root }
    }

    /// The main folder, which names the project in rules, approvals and env vars.
    #[must_use]
    pub fn main(&self) -> Option<&Path> {
        self.roots.first().map(PathBuf::as_path)
    }

    /// The root that holds the folder it was found from.
    pub(crate) fn tree(&self) -> Option<&Path> {
        self.tree.as_deref()
    }

    pub(crate) fn branch(&self) -> Option<String> {
        sayso_store::git::branch(self.tree()?)
    }

    /// The main folder, then the linked worktrees.
    #[must_use]
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }
}

/// The work trees of the repository that has one at `top`.
fn work_trees(top: &Path, home: &Path) -> Option<Vec<PathBuf>> {
    let dot_git = top.join(".git");
    let common = if fs::metadata(&dot_git).ok()?.is_dir() {
        is_repository(&dot_git).then_some(dot_git)?
    } else {
        match common_folder(top) {
            Some(common) => common,
            // A submodule, or a worktree that its repository does not own up to.
            None => return Some(vec![top.to_owned()]),
        }
    };
    let mut linked: Vec<PathBuf> = fs::read_dir(common.join("worktrees"))
        .into_iter()
        .flatten()
        .filter_map(|record| linked_work_tree(&record.ok()?.path()))
        .collect();
    linked.sort();
    // A bare repository has no work tree of its own, so its folder names the project.
    let main = if common.ends_with(".git") { common.parent()? } else { &common };
    if home.starts_with(main) {
        return Some(vec![top.to_owned()]);
    }
    linked.retain(|tree| !home.starts_with(tree));
    linked.insert(0, main.to_owned());
    Some(linked)
}

/// An empty `.git` is no repository to git either.
fn is_repository(folder: &Path) -> bool {
    fs::symlink_metadata(folder.join("HEAD")).is_ok()
}

/// The repository that the linked worktree at `top` belongs to.
fn common_folder(top: &Path) -> Option<PathBuf> {
    let record = resolve(&pointer(&top.join(".git"), "gitdir:")?);
    let records = record.parent().filter(|records| records.ends_with("worktrees"))?;
    let common = records.parent().filter(|common| is_repository(common))?;
    (linked_work_tree(&record)? == top).then(|| common.to_owned())
}

/// The worktree that a record in `.git/worktrees` names, if it names the record in turn. Either file
/// alone can be written from inside one project, and would then pull another folder into it.
fn linked_work_tree(record: &Path) -> Option<PathBuf> {
    let named = pointer(&record.join("gitdir"), "").filter(|path| path.ends_with(".git"))?;
    let tree = resolve(named.parent()?);
    let back = pointer(&tree.join(".git"), "gitdir:")?;
    (back == record || resolve(&back) == record).then_some(tree)
}
