//! Brings back what one call changed. It deletes nothing, and first keeps what it is about to replace.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use gix_hash::{Kind, ObjectId};
use sayso_policy::Fate;
use sayso_store::{Error, Lock};

use crate::record::{self, Call, Change};
use crate::repo::{Commit, Objects, runnable};
use crate::scope::Scope;
use crate::state::{Name, Source, State, Version};
use crate::store::{self, CALLS};
use crate::{ChangedFile, Undo, Unkept, contents, place};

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
    Failed(String),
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
    pub fn new(undo: &Undo, call: &'a Call) -> Self {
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
            Source::Store if version.id?.is_empty_blob() => Some(0),
            Source::Store => {
                store::content(&self.store, version.id?).metadata().ok().map(|found| found.len())
            }
            Source::Git => self.objects(path, version.id?)?.size(version.id?),
            Source::Nowhere(_) => None,
        }
    }

    /// Only what is whole is given out.
    pub fn open(&mut self, path: &Path, version: &Version) -> Option<Box<dyn Read>> {
        let id = version.id?;
        if id.is_empty_blob() {
            return Some(Box::new(io::empty()));
        }
        if version.source == Source::Git {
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

impl Call {
    fn root_of(&self, path: &Path) -> &Path {
        let roots = self.roots.iter().map(Name::path).filter(|root| path.starts_with(root));
        roots.min_by_key(|root| root.as_os_str().len()).unwrap_or(self.project())
    }

    /// What to do about one file, and what is there now.
    pub(crate) fn step(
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
        let mut call = self.call(id)?;
        let mut reader = Reader::new(self, &call);
        let plan = |change| match call.step(change, &mut reader, self.settings.bytes_for_one_file()) {
            (Step::ChangedLater, now) if later == Later::Replace => (change, Step::Restore, now),
            (step, now) => (change, step, now),
        };
        let mut steps: Vec<(&Change, Step, State)> = call.changes.iter().map(plan).collect();

        let is_replaced =
            |(_, step, now): &&mut (&Change, Step, State)| *step == Step::Restore && now.version().is_some();
        let named = steps
            .iter_mut()
            .filter(is_replaced)
            .map(|(change, ..)| (change.name.clone(), Fate::Overwritten, false));
        let scope = Scope { roots: call.roots.clone(), named: named.collect(), ..Scope::default() };
        let look = scope.look(&self.paths, &self.settings, None);
        let mut store = self.store()?;
        store.is_durable = true;
        store.pinned = call.stored().map(|(id, _)| id).collect();
        let present = scope.keep(look, &mut store);
        let names = scope.named.iter().map(|(name, ..)| name.clone()).collect();
        let (kept, mut changes) = (present.states(&names), Vec::new());
        for (change, step, now) in steps.iter_mut().filter(is_replaced) {
            match kept
                .get(&change.name)
                .filter(|kept| read_like(change.name.path(), *now, kept, u64::MAX).is_same(kept))
            {
                Some(State::File(kept)) if let Some(why) = kept.unkept() => *step = Step::WouldLose(why),
                Some(kept) => {
                    changes.push(Change { name: change.name.clone(), before: *kept, after: change.before })
                }
                None => *step = Step::ChangedLater,
            }
        }
        let time = crate::now();
        let own = (!changes.is_empty()).then_some(store.ledger.last_id + 1);
        let file = |id| self.folder().join(CALLS).join(record::file_name(id, call.project()));
        if let Some(own) = own {
            store.ledger.last_id = own;
            let commits = present.commits.iter().chain(&call.commits).cloned().collect();
            let record = Call {
                time,
                roots: call.roots.clone(),
                undoes: Some(id),
                is_named: true,
                end_is_known: true,
                commits,
                changes,
                ..Call::default()
            };
            store.write(&file(own), &record, record.stored())?;
        }
        drop(store);
        store::write_through(&self.folder(), present.stored())?;

        // Folders come last, the innermost first, since a folder's mode may forbid writing in it.
        let (files, folders): (Vec<_>, Vec<_>) =
            steps.iter_mut().partition(|(change, ..)| change.before.version().is_some());
        for (change, step, now) in
            files.into_iter().chain(folders.into_iter().rev()).filter(|(_, step, _)| *step == Step::Restore)
        {
            *step = put_back(&call, change, now, &mut reader)
                .unwrap_or_else(|error| Step::Failed(Error::writing(change.name.path(), &error).to_string()));
        }
        let telling = steps.into_iter().filter(|(change, ..)| call.is_telling(change));
        let files: Vec<_> = telling.map(|(change, step, _)| ChangedFile::of(change, step)).collect();
        call.is_undone = !files.iter().any(|file| matches!(file.step, Step::Failed(_) | Step::InTheWay(_)))
            && (call.is_undone
                || files.iter().any(|file| matches!(file.step, Step::Restore | Step::AlreadyBack)));
        // The files are back, whether or not that can be noted.
        let _ = self.note_undone(id, &call);
        Ok(Restored { project: call.project().to_owned(), files, id: own, time: time / 1000 })
    }

    /// Undoing an undo also makes its call one that can be undone again.
    fn note_undone(&self, id: u64, call: &Call) -> Result<(), Error> {
        let mut store = self.store()?;
        let first = call.undoes.filter(|_| call.is_undone).map(|first| (first, false));
        for (id, is_undone) in [(id, call.is_undone)].into_iter().chain(first) {
            // It is read anew, since a sweep may have taken it.
            let call = Call { is_undone, ..self.call(id)? };
            let file = store.folder.join(CALLS).join(record::file_name(id, call.project()));
            store.write(&file, &call, call.stored())?;
        }
        Ok(())
    }
}

fn put_back(call: &Call, change: &Change, seen: &State, reader: &mut Reader) -> io::Result<Step> {
    let path = change.name.path();
    let around = call.commits.iter().rev().filter(|commit| path.starts_with(commit.top.path()));
    let innermost = around.max_by_key(|commit| commit.top.path().as_os_str().len());
    let folder_mode = innermost.map(|commit| runnable(commit.usual_mode));
    let root = place::Root { path: call.root_of(path), folder_mode };
    match &change.before {
        State::File(old) => {
            let Some(content) = reader.open(path, old) else { return Ok(Step::Gone) };
            let is_placed = place::file(root, path, old.mode, content, || is_still(path, seen))?;
            Ok(if is_placed { Step::Restore } else { Step::ChangedLater })
        }
        State::Folder { mode } => place::folder(root, path, *mode).map(|()| Step::Restore),
        State::Missing => Ok(Step::AlreadyBack),
    }
}
