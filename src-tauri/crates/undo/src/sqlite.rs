//! A SQLite database in WAL mode is two files, and a call can destroy its rows by only making the second.

use std::collections::BTreeMap;

use gix_hash::ObjectId;

use crate::record::Change;
use crate::state::{Name, Source, State, Version};

/// The SQLite database whose write-ahead log this is.
pub(crate) fn database_of(log: &Name) -> Option<Name> {
    log.path().to_str()?.strip_suffix("-wal").map(Name::from)
}

/// SQLite plays a log into its database later. So a change to a log is one to the database too, and a log that the
/// call made counts as one that was empty.
pub(crate) fn join_databases(
    changes: &mut Vec<Change>,
    made: &mut Vec<Name>,
    old: &BTreeMap<&Name, State>,
    new: &BTreeMap<&Name, State>,
) {
    let database = |log: &Name| {
        let name = database_of(log)?;
        Some(Change { before: State::File(*old.get(&name)?.version()?), after: *new.get(&name)?, name })
    };
    made.retain(|name| {
        let log = database(name).and(new.get(name)).and_then(State::version).filter(|log| log.size() > 0);
        let Some(&log) = log else { return true };
        let id = Some(ObjectId::empty_blob(log.id.map_or(gix_hash::Kind::Sha1, |id| id.kind())));
        let empty = Version { id, stamp: None, source: Source::Store, ..log };
        changes.push(Change { name: name.clone(), before: State::File(empty), after: State::File(log) });
        false
    });
    let databases: Vec<_> = changes.iter().filter_map(|change| database(&change.name)).collect();
    changes.extend(databases);
    changes.sort_by(|a, b| a.name.cmp(&b.name));
    changes.dedup_by(|a, b| a.name == b.name);
}
