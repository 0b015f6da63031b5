//! Brings back what one call changed. It deletes nothing, and first keeps what it is about to replace.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use gix_hash::{Kind, ObjectId};
use sayso_policy::Fate;
use sayso_store::{Error, Lock};

use crate::record::{self, Change, KeptCall, Tried};
use crate::repo::{Commit, Objects, runnable};
use crate::scope::Scope;
use crate::state::{ContentSource, Name, State, Version};
use crate::store::{self, CALLS};
use crate::{ChangedFile, Undo, Unkept, contents, place, sqlite};

/// What undoing a call does about one of its files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Restore,
    AlreadyBack,
    /// It is left, unless the person says otherwise.
    ChangedLater,
    NotKept(Unkept),
    /// The store or the repository no longer has its content.
    Gone,
    /// Undo would have to delete this folder, or go through this link or file.
    InTheWay(PathBuf),
    /// What is there now could not be kept, so it stays.
    WouldLose(Unkept),
    /// It makes one SQLite database with this file, which cannot come back.
    Tied(PathBuf),
    Failed(String),
}

/// One of a call's changes, what to do about it, and what is there now.
pub(crate) struct Planned<'c> {
    pub change: &'c Change,
    pub step: Step,
    now: State,
}

impl Planned<'_> {
    pub fn is_file(&self) -> bool {
        self.change.before.version().is_some()
    }

    fn replaces(&self) -> bool {
        self.step == Step::Restore && self.now.version().is_some()
    }
}

/// Whether a file that was changed again after the call is brought back too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Later {
    Leave,
    Replace,
}

#[derive(Debug)]
pub struct Restored {
    pub project: PathBuf,
    /// Each of the call's files, and what was done about it.
    pub files: Vec<ChangedFile>,
    /// Undoing this takes the undo back. `None` if it replaced nothing.
    pub id: Option<u64>,
    /// In microseconds since 1970.
    pub time: i64,
}

/// Reads the contents that one call's record names.
pub(crate) struct Reader<'a> {
    store: PathBuf,
    commits: &'a [Commit],
    opened: HashMap<usize, Option<Objects>>,
}

impl<'a> Reader<'a> {
    pub fn new(undo: &Undo, call: &'a KeptCall) -> Self {
        Self { store: undo.folder(), commits: &call.commits, opened: HashMap::new() }
    }

    /// A repository around `path` that has the content. The call may have started one, or removed one.
    fn objects(&mut self, path: &Path, id: ObjectId) -> Option<&Objects> {
        let mut around =
            self.commits.iter().enumerate().filter(|(_, commit)| path.starts_with(commit.top.path()));
        let (at, _) = around.find(|(at, commit)| {
            let objects = self.opened.entry(*at).or_insert_with(|| commit.open());
            commit.tree.kind() == id.kind()
                && objects.as_ref().is_some_and(|objects| objects.size(id).is_some())
        })?;
        self.opened.get(&at)?.as_ref()
    }

    /// `None` if the content is not there.
    pub fn size(&mut self, path: &Path, version: &Version) -> Option<u64> {
        match version.source {
            ContentSource::Store if version.id?.is_empty_blob() => Some(0),
            ContentSource::Store => {
                store::content(&self.store, version.id?).metadata().ok().map(|found| found.len())
            }
            ContentSource::Git => self.objects(path, version.id?)?.size(version.id?),
            ContentSource::Nowhere(_) => None,
        }
    }

    /// Only what is whole is given out.
    pub fn open(&mut self, path: &Path, version: &Version) -> Option<Box<dyn Read>> {
        let id = version.id?;
        if id.is_empty_blob() {
            return Some(Box::new(io::empty()));
        }
        if version.source == ContentSource::Git {
            return Some(Box::new(Cursor::new(self.objects(path, id)?.content(id)?)));
        }
        let mut file = std::fs::File::open(store::content(&self.store, id)).ok()?;
        contents::name_of(&file, version.size(), id.kind()).ok().filter(|found| *found == id)?;
        file.rewind().ok()?;
        Some(Box::new(file))
    }
}

