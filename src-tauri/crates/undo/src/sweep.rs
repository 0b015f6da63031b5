//! Makes room in the store: the calls that are too old go, then the oldest, then each content that nothing needs.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use gix_hash::ObjectId;
use sayso_store::{Error, children};

use crate::record::{KeptCall, Open, id_of};
use crate::state::Snapshot;
use crate::store::{self, CALLS, CONTENTS, EMPTY_BYTES, LATE, OPEN, Store, TREES, on_disk};
use crate::{SECOND, now, oldest};

const EVERY: i64 = 3600 * SECOND;

/// When a record was made, and the contents that it needs.
type Needs = (i64, Vec<(ObjectId, u64)>);

fn size(path: &std::path::Path) -> u64 {
    fs::metadata(path).map_or(0, |found| on_disk(found.len()))
}

impl Store<'_> {
    pub fn is_due(&self) -> bool {
        now().abs_diff(self.ledger.swept) > EVERY.unsigned_abs() || self.ledger.bytes > self.settings.bytes()
    }

    /// The records, from the one that should stay longest.
    fn records(&self) -> impl Iterator<Item = (PathBuf, Option<Needs>)> + use<> {
        let newest_first = |name| {
            let mut files = children(&self.folder.join(name));
            files.sort_by_cached_key(|file| Reverse(id_of(file)));
            files.into_iter()
        };
        let open = |file: PathBuf| {
            let needs = store::read::<Open>(&file).map(|open| (open.time, open.before.stored().collect()));
            (file, needs)
        };
        let call = |file: PathBuf| {
            let needs = store::read::<KeptCall>(&file).map(|call| (call.time, call.stored().collect()));
            (file, needs)
        };
        let tree = |file: PathBuf| {
            let needs = store::read::<Snapshot>(&file).map(|last| (last.time, last.stored().collect()));
            (file, needs)
        };
        let calls = newest_first(OPEN).map(open).chain(newest_first(CALLS).map(call));
        calls.chain(newest_first(LATE).map(open)).chain(newest_first(TREES).map(tree))
    }

    /// Leaves room for `wanted` bytes. If it has to make room it makes more, so that the next sweep is far off.
    pub fn sweep(&mut self, wanted: u64, needed: &HashSet<ObjectId>) -> Result<(), Error> {
        let cap = self.settings.bytes();
        let room =
            if self.ledger.bytes + wanted > cap { cap.saturating_sub(wanted).min(cap / 10 * 9) } else { cap };
        let mut kept = needed | &self.pinned;
        let mut bytes = EMPTY_BYTES + kept.iter().map(|id| size(&self.content(*id))).sum::<u64>();
        let oldest = oldest(self.settings);
        for (file, needs) in self.records() {
            self.ledger.last_id = self.ledger.last_id.max(id_of(&file).unwrap_or_default());
            let fitting = needs.filter(|(time, _)| *time >= oldest).and_then(|(_, mut contents)| {
                contents.retain(|(id, _)| !kept.contains(id));
                contents.sort_unstable();
                contents.dedup();
                let more = size(&file) + contents.iter().map(|(_, size)| on_disk(*size)).sum::<u64>();
                (bytes + more <= room).then_some((more, contents))
            });
            match fitting {
                Some((more, contents)) => {
                    bytes += more;
                    kept.extend(contents.into_iter().map(|(id, _)| id));
                }
                None => fs::remove_file(&file).map_err(|error| Error::writing(&file, &error))?,
            }
        }
        let is_kept = |file: &PathBuf| {
            let id = file.file_name().and_then(|name| ObjectId::from_hex(name.as_encoded_bytes()).ok());
            id.is_some_and(|id| kept.contains(&id))
        };
        for file in children(&self.folder.join(CONTENTS)).into_iter().filter(|file| !is_kept(file)) {
            fs::remove_file(&file).map_err(|error| Error::writing(&file, &error))?;
        }
        let _ = fs::remove_file(self.folder.join("draft"));
        (self.ledger.bytes, self.ledger.swept) = (bytes, now());
        self.save_ledger()
    }
}
