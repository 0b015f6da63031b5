//! Keeps the state before a call, and works out what the call changed once it has ended.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sayso_policy::{Fate, Stake};
use sayso_store::Error;

use crate::record::{self, KeptCall, Open};
use crate::scope::Scope;
use crate::state::{Name, Snapshot, State};
use crate::store::{self, CALLS, LATE, OPEN, Store};
use crate::{Undo, Unkept, copied_secrets};

/// How many calls may still say that they have ended, after a later one has begun.
const MAX_LATE: usize = 16;
/// How many of the calls that ran beside a long one are looked at, so that their edits are not taken for its own.
const MAX_BESIDE: u64 = 200;
/// In less time, nobody has both saved a file and answered a prompt.
const TIME_TO_EDIT_NANOS: i64 = 2_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kept {
    pub id: u64,
    /// In microseconds since 1970.
    pub time: i64,
    /// Why a file that the call is known to destroy was not kept.
    pub missed: Option<Unkept>,
}

/// Why a call's changes are being worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    Ended,
    AnotherBegins,
    /// It may still be running.
    Viewed,
}

impl Undo {
    /// Keeps what git could not give back. `roots` are the project's main folder and its linked worktrees.
    pub fn keep(&self, roots: &[PathBuf], stake: &Stake) -> Result<Kept, Error> {
        let scope = Scope::new(roots, stake);
        let (same, others) =
            self.open_calls(Some(scope.project())).into_iter().partition::<Vec<_>, _>(|(_, open)| {
                open.scope.trees == scope.trees && open.scope.named.is_empty() && scope.named.is_empty()
            });
        for (id, open) in others {
            self.settle(id, &open, Occasion::AnotherBegins)?;
        }
        let look = scope.look(&self.paths, &self.settings, None);
        let mut store = self.store()?;
        let before = scope.keep(look, &mut store);
        for (id, open) in same {
            close(&mut store, id, &open, &before, Occasion::AnotherBegins)?;
        }
        let is_lost = |(name, state): (&Name, &State)| {
            state.version()?.unkept().filter(|_| scope.fate(name.path()).is_some_and(Fate::destroys))
        };
        let missed = before.files.iter().find_map(is_lost);
        store.ledger.last_id += 1;
        let (id, time) = (store.ledger.last_id, crate::now());
        let file = store.folder.join(OPEN).join(record::file_name(id, scope.project()));
        let open = Open { time, scope, before, may_not_run: false };
        store.write(&file, &open, open.before.stored())?;
        Ok(Kept { id, time: time / 1000, missed })
    }

    /// The call has ended, so whatever changes from now on is not its doing. Says whether it changed a file.
    pub fn finish(&self, id: u64) -> Result<bool, Error> {
        let files = [OPEN, LATE].into_iter().flat_map(|name| record::listed(&self.folder().join(name), None));
        let open = files.filter(|(own, _)| *own == id).find_map(|(_, file)| store::read(&file));
        open.map_or(Ok(false), |open| self.settle(id, &open, Occasion::Ended))
    }

    /// Notes whether the agent's own prompt may refuse the call. If so, what changes is not put down to the call
    /// until it is known to have run.
    pub fn set_may_not_run(&self, id: u64, may_not_run: bool) -> Result<(), Error> {
        let mut store = self.store()?;
        let files =
            |name| record::listed(&self.folder().join(name), None).into_iter().filter(|(own, _)| *own == id);
        for (_, file) in files(OPEN).chain(files(LATE)) {
            if let Some(open) = store::read::<Open>(&file).filter(|open| open.may_not_run != may_not_run) {
                let open = Open { may_not_run, ..open };
                store.write(&file, &open, open.before.stored())?;
            }
        }
        for (_, file) in files(CALLS) {
            if let Some(call) =
                store::read::<KeptCall>(&file).filter(|call| call.may_not_have_run != may_not_run)
            {
                let call = KeptCall { may_not_have_run: may_not_run, ..call };
                store.write(&file, &call, call.stored())?;
            }
        }
        Ok(())
    }

    /// Forgets a call that was kept, and then did not run.
    pub fn abandon(&self, id: u64) -> Result<(), Error> {
        let mut store = self.store()?;
        let files = record::listed(&store.folder.join(OPEN), None).into_iter();
        files.filter(|(own, _)| *own == id).for_each(|(_, file)| store.remove(&file));
        Ok(())
    }

    /// Works out what the calls that are not known to have ended have changed so far.
    pub fn catch_up(&self, project: Option<&Path>) -> Result<(), Error> {
        let mut open = self.open_calls(project).into_iter();
        open.try_for_each(|(id, open)| self.settle(id, &open, Occasion::Viewed).map(drop))
    }

