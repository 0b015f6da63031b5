//! Reads the files that a walk suspects, and puts in the store those that only the disk has.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix_hash::{Kind, ObjectId};
use rayon::prelude::*;
use rustix::fs::{Mode, OFlags};
use sayso_policy::UndoSettings;
use sayso_policy::secret::holds_credentials;
use sayso_store::RealDisk;

use crate::state::{ContentSource, Name, Snapshot, Stamp, State, Unkept, Version};
use crate::store::{Store, on_disk};
use crate::walk::{Found, Suspect};

/// For the files that a call only might change. What is left over is kept before a later call.
pub(crate) const MAX_TIME: Duration = Duration::from_secs(10);

/// What one call wants of a file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted {
    pub is_named: bool,
    /// It is kept however long that takes: the call names it or discards it, or git tracks it.
    pub is_at_stake: bool,
    /// It is kept even if it holds credentials: the call may well destroy it, or it is work that is meant for git.
    pub even_if_secret: bool,
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

pub(crate) fn link_text(path: &Path) -> io::Result<Vec<u8>> {
    Ok(std::fs::read_link(path)?.into_os_string().into_vec())
}

/// The name that git gives the first `size` bytes of `source`.
pub(crate) fn name_of(source: impl Read, size: u64, kind: Kind) -> io::Result<ObjectId> {
    let mut sink = gix_hash::io::Write::new(io::sink(), kind);
    io::Write::write_all(&mut sink, &gix_object::encode::loose_header(gix_object::Kind::Blob, size))?;
    if io::copy(&mut io::BufReader::with_capacity(64 << 10, source.take(size)), &mut sink)? != size {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    sink.hash.try_finalize().map_err(|_| io::ErrorKind::InvalidData.into())
}

pub(crate) fn read_id(path: &Path, version: &Version, kind: Kind) -> io::Result<ObjectId> {
    match version.mode {
        Some(_) => name_of(open(path)?, version.size(), kind),
        None => link_text(path).and_then(|text| name_of(text.as_slice(), text.len() as u64, kind)),
    }
}

/// What the last look read at this path, if the file has not changed since.
pub(crate) fn known<'s>(previous: Option<&'s Snapshot>, name: &Name, now: &Version) -> Option<&'s Version> {
    let then = previous?.files.get(name)?.version()?;
    (then.stamp == now.stamp && then.id.is_some() && !now.stamp?.is_fresh(previous?.time)).then_some(then)
}

impl Suspect {
    pub fn is_in_git(&self) -> bool {
        self.version.id.is_some() && self.version.id == self.committed
    }
}

/// If time runs out, a folder of data loses its turn before a few new source files do.
fn crowds_last<T>(files: &mut [T], path: impl Fn(&T) -> &Path) {
    let mut counts: HashMap<PathBuf, usize> = HashMap::new();
    for folder in files.iter().filter_map(|file| path(file).parent()) {
        *counts.entry(folder.to_owned()).or_default() += 1;
    }
    files.sort_by_cached_key(|file| path(file).parent().and_then(|folder| counts.get(folder)).copied());
}

pub(crate) struct ContentWriter<'a> {
    pub settings: &'a UndoSettings,
    pub previous: Option<&'a Snapshot>,
    /// Nothing will be stored, so a file is read only if git may have it.
    pub only_plans: bool,
    pub wanted: &'a (dyn Fn(&Path, &Suspect) -> Wanted + Sync),
}