/// `now`, with its content named in the way that `other` has it named. Git has two kinds of hash.
fn read_like(path: &Path, mut now: State, other: &State, limit: u64) -> State {
    let kind = other.version().and_then(|other| other.id).map_or(Kind::Sha1, |id| id.kind());
    if let State::File(version) = &mut now
        && version.size() <= limit
        && version.id.is_none_or(|id| id.kind() != kind)
    {
        version.id = contents::read_id(path, version, kind).ok();
    }
    now
}

/// Whether what is at `path` is still what was `seen`.
fn is_still(path: &Path, seen: &State) -> bool {
    let (now, stamp) = (record::look(path), |state: &State| state.version().map(|version| version.stamp));
    // Replacing another name of the same file changes its status too.
    stamp(&now) == stamp(seen)
        || read_like(path, now, seen, seen.version().map_or(0, Version::size)).is_same(seen)
}

impl KeptCall {
    fn root_of(&self, path: &Path) -> &Path {
        let roots = self.roots.iter().map(Name::path).filter(|root| path.starts_with(root));
        roots.min_by_key(|root| root.as_os_str().len()).unwrap_or(self.project())
    }

    /// Where `path` is put back from.
    fn place_root(&self, path: &Path) -> place::Root<'_> {
        let around = self.commits.iter().rev().filter(|commit| path.starts_with(commit.top.path()));
        let innermost = around.max_by_key(|commit| commit.top.path().as_os_str().len());
        place::Root {
            path: self.root_of(path),
            folder_mode: innermost.map(|commit| runnable(commit.usual_mode)),
        }
    }

    pub(crate) fn plan(&self, reader: &mut Reader, limit: u64, later: Later) -> Vec<Planned<'_>> {
        let planned = |change| match self.step(change, reader, limit) {
            (Step::ChangedLater, now) if later == Later::Replace => {
                Planned { change, step: Step::Restore, now }
            }
            (step, now) => Planned { change, step, now },
        };
        let mut plan: Vec<Planned> = self.changes.iter().map(planned).collect();
        sqlite::tie(&mut plan);
        plan
    }

    /// Gives its mode back to each folder that the call closed, since nothing in it can be seen until then.
    fn reopen(&self) -> HashSet<&Name> {
        let is_open = |mode: u32| mode & 0o500 == 0o500;
        let mut reopened: HashSet<&Name> = HashSet::new();
        for Change { name, before, after } in &self.changes {
            let State::Folder { mode: old } = *before else { continue };
            let (path, now) = (name.path(), record::look(name.path()));
            let was_hidden = *after == State::Missing
                && path.ancestors().any(|above| reopened.contains(&Name::from(above)));
            if matches!(now, State::Folder { mode } if is_open(old) && !is_open(mode))
                && (now == *after || was_hidden)
                && place::folder(self.place_root(path), path, old).is_ok()
            {
                reopened.insert(name);
            }
        }
        reopened
    }

    /// What to do about one file, and what is there now.
    fn step(
        &self,
        Change { name, before, after }: &Change,
        reader: &mut Reader,
        limit: u64,
    ) -> (Step, State) {
        let (path, root) = (name.path(), self.root_of(name.path()));
        let above = path.ancestors().skip(1).take_while(|above| above.starts_with(root));
        if let Some(blocked) = above.filter(|above| record::look(above).version().is_some()).last() {
            return (Step::InTheWay(blocked.to_owned()), State::Missing);
        }
        let now = read_like(path, record::look(path), before, limit);
        let step = match (before, now) {
            _ if now.is_same(before) => Step::AlreadyBack,
            (State::File(old), _) if let Some(why) = old.unkept() => Step::NotKept(why),
            (State::File(old), _) if reader.size(path, old).is_none() => Step::Gone,
            (State::File(_), State::Folder { .. }) | (State::Folder { .. }, State::File(_)) => {
                Step::InTheWay(path.to_owned())
            }
            (State::Folder { .. }, State::Folder { .. }) if *after == State::Missing => Step::AlreadyBack,
            // What the call put in the way has been moved.
            (State::File(_), State::Missing) if matches!(after, State::Folder { .. }) => Step::Restore,
            (State::Folder { .. }, State::Missing) if after.version().is_some() => Step::Restore,
            (_, State::File(there)) if there.size() > limit => Step::WouldLose(Unkept::TooLarge),
            _ if read_like(path, now, after, limit).is_same(after) => Step::Restore,
            _ => Step::ChangedLater,
        };
        (step, now)
    }
}