    /// For before Undo itself changes the project.
    pub(crate) fn settle_all(&self, project: &Path) -> Result<(), Error> {
        let mut open = self.open_calls(Some(project)).into_iter();
        open.try_for_each(|(id, open)| self.settle(id, &open, Occasion::AnotherBegins).map(drop))
    }

    /// The oldest first.
    fn open_calls(&self, project: Option<&Path>) -> Vec<(u64, Open)> {
        let files = record::listed(&self.folder().join(OPEN), project).into_iter().rev();
        files.filter_map(|(id, file)| Some((id, store::read(&file)?))).collect()
    }

    fn settle(&self, id: u64, open: &Open, occasion: Occasion) -> Result<bool, Error> {
        // What is there now is not about to be destroyed.
        let named =
            open.scope.named.iter().map(|(name, _, deep)| (name.clone(), Fate::Changed, *deep)).collect();
        let scope = Scope {
            named,
            discards: Vec::new(),
            checks_out: false,
            loses_git: Vec::new(),
            ..open.scope.clone()
        };
        let look = scope.look(&self.paths, &self.settings, Some(&open.before));
        let mut store = self.store()?;
        let after = scope.keep(look, &mut store);
        close(&mut store, id, open, &after, occasion)
    }
}

/// Leaves a call only its own part in the files that were edited while it ran.
fn leave_out_edits(store: &Store, id: u64, call: &mut KeptCall) {
    if call.changes.is_empty() {
        return;
    }
    let file = |id| store.folder.join(CALLS).join(record::file_name(id, call.project()));
    let later = (id + 1..=store.ledger.last_id).rev().take(MAX_BESIDE as usize);
    let edits = later
        .filter_map(|id| store::read::<KeptCall>(&file(id)))
        .filter(|other| other.is_named && !other.may_not_have_run);
    let mut theirs: BTreeMap<Name, Vec<(State, State)>> = BTreeMap::new();
    for change in edits.flat_map(|other| other.changes) {
        theirs.entry(change.name).or_default().push((change.before, change.after));
    }
    call.changes.retain_mut(|change| {
        let Some(edits) = theirs.get(&change.name) else { return true };
        for (before, after) in edits {
            if after.is_same(&change.after) {
                change.after = *before;
            }
        }
        !change.before.is_same(&change.after)
    });
}

/// Says whether the call changed a file.
fn close(
    store: &mut Store,
    id: u64,
    open: &Open,
    after: &Snapshot,
    occasion: Occasion,
) -> Result<bool, Error> {
    let (folder, project) = (store.folder.clone(), open.scope.project());
    let [running, late, file] =
        [OPEN, LATE, CALLS].map(|name| folder.join(name).join(record::file_name(id, project)));
    // Another process has closed it, or a sweep has taken it.
    if !(running.exists() || (occasion == Occasion::Ended && late.exists())) {
        return Ok(false);
    }
    let mut call = KeptCall::between(open, after);
    leave_out_edits(store, id, &mut call);
    if let Some(earlier) = store::read::<KeptCall>(&file) {
        (call.is_undone, call.tried) = (earlier.is_undone, earlier.tried);
        // What was seen first is nearest to what the call left. After an undo, it is all that still shows.
        if occasion != Occasion::Ended || earlier.is_undone {
            let all =
                call.changes.into_iter().chain(earlier.changes).map(|change| (change.name.clone(), change));
            call.changes = all.collect::<BTreeMap<_, _>>().into_values().collect();
        }
    }
    copied_secrets::mark(&mut call, &open.before, store);
    call.end_is_known = occasion == Occasion::Ended;
    call.may_have_waited =
        call.may_not_have_run && crate::now().saturating_sub(call.time) > TIME_TO_EDIT_NANOS;
    call.may_not_have_run &= !call.end_is_known;
    let has_changed = !call.changes.is_empty() || !call.built.is_empty();
    if !has_changed {
        store.remove(&file);
    } else {
        store.write(&file, &call, call.stored())?;
    }
    match occasion {
        Occasion::Viewed => {}
        Occasion::Ended => [running, late].iter().for_each(|file| store.remove(file)),
        Occasion::AnotherBegins => {
            let _ = std::fs::rename(&running, &late);
            let all = record::listed(&folder.join(LATE), None);
            all.iter().skip(MAX_LATE).for_each(|(_, file)| store.remove(file));
        }
    }
    Ok(has_changed)
}
