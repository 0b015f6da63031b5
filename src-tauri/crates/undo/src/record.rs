//! What the store says of a call: the state before it while it runs, and then what it changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gix_hash::ObjectId;
use sayso_store::path_key;
use serde::{Deserialize, Serialize};

use crate::repo::Commit;
use crate::scope::Scope;
use crate::state::{Name, Snapshot, Source, State, Unkept, Version, mode_of};

/// Of the files that a call made, this many are remembered by name.
const MOST_MADE: usize = 200;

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
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Call {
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub name: Name,
    pub before: State,
    pub after: State,
}

/// What is at `path`, as far as its status tells.
pub(crate) fn look(path: &Path) -> State {
    match rustix::fs::lstat(path) {
        Ok(stat) if rustix::fs::FileType::from_raw_mode(stat.st_mode).is_dir() => {
            State::Folder { mode: mode_of(&stat) }
        }
        Ok(stat) => Version::unread(&stat).map_or(State::Missing, State::File),
        Err(_) => State::Missing,
    }
}

/// What was at a path, for all that can be told without the commit.
const LOST: State = State::File(Version {
    mode: Some(0),
    id: None,
    stamp: None,
    source: Source::Nowhere(Unkept::CommitGone),
    holds_credentials: false,
});

impl Snapshot {
    /// What it has at each of `names`, by itself or through a commit.
    pub(crate) fn states<'n>(&self, names: &'n BTreeSet<Name>) -> BTreeMap<&'n Name, State> {
        let mut states: BTreeMap<_, _> =
            names.iter().filter_map(|name| Some((name, *self.files.get(name)?))).collect();
        let unlisted = names.iter().filter(|name| !self.files.contains_key(*name));
        for (commit, ours) in Commit::share(&self.commits, unlisted, |name| name.path()) {
            states.extend(commit.open().map(|objects| objects.states(ours.into_iter())).unwrap_or_default());
        }
        states
    }

    /// The paths that may be otherwise in `other`.
    fn suspects(&self, other: &Self, scope: &Scope) -> Vec<Name> {
        let differs = |(name, state): &(&Name, &State)| {
            other.files.get(*name).is_none_or(|there| !there.is_same(state))
        };
        let mut names: Vec<Name> = self.files.iter().filter(differs).map(|(name, _)| name.clone()).collect();
        for commit in &self.commits {
            let is_alike =
                |theirs: &&Commit| theirs.top == commit.top && theirs.usual_mode == commit.usual_mode;
            let theirs = other.commits.iter().find(is_alike).map(|theirs| theirs.tree);
            let objects = (theirs != Some(commit.tree)).then(|| commit.open()).flatten();
            names.extend(
                objects
                    .into_iter()
                    .flat_map(|objects| objects.differences(theirs, |folder| scope.reaches_into(folder)))
                    .map(Name::from),
            );
        }
        names
    }

    fn has_skipped(&self, name: &Name) -> bool {
        name.path().ancestors().any(|above| self.skipped.binary_search(&above.into()).is_ok())
    }
}

impl Call {
    pub fn between(Open { time, scope, before }: &Open, after: &Snapshot) -> Self {
        let suspects = before.suspects(after, scope).into_iter().chain(after.suspects(before, scope));
        let suspects = suspects.flat_map(|name| [crate::sqlite::database_of(&name), Some(name)]).flatten();
        let names: BTreeSet<Name> = suspects.filter(|name| scope.covers(name.path())).collect();
        let (old, new) = (before.states(&names), after.states(&names));
        let gone: Vec<&Path> = before
            .commits
            .iter()
            .filter(|commit| !after.commits.contains(commit) && commit.is_gone())
            .map(|commit| commit.top.path())
            .collect();
        let is_unknown =
            |name: &Name| !old.contains_key(name) && gone.iter().any(|top| name.path().starts_with(top));
        // The files that went with the commit cannot even be named, so the repository stands for them.
        let repositories = gone.iter().map(|top| top.join(".git"));
        let mut changes: Vec<Change> =
            repositories.map(|path| Change { before: LOST, after: look(&path), name: path.into() }).collect();
        let mut made = Vec::new();
        for name in &names {
            let now = look(name.path());
            // A sparse checkout lists files that are not there.
            let after = new
                .get(name)
                .copied()
                .filter(|state| now != State::Missing && *state != State::Missing)
                .unwrap_or(now);
            match old.get(name).copied().unwrap_or(State::Missing) {
                State::Missing if is_unknown(name) => {
                    if now.version().and_then(|now| now.stamp).is_some_and(|now| now.is_fresh(before.time)) {
                        changes.push(Change { name: name.clone(), before: LOST, after });
                    }
                }
                State::Missing if after.version().is_some() && !before.has_skipped(name) => {
                    made.push(name.clone())
                }
                State::Missing => {}
                before if before.is_same(&after) => {}
                before => changes.push(Change { name: name.clone(), before, after }),
            }
        }
        crate::sqlite::join_databases(&mut changes, &mut made, &old, &new);
        let made_count = made.len();
        made.truncate(MOST_MADE);
        Self {
            time: *time,
            roots: scope.roots.clone(),
            undoes: None,
            is_undone: false,
            is_named: scope.trees.is_empty(),
            end_is_known: false,
            commits: before.commits.iter().chain(&after.commits).cloned().collect(),
            changes,
            made,
            made_count,
            is_cut_short: before.is_cut_short,
        }
    }

    pub fn project(&self) -> &Path {
        self.roots.first().map_or(Path::new("/"), Name::path)
    }

    pub fn stored(&self) -> impl Iterator<Item = (ObjectId, u64)> {
        self.changes.iter().flat_map(|change| [change.before.stored(), change.after.stored()]).flatten()
    }
}