impl Undo {
    pub fn restore(&self, id: u64, later: Later) -> Result<Restored, Error> {
        self.settle_all(self.call(id)?.project())?;
        // One undo at a time. Every call waits for the store's own lock, so that is held only to write there.
        let _alone = Lock::within(&self.folder().join(CALLS), store::LOCK_WAIT)?;
        let mut call = self.call(id)?.with_later_logs();
        let (mut reader, reopened) = (Reader::new(self, &call), call.reopen());
        let mut plan = call.plan(&mut reader, self.settings.bytes_for_one_file(), later);
        for planned in plan.iter_mut().filter(|planned| reopened.contains(&planned.change.name)) {
            planned.step = Step::Restore;
        }

        let replaced = plan.iter().filter(|planned| planned.replaces());
        let named = replaced.map(|planned| (planned.change.name.clone(), Fate::Overwritten, false));
        let scope = Scope { roots: call.roots.clone(), named: named.collect(), ..Scope::default() };
        let look = scope.look(&self.paths, &self.settings, None);
        let mut store = self.store()?;
        store.is_durable = true;
        store.pinned = call.stored().map(|(id, _)| id).collect();
        let present = scope.keep(look, &mut store);
        let names = scope.named.iter().map(|(name, ..)| name.clone()).collect();
        let kept = present.states(&names);
        let to_replace = plan.iter().filter(|planned| planned.replaces()).count();
        for Planned { change, step, now } in plan.iter_mut().filter(|planned| planned.replaces()) {
            match kept
                .get(&change.name)
                .filter(|kept| read_like(change.name.path(), *now, kept, u64::MAX).is_same(kept))
            {
                Some(State::File(kept)) if let Some(why) = kept.unkept() => *step = Step::WouldLose(why),
                Some(_) => {}
                None => *step = Step::ChangedLater,
            }
        }
        sqlite::tie(&mut plan);
        let is_held_back = plan.iter().filter(|planned| planned.replaces()).count() < to_replace;
        let changes = own_changes(&plan, &kept);
        let time = crate::now();
        let own = (!changes.is_empty()).then_some(store.ledger.last_id + 1);
        let file = |id| self.folder().join(CALLS).join(record::file_name(id, call.project()));
        if let Some(own) = own {
            store.ledger.last_id = own;
            let commits = present.commits.iter().chain(&call.commits).cloned().collect();
            let record = KeptCall {
                time,
                roots: call.roots.clone(),
                undoes: Some(id),
                is_named: true,
                end_is_known: true,
                commits,
                changes,
                ..KeptCall::default()
            };
            store.write(&file(own), &record, record.stored())?;
        }
        drop(store);
        store::write_through(&self.folder(), present.stored())?;

        let (mut tried, mut placed) = (Tried::AsPlanned, Placed::new());
        for mut group in in_order(&mut plan) {
            if let Err((at, step)) = put_back(&call, &group, &mut reader, &mut placed) {
                tried = Tried::Failed;
                group.iter_mut().skip(at).take(1).for_each(|planned| planned.step = step.clone());
            }
        }
        sqlite::tie(&mut plan);
        let telling = plan.into_iter().filter(|planned| call.is_telling(planned.change));
        let files: Vec<_> = telling.map(|planned| ChangedFile::of(planned.change, planned.step)).collect();
        call.is_undone = !files.iter().any(|file| matches!(file.step, Step::Failed(_) | Step::InTheWay(_)))
            && (call.is_undone
                || files.iter().any(|file| matches!(file.step, Step::Restore | Step::AlreadyBack)));
        call.tried = if is_held_back { Tried::Failed } else { tried };
        // The files are back, whether or not that can be noted.
        let _ = self.note_undone(id, &call);
        Ok(Restored { project: call.project().to_owned(), files, id: own, time: time / 1000 })
    }

