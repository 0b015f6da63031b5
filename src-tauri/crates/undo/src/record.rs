//! What the store says of a call: the state before it while it runs, and then what it changed.

use std::path::{Path, PathBuf};

use gix_hash::ObjectId;
use sayso_store::path_key;
use serde::{Deserialize, Deserializer, Serialize};

use crate::repo::Commit;
use crate::scope::Scope;
use crate::state::{Name, Snapshot, State, Version, mode_of};

pub(crate) fn file_name(id: u64, project: &Path) -> String {
    format!("{id}-{}", path_key(project))
}

pub(crate) fn id_of(file: &Path) -> Option<u64> {
    file.file_name()?.to_str()?.split_once('-')?.0.parse().ok()
}

/// The records in `folder`, of one project or of all, the newest first.
pub(crate) fn listed(folder: &Path, project: Option<&Path>) -> Vec<(u64, PathBuf)> {
    let key = project.map(path_key).unwrap_or_default();
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let ours = files.filter(|file| file.file_name().as_encoded_bytes().ends_with(key.as_bytes()));
    let mut found: Vec<_> = ours.filter_map(|file| Some((id_of(&file.path())?, file.path()))).collect();
    found.sort_unstable_by_key(|(id, _)| std::cmp::Reverse(*id));
    found
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Open {
    /// In nanoseconds since 1970.
    pub time: i64,
    pub scope: Scope,
    pub before: Snapshot,
    /// The agent's own prompt may yet refuse the call.
    #[serde(deserialize_with = "added_later")]
    pub may_not_run: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct KeptCall {
    pub time: i64,
    /// The project's main folder, then its linked worktrees.
    pub roots: Vec<Name>,
    /// It is no call of an agent's, but the undoing of this one.
    pub undoes: Option<u64>,
    pub is_undone: bool,
    /// All its files were known beforehand.
    pub is_named: bool,
    /// If not, its changes are all that happened until Sayso next looked.
    pub end_is_known: bool,
    pub commits: Vec<Commit>,
    pub changes: Vec<Change>,
    pub made: Vec<Name>,
    pub made_count: usize,
    pub is_cut_short: bool,
    /// The build folders that it deleted or cleaned, which were not kept.
    #[serde(deserialize_with = "added_later")]
    pub built: Vec<Name>,
    #[serde(deserialize_with = "added_later")]
    pub tried: Tried,
    /// Sayso left the call to the agent's own prompt, and has not heard that it ran.
    #[serde(deserialize_with = "added_later")]
    pub may_not_have_run: bool,
    /// The agent's own prompt may have waited between the copies and the call.
    #[serde(deserialize_with = "added_later")]
    pub may_have_waited: bool,
}

/// What came of the last try to undo a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tried {
    #[default]
    Never,
    /// It did all that its plan said.
    AsPlanned,
    /// A file that was to come back did not.
    Failed,
}

/// For a field at a record's end, which an older record lacks.
#[allow(clippy::unnecessary_wraps, reason = "serde wants this signature")]
fn added_later<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(T::deserialize(from).unwrap_or_default())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub name: Name,
    pub before: State,
    pub after: State,
}

/// What is at `path`, as far as its status tells. A file behind a link to a folder is somewhere else.
pub(crate) fn look(path: &Path) -> State {
    let is_behind_link =
        || path.parent().is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real != folder));
    match rustix::fs::lstat(path) {
        Ok(_) if is_behind_link() => State::Missing,
        Ok(stat) if rustix::fs::FileType::from_raw_mode(stat.st_mode).is_dir() => {
            State::Folder { mode: mode_of(&stat) }
        }
        Ok(stat) => Version::unread(&stat).map_or(State::Missing, State::File),
        Err(_) => State::Missing,
    }
}

impl KeptCall {
    pub fn project(&self) -> &Path {
        self.roots.first().map_or(Path::new("/"), Name::path)
    }

    pub fn stored(&self) -> impl Iterator<Item = (ObjectId, u64)> {
        self.changes.iter().flat_map(|change| [change.before.stored(), change.after.stored()]).flatten()
    }
}
