//! Every decision, in a private SQLite database that no decision waits for.
//!
//! A gate's host writes through a [`Recorder`]. A call decided with no gate running goes to
//! [`spool`], and [`Activity::catch_up`] moves it in.

mod database;
mod entry;
mod export;
mod lost;
mod query;
mod received;
mod recorder;
mod rescrub;
mod scrub;
mod shorten;
mod spool;
mod summary;
mod terms;
mod write;

use std::path::PathBuf;

use database::Database;
pub use entry::{DecidedBy, Entry, Origin, Record, call_text};
pub use export::ExportFormat;
pub use query::{Page, Query};
pub use recorder::Recorder;
pub use spool::{Progress, spool};
pub use summary::{CallSource, DayCount, PastCall, RuleHits};

use crate::file::{Lock, children, remove_if_there};
use crate::{EnvStore, Error, Paths, SettingsFile};

/// Each call opens the database for itself, so any thread may make one, and none waits for another.
#[derive(Clone, Debug)]
pub struct Activity {
    paths: Paths,
    folder: PathBuf,
}

impl Activity {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self { paths: paths.clone(), folder: paths.data().join("activity") }
    }

    /// Moves in the calls decided while no gate ran, and drops what is older than the settings keep.
    pub fn catch_up(&self) -> Result<(), Error> {
        self.catch_up_telling(|_| ())
    }

    /// As [`Self::catch_up`]. `progress` is called only if there are thousands of calls.
    pub fn catch_up_telling(&self, mut progress: impl FnMut(Progress)) -> Result<(), Error> {
        let mut database = self.database();
        self.drain_spool(&mut database, &mut progress)?;
        self.tidy(&mut database)
    }

    /// Erases all activity, set-aside databases included.
    pub fn clear(&self) -> Result<(), Error> {
        self.discard_spool()?;
        self.forget_lost(i64::MAX)?;
        self.database().run(database::clear)?;
        let _lock = Lock::wait(&self.folder)?;
        self.damaged_files().try_for_each(|file| remove_if_there(&file))
    }

    /// Databases that were found corrupt, and were kept under another name.
    #[must_use]
    pub fn set_aside(&self) -> Vec<PathBuf> {
        self.damaged_files().filter(|file| file.extension() == Some("db".as_ref())).collect()
    }

    fn damaged_files(&self) -> impl Iterator<Item = PathBuf> {
        children(&self.folder).into_iter().filter(|file| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(database::DAMAGED_PREFIX))
        })
    }

    fn database(&self) -> Database {
        Database::in_folder(&self.folder)
    }

    /// Drops what is too old, and the secrets that an earlier version kept.
    fn tidy(&self, database: &mut Database) -> Result<(), Error> {
        self.expire(database)?;
        let env = EnvStore::new(&self.paths);
        database.run(|connection| rescrub::Rescrubber::new(&env).finish(connection))
    }

    fn expire(&self, database: &mut Database) -> Result<(), Error> {
        // While the settings are broken, how long to keep things is not known.
        let Ok(settings) = SettingsFile::new(&self.paths).settings() else { return Ok(()) };
        let Some(present) = database.run(|connection| present(connection))? else { return Ok(()) };
        let cutoff = present - i64::from(settings.activity_days.min(MAX_DAYS)) * entry::DAY;
        while database.run(|connection| write::expire_some(connection, cutoff))? {}
        self.forget_lost(cutoff)
    }
}

/// Longer than there have been computers, and short enough for the arithmetic.
const MAX_DAYS: u32 = 100_000;

/// A longer pause between calls may be a clock that has jumped ahead.
const MAX_TRUSTED_PAUSE: i64 = 60 * entry::DAY;
/// After such a pause, the clock is believed once calls have come for this long.
const CONFIRMING: i64 = 7 * entry::DAY;

/// The time that age counts back from. It is that of a call, so that reading under a wrong clock erases nothing.
fn present(connection: &rusqlite::Connection) -> rusqlite::Result<Option<i64>> {
    let Some(latest) = write::latest_until(connection, entry::now())? else { return Ok(None) };
    let confirmed = write::latest_until(connection, latest - CONFIRMING)?;
    Ok(Some(confirmed.filter(|before| latest - before > MAX_TRUSTED_PAUSE).unwrap_or(latest)))
}
