//! Remembers what searches found in each folder, so that a repeat costs one `stat` a folder.
//!
//! Adding, removing or renaming a name moves its folder's change time, which no program can set. What is in a file
//! is never remembered.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sayso_policy::{Sieve, Sifted};

/// Folders and names together. At this many, all is forgotten.
const MAX_REMEMBERED: usize = 200_000;
/// A change within one tick of the disk's clock leaves the time as it was, and some disks count whole seconds.
const SETTLED: Duration = Duration::from_secs(2);

/// The device, the inode and the change time.
type Stamp = (u64, u64, i64, i64);

#[derive(Debug, Default)]
pub struct Listings(Mutex<Remembered>);

#[derive(Debug, Default)]
struct Remembered {
    /// By the sieve's id, and the folder's path as bytes, which hash faster.
    folders: HashMap<u64, HashMap<OsString, (Stamp, Arc<Sifted>)>>,
    size: usize,
}

impl Listings {
    /// `list` is called unless the folder is as it was when it was last called. `now` is from before this call.
    pub(crate) fn sift(
        &self,
        folder: &Path,
        sieve: &Sieve,
        now: SystemTime,
        list: impl FnOnce() -> Option<Sifted>,
    ) -> Option<Arc<Sifted>> {
        let Ok(found) = fs::metadata(folder) else { return list().map(Arc::new) };
        let stamp = (found.dev(), found.ino(), found.ctime(), found.ctime_nsec());
        let known = self.lock().folders.get(&sieve.id).and_then(|all| all.get(folder.as_os_str()).cloned());
        if let Some((_, sifted)) = known.filter(|(before, _)| *before == stamp) {
            return Some(sifted);
        }
        let sifted = Arc::new(list()?);
        if has_settled(&found, now) && keeps_times(folder) && sifted.names.len() < MAX_REMEMBERED {
            let mut remembered = self.lock();
            if remembered.size + sifted.names.len() >= MAX_REMEMBERED {
                *remembered = Remembered::default();
            }
            remembered.size += 1 + sifted.names.len();
            remembered
                .folders
                .entry(sieve.id)
                .or_default()
                .insert(folder.into(), (stamp, Arc::clone(&sifted)));
        }
        Some(sifted)
    }

    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn has_settled(folder: &Metadata, now: SystemTime) -> bool {
    let now = now.duration_since(UNIX_EPOCH).unwrap_or_default();
    u64::try_from(folder.ctime()).is_ok_and(|changed| changed + SETTLED.as_secs() <= now.as_secs())
}

/// Whether it is on a local disk of a kind that is known to keep a folder's times. A mounted bucket is not.
#[cfg(target_os = "linux")]
fn keeps_times(folder: &Path) -> bool {
    /// ext4, Btrfs, XFS, ZFS, F2FS, tmpfs and overlayfs.
    const KINDS: [u32; 7] =
        [0xef53, 0x9123_683e, 0x5846_5342, 0x2fc1_2fc1, 0xf2f5_2010, 0x0102_1994, 0x794c_7630];
    rustix::fs::statfs(folder).is_ok_and(|disk| KINDS.contains(&(disk.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn keeps_times(folder: &Path) -> bool {
    let is_apfs =
        |name: &[std::ffi::c_char]| name.iter().take(5).map(|letter| letter.cast_unsigned()).eq(*b"apfs\0");
    rustix::fs::statfs(folder).is_ok_and(|disk| is_apfs(&disk.f_fstypename))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it had to list the folder.
    fn lists(listings: &Listings, folder: &Path, id: u64, now: SystemTime) -> bool {
        let mut listed = false;
        listings.sift(folder, &Sieve { id, keeps: &|_| true }, now, || {
            listed = true;
            Some(Sifted { names: Vec::new(), total: 0 })
        });
        listed
    }

    #[test]
    fn a_folder_is_listed_again_if_it_has_changed_or_may_be_changing_or_another_sieve_asks() {
        let (folder, listings) = (tempfile::tempdir().unwrap(), Listings::default());
        let folder = folder.path();
        let made = fs::metadata(folder).unwrap().modified().unwrap();
        let later = made + 2 * SETTLED;
        let asked = [(1, made), (1, made), (1, later), (1, later), (2, later)];
        let listed = asked.map(|(id, now)| lists(&listings, folder, id, now));
        assert_eq!(listed, [true, true, true, !keeps_times(folder), true]);

        let changed = || fs::metadata(folder).map(|found| (found.ctime(), found.ctime_nsec())).unwrap();
        let before = changed();
        fs::write(folder.join(".env"), "").unwrap();
        // Setting the folder's time back hides nothing.
        while {
            fs::File::open(folder).unwrap().set_modified(made).unwrap();
            changed() == before
        } {}
        assert!(lists(&listings, folder, 1, later));
    }
}
