//! Remembers that the keyring did not answer, so that not every hook waits for it in turn.
//!
//! The note is an empty file in the runtime folder. Without the values, more is hidden and never less.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::keyring::Unlock;
use crate::{Error, Paths};

/// For this long it is not asked at all, unless a command needs its values.
const REST: Duration = Duration::from_secs(60);
/// Until this long after it was last silent, it gets little time.
const DOUBT: Duration = Duration::from_secs(60 * 60);

/// Runs `read`, unless the keyring has just been silent and the caller can do without it.
pub(super) fn minding_silence<T>(
    paths: &Paths,
    unlock: Unlock,
    read: impl FnOnce(Unlock) -> Result<T, Error>,
) -> Result<T, Error> {
    let note = paths.runtime().join("keyring-silent-1");
    let noted = fs::metadata(&note).and_then(|found| found.modified()).ok();
    let outcome = match noted.and_then(|time| time.elapsed().ok()).filter(|_| unlock != Unlock::Ask) {
        Some(age) if age < REST => return Err(Error::KeyringSilent),
        Some(age) if age < DOUBT => read(Unlock::NeverAndBriefly),
        Some(_) | None => read(unlock),
    };
    if matches!(outcome, Err(Error::KeyringSilent)) {
        let _ = paths.create_runtime().map(|_| File::create(&note)?.set_modified(SystemTime::now()));
    } else if noted.is_some() {
        let _ = fs::remove_file(note);
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_keyring_is_waited_for_once_and_forgiven_when_it_answers() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let asked = |unlock, outcome: Result<(), Error>| {
            let mut how = None;
            let _ = minding_silence(&paths, unlock, |unlock| {
                how = Some(unlock);
                outcome
            });
            how
        };
        assert_eq!(asked(Unlock::Never, Err(Error::KeyringSilent)), Some(Unlock::Never));
        assert_eq!(asked(Unlock::Never, Ok(())), None);
        let note = File::create(paths.runtime().join("keyring-silent-1")).unwrap();
        note.set_modified(SystemTime::now() - 2 * REST).unwrap();
        assert_eq!(asked(Unlock::Never, Err(Error::KeyringSilent)), Some(Unlock::NeverAndBriefly));
        assert_eq!(asked(Unlock::Never, Ok(())), None);
        assert_eq!(asked(Unlock::Ask, Ok(())), Some(Unlock::Ask));
        assert_eq!(asked(Unlock::Never, Ok(())), Some(Unlock::Never));
    }
}