impl ContentWriter<'_> {
    /// Chooses what fits: named files first, then tracked ones, and the smaller before the larger. Each that is
    /// chosen gets the store as its source.
    pub fn choose(&self, found: &mut Found) {
        found.trust_git(self.previous);
        let mut waiting: Vec<(Wanted, &Name, &mut Suspect)> = Vec::new();
        for (name, suspect) in &mut found.suspects {
            if let Some(then) = known(self.previous, name, &suspect.version)
                .filter(|then| then.id.map(|id| id.kind()) == Some(suspect.hash))
            {
                suspect.version = *then;
            }
            match suspect.is_in_git() {
                true => suspect.version.source = ContentSource::Git,
                false => waiting.push(((self.wanted)(name.path(), suspect), name, suspect)),
            }
        }
        waiting.sort_by_key(|(wanted, _, suspect)| {
            (!wanted.is_named, !suspect.is_tracked, !wanted.is_at_stake, suspect.version.size())
        });
        let mut room = self.settings.bytes_for_one_call();
        waiting.retain_mut(|(_, _, Suspect { version, .. })| {
            let why = match room.checked_sub(on_disk(version.size())) {
                _ if version.size() > self.settings.bytes_for_one_file() => Unkept::TooLarge,
                None => Unkept::NoRoom,
                Some(left) => {
                    room = left;
                    return true;
                }
            };
            version.source = ContentSource::Nowhere(why);
            false
        });
        if waiting.iter().any(|(.., suspect)| suspect.version.id.is_none()) {
            crowds_last(&mut waiting, |(_, name, _)| name.path());
        }
        let (deadline, disk) = (Instant::now() + MAX_TIME / 2, RealDisk::default());
        let read = |(wanted, name, suspect): &mut (Wanted, &Name, &mut Suspect)| {
            if self.only_plans && suspect.committed.is_none() {
                return suspect.version.source = ContentSource::Store;
            }
            let is_late = suspect.version.id.is_none() && !wanted.is_at_stake && Instant::now() > deadline;
            if suspect.version.id.is_none() && !is_late {
                suspect.version.id = read_id(name.path(), &suspect.version, suspect.hash).ok();
                suspect.version.holds_credentials =
                    suspect.version.mode.is_some() && holds_credentials(name.path(), &disk);
            }
            suspect.version.source = match suspect.version.id {
                None => ContentSource::Nowhere(if is_late { Unkept::NoTime } else { Unkept::Unreadable }),
                Some(_) if suspect.is_in_git() => ContentSource::Git,
                Some(_) if suspect.version.holds_credentials && !wanted.even_if_secret => {
                    ContentSource::Nowhere(Unkept::Credentials)
                }
                Some(_) => ContentSource::Store,
            };
        };
        // Threads would cost more than one edit's file does.
        if waiting.len() < 8 {
            waiting.iter_mut().for_each(read)
        } else {
            waiting.iter_mut().par_bridge().for_each(read)
        }
    }

    /// `held` are contents that the store is known to have.
    pub fn store(&self, mut found: Found, store: &mut Store, held: &HashSet<ObjectId>) -> Snapshot {
        let chosen = || found.suspects.values().filter_map(|suspect| State::File(suspect.version).stored());
        store.pinned.extend(chosen().map(|(id, _)| id));
        let mut new: BTreeMap<ObjectId, u64> = chosen()
            .filter(|(id, size)| (store.is_durable || !held.contains(id)) && !store.has(*id, *size))
            .collect();
        let has_room = store.reserve(new.values().copied().map(on_disk).sum(), &HashSet::new()).is_ok();
        let deadline = Instant::now() + MAX_TIME / 2;
        let mut suspects = Vec::from_iter(found.suspects);
        if !new.is_empty() {
            crowds_last(&mut suspects, |(name, _)| name.path());
        }
        for (name, suspect) in suspects {
            let mut version = suspect.version;
            if let Some((id, _)) = State::File(version).stored().filter(|(id, _)| new.contains_key(id)) {
                let is_late = Instant::now() > deadline && !(self.wanted)(name.path(), &suspect).is_at_stake;
                match (has_room && !is_late).then(|| store.add(name.path(), &version, id)) {
                    Some(Ok(kept)) if kept == id => drop(new.remove(&id)),
                    Some(Ok(kept)) => version.id = Some(kept),
                    Some(Err(_)) | None => {
                        version.source =
                            ContentSource::Nowhere(if is_late { Unkept::NoTime } else { Unkept::NotWritten })
                    }
                }
            }
            // A file that git has not seen since it was touched stays listed, so that it is not read again.
            if !(version.source == ContentSource::Git && suspect.looks_clean && suspect.has_usual_mode) {
                found.snapshot.files.insert(name, State::File(version));
            }
        }
        found.snapshot
    }
}

/// Whether the open file is still the one that was read.
pub(crate) fn is_unchanged(file: &File, version: &Version) -> bool {
    rustix::fs::fstat(file).is_ok_and(|stat| Some(Stamp::of(&stat)) == version.stamp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_of_a_crowded_folder_come_last() {
        let mut files = ["data/1", "data/2", "data/3", "src/new.js"];
        crowds_last(&mut files, |file| Path::new(file));
        assert_eq!(files, ["src/new.js", "data/1", "data/2", "data/3"]);
    }
}
