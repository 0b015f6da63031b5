//! What git destroys beyond the files that it tracks and the paths that it is given.

use std::path::{Path, PathBuf};

use crate::act::Run;
use crate::stake::Fate;
use crate::words::is_among;

/// Each may bring a file that the present commit does not have.
const BRING_FILES: &str = "merge pull rebase cherry-pick revert am bisect read-tree checkout-index submodule subtree filter-branch filter-repo";

/// Whether the command may write the work tree from a commit other than the present one.
pub(crate) fn writes_another_commit(run: &Run) -> bool {
    let (call, mut names) = (&run.shape.call, run.shape.names());
    let Some(entry) = names.next().filter(|_| run.shape.key == "git") else { return false };
    let is_other = |word: &str| !matches!(word, "HEAD" | "@" | ".");
    let dashes = call.flags.iter().find(|flag| flag.name == "--").map_or(usize::MAX, |flag| flag.last);
    let names_one = call.operands.first().is_some_and(|(at, word)| *at < dashes && is_other(&word.text));
    let mut verbs = entry.split(' ').skip(1).chain(names);
    match verbs.next().unwrap_or_default() {
        "checkout" | "switch" => names_one,
        "reset" => names_one && ["--hard", "--merge", "--keep"].iter().any(|flag| call.has(flag)),
        "restore" => call.values("-s").any(|word| is_other(&word.text)),
        "stash" => verbs.next().is_some_and(|verb| is_among("pop apply branch", verb)),
        verb => is_among(BRING_FILES, verb) && !crate::stake::only_looks(run),
    }
}

/// `git worktree remove` also knows a worktree by the end of its path, wherever that is.
pub(crate) fn removed_worktrees<'r>(run: &Run, roots: &'r [PathBuf]) -> Vec<(&'r Path, Fate)> {
    let mut removed = Vec::new();
    if run.shape.names().next() != Some("git worktree remove") {
        return removed;
    }
    for (_, word) in &run.shape.call.operands {
        let fits = |root: &&PathBuf| !word.is_fixed() || root.ends_with(&word.text);
        let meant = roots.iter().skip(1).filter(fits);
        let fate = if word.is_fixed() && meant.clone().count() == 1 { Fate::Deleted } else { Fate::Risked };
        removed.extend(meant.map(|root| (root.as_path(), fate)));
    }
    removed
}
