//! Works out what a call changed, from the snapshots before and after it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::record::{Change, KeptCall, Open, Tried, look};
use crate::repo::Commit;
use crate::scope::Scope;
use crate::sqlite;
use crate::state::{ContentSource, Name, Snapshot, Stamp, State, Unkept, Version};

/// Of the files that a call made, this many are remembered by name.
const MAX_MADE: usize = 200;

/// What was at a path, for all that can be told without the commit.
const LOST: State = State::File(Version {
    mode: Some(0),
    id: None,
    stamp: None,
    source: ContentSource::Nowhere(Unkept::CommitGone),
    holds_credentials: false,
});

/// `places` are sorted.
fn is_below(name: &Name, places: &[Name]) -> bool {
    !places.is_empty() && name.path().ancestors().any(|above| places.binary_search(&above.into()).is_ok())
}

impl Snapshot {
    /// What it has at each of `names`, by itself or through a commit.
    pub(crate) fn states<'n>(&self, names: &'n BTreeSet<Name>) -> BTreeMap<&'n Name, State> {
        let mut states: BTreeMap<_, _> =
            names.iter().filter_map(|name| Some((name, *self.files.get(name)?))).collect();
        let unlisted =
            names.iter().filter(|name| !self.files.contains_key(*name) && !is_below(name, &self.sparse));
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
        // What `git sparse-checkout` takes off the disk is still in the commit.
        let left_out: Vec<Name> =
            other.sparse.iter().filter(|name| !is_below(name, &self.sparse)).cloned().collect();
        let above: BTreeSet<&Path> = left_out.iter().flat_map(|name| name.path().ancestors()).collect();
        let matters = |folder: &Path| {
            above.contains(folder) || is_below(&folder.components().as_path().into(), &left_out)
        };
        for objects in
            self.commits.iter().filter(|commit| above.contains(commit.top.path())).filter_map(Commit::open)
        {
            let listed = objects.differences(None, matters).into_iter().map(Name::from);
            names.extend(listed.filter(|name| is_below(name, &left_out)));
        }
        names
    }

    fn has_skipped(&self, name: &Name) -> bool {
        is_below(name, &self.skipped)
    }

    /// The build folders that are gone, or that have been changed by a call which was known to destroy what is in
    /// them. Builds delete their own folders all the time, so the others count only `among_changes`.
    fn lost_build_folders(&self, scope: &Scope, among_changes: bool) -> Vec<Name> {
        let known = scope.destroys_in(&self.skipped);
        let is_lost = |name: &&Name| match rustix::fs::lstat(name.path()) {
            Ok(stat) => known.binary_search(name).is_ok() && Stamp::of(&stat).is_fresh(self.time),
            Err(_) => among_changes || known.binary_search(name).is_ok(),
        };
        let folders = self.skipped.iter().filter(|name| !self.is_cut_short && !scope.roots.contains(name));
        let mut lost: Vec<Name> = folders.filter(is_lost).take(MAX_MADE).cloned().collect();
        lost.dedup();
        lost
    }

    /// Looks for each commit that is no longer where it was in the repositories of `after`, since one may have been
    /// moved. Also gives the work trees whose commit is nowhere.
    fn follow(&self, after: &Self) -> (Cow<'_, Self>, Vec<&Path>) {
        let (mut followed, mut gone) = (Cow::Borrowed(self), Vec::new());
        for (at, commit) in self.commits.iter().enumerate() {
            if after.commits.contains(commit) || !commit.is_gone() {
                continue;
            }
            let is_new = |other: &&Commit| !self.commits.contains(other);
            let mut moved = after.commits.iter().filter(is_new).map(|other| commit.read_from(other));
            match moved.find(|moved| !moved.is_gone()).zip(followed.to_mut().commits.get_mut(at)) {
                Some((moved, commit)) => *commit = moved,
                None => gone.push(commit.top.path()),
            }
        }
        (followed, gone)
    }
}

impl KeptCall {
    pub fn between(Open { time, scope, before, may_not_run }: &Open, after: &Snapshot) -> Self {
        let (before, gone) = before.follow(after);
        let suspects = before.suspects(after, scope).into_iter().chain(after.suspects(&before, scope));
        let suspects = suspects.flat_map(|name| sqlite::partners(&name).into_iter().chain([name]));
        let names: BTreeSet<Name> = suspects.filter(|name| scope.covers(name.path())).collect();
        let (old, new) = (before.states(&names), after.states(&names));
        // The files that went with a commit cannot even be named, so its repository stands for them.
        let repositories = gone.iter().map(|top| top.join(".git"));
        let mut changes: Vec<Change> =
            repositories.map(|path| Change { before: LOST, after: look(&path), name: path.into() }).collect();
        let mut made = Vec::new();
        for name in &names {
            let now = look(name.path());
            let after = new
                .get(name)
                .copied()
                .filter(|state| state.version().is_some() && now != State::Missing)
                .unwrap_or(now);
            let old = match old.get(name).copied() {
                // A commit tells only the mode of a folder that was looked into, and that is still one.
                Some(State::Folder { .. })
                    if !before.files.contains_key(name)
                        && (before.has_skipped(name) || !matches!(now, State::Folder { .. })) =>
                {
                    State::Missing
                }
                Some(old) => old,
                None if gone.iter().any(|top| name.path().starts_with(top)) => {
                    match now.version().and_then(|now| now.stamp) {
                        Some(stamp) if stamp.is_fresh(before.time) => LOST,
                        _ => continue,
                    }
                }
                None => State::Missing,
            };
            match old {
                State::Missing if after.version().is_some() && !before.has_skipped(name) => {
                    made.push(name.clone())
                }
                State::Missing => {}
                before if before.is_same(&after) => {}
                before => changes.push(Change { name: name.clone(), before, after }),
            }
        }
        sqlite::join_databases(&mut changes, &mut made, &old, &new);
        let made_count = made.len();
        made.truncate(MAX_MADE);
        let built = before.lost_build_folders(scope, !changes.is_empty());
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
            built,
            tried: Tried::Never,
            may_not_have_run: *may_not_run,
            may_have_waited: false,
        }
    }
}
