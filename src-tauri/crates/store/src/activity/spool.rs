//! A file of entries, one a line, that wait to go into the database. Adding to it is one append.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::database::Database;
use super::entry::{DAY, STORED_VERSION, Stored, now};
use super::rescrub::Rescrubber;
use super::scrub::scrub;
use super::{Activity, Record, write};
use crate::file::{Lock, create_private_folder, private, remove_if_there};
use crate::{EnvStore, Error, Paths, json};

const BATCH: usize = 5000;
const MAX_APPEND_ATTEMPTS: usize = 100;
/// Where no gate ever runs, nothing else would empty the spool or drop old entries. So it is emptied at this size,
/// and once a day.
const DRAIN_EVERY_BYTES: u64 = 4 << 20;
const DRAIN_WAIT: Duration = Duration::from_secs(600);

/// How far a long move into the database has come, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// Records a call that was decided while no gate runs. It opens no database, and turns to the
/// keyring only for a call that could hold one of its project's secrets.
pub fn spool(paths: &Paths, record: &Record) -> Result<(), Error> {
    Activity::new(paths).append(&[scrub(record, now(), &EnvStore::new(paths))])
}

impl Activity {
    fn spool_folder(&self) -> PathBuf {
        self.folder.join("spool")
    }

    fn spool_files(&self) -> [PathBuf; 2] {
        ["waiting.jsonl", "taken.jsonl"].map(|name| self.spool_folder().join(name))
    }

    pub(super) fn append(&self, batch: &[Stored]) -> Result<(), Error> {
        let mut lines = String::new();
        for stored in batch {
            // The newline before it parts it from a line that a full disk cut short.
            lines.extend(["\n", &serde_json::to_string(stored).map_err(json::unstorable)?]);
        }
        let [waiting, _] = self.spool_files();
        let append = || append_to(&waiting, &lines).map_err(|error| Error::writing(&waiting, &error));
        let before = append()
            .or_else(|_| create_private_folder(&self.spool_folder()).and_then(|()| append()))
            .inspect_err(|_| self.note_lost(batch.len() as u64))?;
        let has_grown =
            before.len() / DRAIN_EVERY_BYTES < (before.len() + lines.len() as u64) / DRAIN_EVERY_BYTES;
        if has_grown || is_a_day_older(&before) {
            drain_in_the_background();
        }
        Ok(())
    }

    pub(super) fn drain_spool(
        &self,
        database: &mut Database,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(), Error> {
        let [waiting, taken] = self.spool_files();
        if !waiting.exists() && !taken.exists() {
            return Ok(());
        }
        let _lock = Lock::within(&self.spool_folder(), DRAIN_WAIT)?;
        let env = EnvStore::new(&self.paths);
        // What a crash or an error left behind goes first.
        move_in(&taken, database, &env, progress)?;
        if waiting.exists() {
            fs::rename(&waiting, &taken).map_err(|error| Error::writing(&taken, &error))?;
            move_in(&taken, database, &env, progress)?;
        }
        Ok(())
    }

    pub(super) fn discard_spool(&self) -> Result<(), Error> {
        let _lock = Lock::within(&self.spool_folder(), DRAIN_WAIT)?;
        self.spool_files().iter().try_for_each(|file| remove_if_there(file))
    }
}

/// Whether the file's age in whole days has changed since it was last written to.
fn is_a_day_older(file: &Metadata) -> bool {
    let micros = |time| jiff::Timestamp::try_from(time).map_or(0, |time| time.as_microsecond());
    let made = file.created().map_or(0, micros);
    file.modified().is_ok_and(|written| (micros(written) - made) / DAY != (now() - made) / DAY)
}

/// Gives the file as it was before.
fn append_to(path: &Path, lines: &str) -> io::Result<Metadata> {
    for _ in 0..MAX_APPEND_ATTEMPTS {
        let mut file = private().append(true).open(path)?;
        // A reader renames the file and then locks it, so one that still has its name under our
        // lock has not been read yet.
        if file.try_lock_shared().is_ok() {
            let opened = file.metadata()?;
            if fs::metadata(path).is_ok_and(|named| named.ino() == opened.ino()) {
                return file.write_all(lines.as_bytes()).map(|()| opened);
            }
        }
    }
    Err(io::ErrorKind::ResourceBusy.into())
}

fn move_in(
    path: &Path,
    database: &mut Database,
    env: &EnvStore,
    progress: &mut dyn FnMut(Progress),
) -> Result<(), Error> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u64,
    }

    let failed = |error| Error::reading(path, &error);
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened.map_err(failed)?,
    };
    file.lock().map_err(failed)?;
    let (mut batch, mut rescrubber) = (Vec::new(), Rescrubber::new(env));
    let (mut done, total) = (0, file.metadata().map_err(failed)?.len());
    for line in BufReader::new(&file).split(b'\n') {
        let line = line.map_err(failed)?;
        done += line.len() as u64 + 1;
        match serde_json::from_slice::<Stored>(&line) {
            Ok(stored) if stored.version == STORED_VERSION => batch.push(stored),
            Ok(old) if old.version < STORED_VERSION => {
                batch.push(Stored { entry: rescrubber.entry(&old.entry), ..old })
            }
            _ => {
                if let Ok(Versioned { version: found }) = serde_json::from_slice(&line)
                    && found > u64::from(STORED_VERSION)
                {
                    return Err(Error::Newer { path: path.to_owned(), found, known: STORED_VERSION });
                }
            }
        }
        if batch.len() == BATCH {
            progress(Progress { done, total });
            database.run(|connection| write::insert(connection, &batch))?;
            batch.clear();
        }
    }
    database.run(|connection| {
        write::insert(connection, &batch).and_then(|()| rescrubber.note_missed(connection))
    })?;
    remove_if_there(path)
}

/// `sayso log` catches up before it prints.
fn drain_in_the_background() {
    if let Some(program) = std::env::current_exe().ok().filter(|program| program.ends_with("sayso")) {
        let mut command = Command::new(program);
        command.args(["log", "--limit", "1"]).process_group(0);
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}
