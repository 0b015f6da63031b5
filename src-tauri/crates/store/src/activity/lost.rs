//! Counts the calls that could not be recorded, so that a gap in the activity never passes for a quiet spell.
//!
//! The usual cause is a full disk, so the count is the length of a file with nothing in it, which takes no room.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Activity;
use crate::Error;
use crate::file::{private, remove_if_there};

const NAME: &str = "lost-calls-1";

impl Activity {
    /// The second is for when the first cannot be made.
    fn lost_files(&self) -> [PathBuf; 2] {
        [self.folder.join(NAME), self.paths.runtime().join(NAME)]
    }

    pub(super) fn note_lost(&self, calls: u64) {
        let add = |path: &PathBuf| {
            let file = private().open(path)?;
            file.set_len(file.metadata()?.len() + calls)
        };
        let _ = self.paths.create_runtime();
        let _ = self.lost_files().iter().find(|path| add(path).is_ok());
    }

    /// Each file that is there, with its count and the time of its last call.
    fn lost_counts(&self) -> impl Iterator<Item = (PathBuf, u64, Timestamp)> {
        self.lost_files().into_iter().filter_map(|path| {
            let found = path.metadata().ok()?;
            Some((path, found.len(), found.modified().ok()?.try_into().ok()?))
        })
    }

    /// A sentence for the person, if any call is missing.
    #[must_use]
    pub fn lost_calls(&self) -> Option<String> {
        let (count, last) = self
            .lost_counts()
            .map(|(_, count, last)| (count, last))
            .reduce(|one, other| (one.0 + other.0, one.1.max(other.1)))?;
        let last = last.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M");
        let calls = if count > 1 { format!("{count} calls") } else { "1 call".to_owned() };
        Some(format!(
            "Sayso could not record at least {calls}, most recently at {last}, because the disk was full or could not be written to"
        ))
    }

    /// `cutoff` is in microseconds.
    pub(super) fn forget_lost(&self, cutoff: i64) -> Result<(), Error> {
        let mut old = self.lost_counts().filter(|(.., last)| last.as_microsecond() < cutoff);
        old.try_for_each(|(path, ..)| remove_if_there(&path))
    }
}
