//! A SQLite database and its log are one thing in two files. SQLite plays whatever log it finds into the database,
//! so a call can destroy rows by only making the log, and one that comes back without the other is damaged.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::Path;

use gix_hash::{Kind, ObjectId};

use crate::record::{Change, KeptCall, look};
use crate::restore::{Planned, Step};
use crate::state::{ContentSource, Name, State, Version};

/// How the name of each kind of log ends, and how its content starts.
const LOGS: [(&str, [u8; 3]); 2] = [("-wal", [0x37, 0x7f, 0x06]), ("-journal", [0xd9, 0xd5, 0x05])];

/// The database whose log this is, going by its name.
pub(crate) fn database_of(log: &Name) -> Option<Name> {
    LOGS.iter().find_map(|(end, _)| log.path().to_str()?.strip_suffix(end)).map(Name::from)
}

fn logs_of(database: &Name) -> [Name; 2] {
    LOGS.map(|(end, _)| {
        let mut log = database.path().as_os_str().to_owned();
        log.push(end);
        log.into()
    })
}

/// The names that would make one database with this one.
pub(crate) fn partners(name: &Name) -> Vec<Name> {
    database_of(name).map_or_else(|| logs_of(name).into(), |database| vec![database])
}

/// The database that `name` is, or is a log of.
pub(crate) fn whole(name: &Name) -> Name {
    database_of(name).unwrap_or_else(|| name.clone())
}

/// Whether SQLite would now play this file into a database.
fn is_live(log: &Path) -> bool {
    let mut start = [0; 3];
    crate::contents::open(log).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && LOGS.iter().any(|(_, known)| *known == start)
}

/// Undo deletes nothing, and to SQLite an empty log is as good as none.
pub(crate) fn emptied(log: &Version) -> State {
    let id = Some(ObjectId::empty_blob(log.id.map_or(Kind::Sha1, |id| id.kind())));
    State::File(Version { id, stamp: None, source: ContentSource::Store, ..*log })
}

fn add(changes: &mut Vec<Change>, more: Vec<Change>) {
    changes.extend(more);
    changes.sort_by(|a, b| a.name.cmp(&b.name));
    changes.dedup_by(|a, b| a.name == b.name);
}

/// A change to either file is one to both, and a log that the call made counts as one that was empty.
pub(crate) fn join_databases(
    changes: &mut Vec<Change>,
    made: &mut Vec<Name>,
    old: &BTreeMap<&Name, State>,
    new: &BTreeMap<&Name, State>,
) {
    let existing = |name: Name| {
        Some(Change { before: State::File(*old.get(&name)?.version()?), after: *new.get(&name)?, name })
    };
    made.retain(|name| {
        let log = database_of(name).and_then(existing).and(new.get(name)).and_then(State::version);
        let Some(log) = log.filter(|_| is_live(name.path())) else { return true };
        changes.push(Change { name: name.clone(), before: emptied(log), after: State::File(*log) });
        false
    });
    let others = changes.iter().flat_map(|change| partners(&change.name)).filter_map(existing).collect();
    add(changes, others);
}

impl KeptCall {
    /// Counts each log that has appeared since the call as one that the call left empty.
    pub(crate) fn with_later_logs(mut self) -> Self {
        let files = self.changes.iter().filter(|change| change.before.version().is_some());
        let logs = files.flat_map(|change| logs_of(&change.name)).filter(|log| is_live(log.path()));
        let later = logs.filter_map(|name| {
            let empty = emptied(look(name.path()).version()?);
            Some(Change { name, before: empty, after: empty })
        });
        let later = later.collect();
        add(&mut self.changes, later);
        self
    }
}

/// Holds back each file of a database whose other file does not come back.
pub(crate) fn tie(plan: &mut [Planned]) {
    let moves = |step: &Step| matches!(step, Step::Restore | Step::ChangedLater);
    let mut held: HashMap<Name, Step> = HashMap::new();
    for Planned { change, step, .. } in plan.iter().filter(|planned| planned.is_file()) {
        if *step == Step::ChangedLater {
            held.entry(whole(&change.name)).or_insert(Step::ChangedLater);
        } else if !moves(step) && !matches!(step, Step::AlreadyBack | Step::Tied(_)) {
            held.insert(whole(&change.name), Step::Tied(change.name.path().to_owned()));
        }
    }
    for planned in plan.iter_mut().filter(|planned| planned.is_file() && moves(&planned.step)) {
        if let Some(step) = held.get(&whole(&planned.change.name)) {
            planned.step = step.clone();
        }
    }
}