    /// Undoing an undo also makes its call one that can be undone again.
    fn note_undone(&self, id: u64, call: &KeptCall) -> Result<(), Error> {
        let mut store = self.store()?;
        let first = call.undoes.filter(|_| call.is_undone).map(|first| (first, false, Tried::Never));
        for (id, is_undone, tried) in [(id, call.is_undone, call.tried)].into_iter().chain(first) {
            // It is read anew, since a sweep may have taken it.
            let call = KeptCall { is_undone, tried, ..self.call(id)? };
            let file = store.folder.join(CALLS).join(record::file_name(id, call.project()));
            store.write(&file, &call, call.stored())?;
        }
        Ok(())
    }
}

/// What the undo itself changes. `kept` is what it replaces.
fn own_changes(plan: &[Planned], kept: &BTreeMap<&Name, State>) -> Vec<Change> {
    let replaced = plan.iter().filter(|planned| planned.replaces());
    let databases: HashSet<Name> = replaced.map(|planned| sqlite::whole(&planned.change.name)).collect();
    let own = |planned: &Planned| {
        let Change { name, before: after, .. } = planned.change;
        let before = match planned.step {
            _ if planned.replaces() => *kept.get(name)?,
            // The other file of a database has to be taken back with it.
            _ if !databases.contains(&sqlite::whole(name)) => return None,
            Step::AlreadyBack => *after,
            Step::Restore => sqlite::database_of(name).and(after.version()).map(sqlite::emptied)?,
            _ => return None,
        };
        Some(Change { name: name.clone(), before, after: *after })
    };
    plan.iter().filter_map(own).collect()
}

/// What is to be put back, with a database's files in one group. Folders come last, the innermost first, since a
/// folder's mode may forbid entering it.
fn in_order<'p, 'c>(plan: &'p mut [Planned<'c>]) -> Vec<Vec<&'p mut Planned<'c>>> {
    let (mut files, mut folders) = (BTreeMap::<Name, Vec<_>>::new(), Vec::new());
    for planned in plan.iter_mut().filter(|planned| planned.step == Step::Restore) {
        match planned.is_file() {
            true => files.entry(sqlite::whole(&planned.change.name)).or_default().push(planned),
            false => folders.push(vec![planned]),
        }
    }
    files.into_values().chain(folders.into_iter().rev()).collect()
}

/// Where each file has been put back, by its inode, time and content before the call.
type Placed<'c> = HashMap<(u64, i64, ObjectId), &'c Path>;

/// No file of `group` is replaced until all of them are written. An error says which one stopped it, and why.
fn put_back<'c>(
    call: &KeptCall,
    group: &[&mut Planned<'c>],
    reader: &mut Reader,
    placed: &mut Placed<'c>,
) -> Result<(), (usize, Step)> {
    let failed = |at, path, error| (at, Step::Failed(Error::writing(path, &error).to_string()));
    let mut drafts = Vec::new();
    for (at, Planned { change, now, .. }) in group.iter().map(|planned| &**planned).enumerate() {
        let (path, root) = (change.name.path(), call.place_root(change.name.path()));
        match &change.before {
            State::File(old) => {
                let file =
                    old.mode.and(old.stamp).zip(old.id).map(|(stamp, id)| (stamp.inode, stamp.modified, id));
                let link =
                    |other: &&Path| place::Draft::link(root, path, at, (call.place_root(other), other)).ok();
                let draft = match file.and_then(|file| placed.get(&file)).and_then(link) {
                    Some(draft) => draft,
                    None => {
                        let content = reader.open(path, old).ok_or((at, Step::Gone))?;
                        place::Draft::write(root, path, at, old.mode, content)
                            .map_err(|error| failed(at, path, error))?
                    }
                };
                drafts.push((at, path, now, draft, file));
            }
            State::Folder { mode } => {
                place::folder(root, path, *mode).map_err(|error| failed(at, path, error))?
            }
            State::Missing => {}
        }
    }
    if let Some((at, ..)) = drafts.iter().find(|(_, path, seen, ..)| !is_still(path, seen)) {
        return Err((*at, Step::ChangedLater));
    }
    for (at, path, _, draft, file) in drafts {
        draft.place().map_err(|error| failed(at, path, error))?;
        placed.extend(file.map(|file| (file, path)));
    }
    Ok(())
}
