//! What a linked desktop has sent to this machine. It is kept on the disk, so that it outlives the link.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use sayso_policy::{Policy, Settings};
use serde::{Deserialize, Serialize};

use super::stamp::Stamp;
use crate::file::remove_if_there;
use crate::{Error, Lock, Paths, json, write_atomic};

const VERSION: u32 = 1;
/// Whoever else holds the lock is only looking whether it is held.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// The desktop's settings, as they are to hold on one machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub settings: Settings,
    /// The desktop cannot read its settings, so everything asks.
    pub is_broken: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    terms: Terms,
}

#[derive(Debug)]
pub struct DesktopFile {
    folder: PathBuf,
    path: PathBuf,
    seen: Mutex<Option<Seen>>,
}

#[derive(Debug)]
struct Seen {
    stamp: Stamp,
    own: Arc<Policy>,
    is_linked: bool,
    policy: Arc<Policy>,
}

impl DesktopFile {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        let folder = paths.desktop();
        Self { path: folder.join("terms.json"), folder, seen: Mutex::default() }
    }

    /// This machine counts as linked until the lock is dropped, or its process dies.
    pub fn link(&self) -> Result<Lock, Error> {
        Lock::within(&self.folder, LOCK_PATIENCE)
    }

    #[must_use]
    pub fn is_linked(&self) -> bool {
        File::open(&self.folder)
            .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Whether a desktop has left its settings here.
    #[must_use]
    pub fn is_there(&self) -> bool {
        let found = fs::symlink_metadata(&self.path).map_err(|error| error.kind());
        !matches!(found, Err(ErrorKind::NotFound | ErrorKind::NotADirectory))
    }

    pub fn read(&self) -> Result<Terms, Error> {
        let stored: Option<Stored> = json::read(&self.path, VERSION)?;
        stored.map(|stored| stored.terms).ok_or_else(|| Error::Missing { path: self.path.clone() })
    }

    pub fn write(&self, mut terms: Terms) -> Result<(), Error> {
        let earlier = self.read().ok();
        // A desktop that has lost its rules takes no Deny away.
        if let Some(earlier) = earlier.as_ref().filter(|_| terms.is_broken) {
            terms.settings.clone_from(&earlier.settings);
        }
        if earlier.as_ref() == Some(&terms) {
            return Ok(());
        }
        write_atomic(&self.path, json::print(&Stored { version: VERSION, terms })?)
    }

    pub fn forget(&self) -> Result<(), Error> {
        remove_if_there(&self.path)
    }

    /// What holds in the place of this machine's `own` policy.
    pub(super) fn over(&self, own: Arc<Policy>) -> Arc<Policy> {
        if !self.is_there() {
            return own;
        }
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let (stamp, is_linked) = (Stamp::of(&self.path), self.is_linked());
        let holds = |seen: &&Seen| {
            seen.stamp.still_holds(&stamp) && seen.is_linked == is_linked && Arc::ptr_eq(&seen.own, &own)
        };
        if let Some(seen) = seen.as_ref().filter(holds) {
            return Arc::clone(&seen.policy);
        }
        let (policy, stamp) = match self.combine(&own, is_linked) {
            Ok(policy) => (policy, stamp),
            Err(problem) => {
                let with_own_rules = own.cut_off(&Settings::default()).ok();
                let policy = with_own_rules.unwrap_or_else(|| Policy::asking_everything(problem.clone()));
                (policy.doubted(Some(problem)), stamp.doubted())
            }
        };
        Arc::clone(&seen.insert(Seen { stamp, own, is_linked, policy: Arc::new(policy) }).policy)
    }

    fn combine(&self, own: &Policy, is_linked: bool) -> Result<Policy, String> {
        let Terms { settings, is_broken } = self.read().map_err(|error| error.to_string())?;
        let policy = if is_linked { own.linked(&settings) } else { own.cut_off(&settings) };
        let problem = is_broken.then(|| "the desktop's settings cannot be read".to_owned());
        Ok(policy.map_err(|error| format!("the desktop's {error}"))?.doubted(problem))
    }
}
