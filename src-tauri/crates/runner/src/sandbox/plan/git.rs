//! Protects what git runs or obeys later, and leaves the rest of a repository open so that commits work.

use std::fs;
use std::path::{Path, PathBuf};

use sayso_policy::places::PROJECT_RUNS_LATER;
use sayso_store::{read_text, resolve};

use super::Draft;
use super::pattern::typed_path;
use crate::sandbox::confinement::Access;

/// Folders under `.git/modules` that are looked at.
const MAX_MODULE_FOLDERS: usize = 500;

pub(super) fn protect(draft: &mut Draft, trees: &[PathBuf], nested: &[PathBuf], home: &Path) {
    for tree in trees.iter().chain(nested) {
        let dot_git = tree.join(".git");
        if dot_git.is_dir() {
            protect_repository(draft, &dot_git, tree, home);
        } else if dot_git.is_file() {
            draft.protect(&dot_git);
            let Some(target) = pointer(&dot_git) else { continue };
            let is_ours = trees.contains(tree);
            match target.parent().filter(|records| records.ends_with("worktrees")) {
                Some(records) if is_ours && trees.first().is_some_and(|main| records.starts_with(main)) => {
                    open_worktree(draft, &target);
                }
                None if is_ours && owns_submodule(&target, tree) => {
                    draft.access.insert(target.clone(), Access::Write);
                    protect_repository(draft, &target, tree, home);
                }
                _ => {}
            }
        } else if tree.join("HEAD").is_file() && tree.join("objects").is_dir() {
            protect_repository(draft, tree, tree, home);
        }
    }
}

fn protect_repository(draft: &mut Draft, git: &Path, tree: &Path, home: &Path) {
    protect_settings(draft, git);
    // A worktree's record says which repository's settings apply in it.
    if git.join("worktrees").exists() {
        draft.protect(&git.join("worktrees"));
    }
    for (key, value) in settings(git) {
        let named = |from: &Path| resolve(&typed_path(&value, from, home));
        match key.as_str() {
            "hookspath" if named(tree) != tree => draft.reserve(&named(tree)),
            "path" => draft.protect(&named(git)),
            _ => {}
        }
    }
    let mut folders = vec![git.join("modules")];
    for _ in 0..MAX_MODULE_FOLDERS {
        let Some(mut folder) = folders.pop() else { break };
        if folder.join("HEAD").exists() {
            protect_settings(draft, &folder);
            folder.push("modules");
        }
        folders.extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    }
}

fn protect_settings(draft: &mut Draft, git: &Path) {
    for name in PROJECT_RUNS_LATER.iter().filter_map(|name| name.strip_prefix(".git/")) {
        draft.protect(&git.join(name));
    }
    draft.reserve(&git.join("hooks"));
}

fn open_worktree(draft: &mut Draft, record: &Path) {
    draft.access.insert(record.to_owned(), Access::Write);
    for name in ["commondir", "gitdir", "config.worktree"] {
        draft.protect(&record.join(name));
    }
}

/// A `.git` file could point anywhere, so the repository has to point back.
fn owns_submodule(git: &Path, tree: &Path) -> bool {
    settings(git).iter().any(|(key, value)| key == "worktree" && resolve(&git.join(value)) == tree)
}

fn pointer(dot_git: &Path) -> Option<PathBuf> {
    let text = read_text(dot_git).ok()??;
    Some(resolve(&dot_git.parent()?.join(text.strip_prefix("gitdir:")?.trim())))
}

/// The keys, in lower case and without their sections, and their values.
fn settings(git: &Path) -> Vec<(String, String)> {
    let text = read_text(&git.join("config")).ok().flatten().unwrap_or_default();
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(key, value)| (key.trim().to_lowercase(), value.trim().trim_matches('"').to_owned())).collect()
}
