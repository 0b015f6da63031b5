//! Tells from one `stat` that a file has not changed.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Two writes within one tick of the file system's clock leave the same times.
const FINE_TICK: Duration = Duration::from_millis(50);
const WHOLE_SECONDS_TICK: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(super) struct Stamp {
    identity: Option<Identity>,
    /// Any later write will change the identity.
    settled: bool,
}

#[derive(Debug, PartialEq, Eq)]
struct Identity {
    inode: (u64, u64),
    size: u64,
    changed: (i64, i64),
    modified: (i64, i64),
}

impl Stamp {
    pub(super) fn of(path: &Path) -> Self {
        let Ok(found) = fs::metadata(path) else { return Self { identity: None, settled: false } };
        let (seconds, nanos) = (found.ctime(), found.ctime_nsec());
        let tick = if nanos == 0 { WHOLE_SECONDS_TICK } else { FINE_TICK };
        let changed =
            Duration::from_secs(seconds.unsigned_abs()) + Duration::from_nanos(nanos.unsigned_abs());
        Self {
            settled: SystemTime::now().duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick),
            identity: Some(Identity {
                inode: (found.dev(), found.ino()),
                size: found.size(),
                changed: (seconds, nanos),
                modified: (found.mtime(), found.mtime_nsec()),
            }),
        }
    }

    pub(super) fn doubted(self) -> Self {
        Self { settled: false, ..self }
    }

    pub(super) fn still_holds(&self, now: &Self) -> bool {
        self.settled && self.identity == now.identity
    }
}
