//! Who may change the steps of a rebase. The person may go on with it outside, and it then runs its `exec` lines.

use std::path::Path;

use sayso_policy::permit::{Change, Why};
use sayso_store::read_bytes;

use super::Warden;
use super::calls::Caller;
use super::paths::Found;
use crate::sandbox::confinement::Use;

const STEPS: &str = "rebase-merge/git-rebase-todo";
const MAX_STEPS_BYTES: u64 = 16 << 20;

fn commands(steps: &Path) -> Option<Vec<String>> {
    let bytes = read_bytes(steps, MAX_STEPS_BYTES).ok()?;
    let is_command = |line: &&str| matches!(line.split_whitespace().next(), Some("x" | "exec"));
    Some(String::from_utf8_lossy(&bytes).lines().filter(is_command).map(str::to_owned).collect())
}

impl Warden {
    /// Git saves the steps by a rename after each one, and so does `sed -i` as its editor.
    pub(super) fn adds_no_command_to_rebase(&self, from: &Found, to: &Found) -> bool {
        let is_plain = to.path.ends_with(STEPS)
            && from.path.parent() == to.path.parent()
            && !from.path.is_symlink()
            && self.closed_to(&to.path, Use::Change(Change::Write)) == Some(Why::RunsLater);
        is_plain
            && commands(&from.path).is_some_and(|after| {
                let before = commands(&to.path).unwrap_or_default();
                after.iter().all(|command| before.contains(command))
            })
    }

    /// Git and its editor may. If a script has started that git, the person is asked.
    pub(super) fn may_edit_rebase(&self, caller: &Caller, path: &Path) -> bool {
        path.ends_with(STEPS)
            && self.with_parents(caller).any(|own| self.is_git(&own))
            && (self.confinement().permit.git.writes
                || self.services.may_script_git("a rebase's steps".as_ref()))
    }
}
