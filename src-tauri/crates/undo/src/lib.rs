//! Keeps what a call could destroy, and brings it back.
//!
//! Before a call, a snapshot notes each work tree's commit and copies what differs from it. After the call a second
//! one tells what changed, and only that is remembered. Nothing here writes to a repository, or deletes a
//! person's file. Every method blocks.

mod built;
mod changes;
mod contents;
mod copied_secrets;
mod discarded;
mod forecast;
mod keeping;
mod nearby;
mod patterns;
mod place;
mod record;
mod repo;
mod report;
mod restore;
mod scope;
mod sqlite;
mod state;
mod store;
mod sweep;
mod trust;
mod walk;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

pub use forecast::Forecast;
pub use keeping::Kept;
pub use record::Tried;
pub use report::{ChangedFile, Content, Report, Summary};
pub use restore::{Later, Restored, Step};
use sayso_policy::UndoSettings;
use sayso_store::{Error, Paths, children};
use state::SECOND;
pub use state::Unkept;
use store::Store;

#[derive(Clone, Debug)]
pub struct Undo {
    paths: Paths,
    settings: UndoSettings,
}

/// In nanoseconds since 1970.
fn now() -> i64 {
    UNIX_EPOCH.elapsed().ok().and_then(|since| since.as_nanos().try_into().ok()).unwrap_or_default()
}

/// The time of the oldest call that may still be kept.
fn oldest(settings: &UndoSettings) -> i64 {
    now().saturating_sub(i64::from(settings.days).saturating_mul(86_400 * SECOND))
}

impl Undo {
    #[must_use]
    pub fn new(paths: &Paths, settings: &UndoSettings) -> Self {
        Self { paths: paths.clone(), settings: settings.clone() }
    }

    fn folder(&self) -> PathBuf {
        store::folder(&self.paths)
    }

    fn store(&self) -> Result<Store<'_>, Error> {
        Store::open(&self.paths, &self.settings)
    }

    /// Drops what the settings no longer have room or time for, and gives how many bytes the store then takes.
    pub fn tidy(&self) -> Result<u64, Error> {
        if !self.folder().exists() {
            return Ok(0);
        }
        let mut store = self.store()?;
        store.sweep(0, &HashSet::new())?;
        Ok(store.ledger.bytes.saturating_sub(store::EMPTY_BYTES))
    }

    pub fn clear(&self) -> Result<(), Error> {
        let mut store = self.store()?;
        for file in [store::CALLS, store::OPEN, store::LATE, store::TREES]
            .iter()
            .flat_map(|name| children(&self.folder().join(name)))
        {
            store.remove(&file);
        }
        store.sweep(0, &HashSet::new())
    }
}
