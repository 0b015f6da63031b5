//! What confined commands have left running in the background. Each one's keeper holds a lock on its record.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use rustix::process::{Pid, Signal, kill_process};
use sayso_policy::secret::Scrubber;
use sayso_policy::visible;
use sayso_store::Paths;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::keeper::Questions;
use crate::wire::Launch;

const STOP: Signal = Signal::USR2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Background {
    pub id: i32,
    /// The line that started it, with no secret and no hidden character.
    pub command: String,
    pub project: Option<PathBuf>,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub since: u64,
}

/// The record goes when this does.
pub(crate) struct Listed {
    path: PathBuf,
    _lock: File,
}

impl Drop for Listed {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn folder(paths: &Paths) -> PathBuf {
    paths.runtime().join("background")
}

/// For a keeper. `stop` is called if the person asks for that.
pub(crate) fn list_self(
    launch: &Launch,
    questions: Arc<Questions>,
    stop: fn(&Questions),
) -> io::Result<Listed> {
    let mut signals = signal_hook::iterator::Signals::new([STOP.as_raw()])?;
    std::thread::spawn(move || signals.forever().for_each(|_| stop(&questions)));
    let known: Vec<String> =
        launch.env.iter().filter(|variable| variable.secret).map(|secret| secret.value.clone()).collect();
    let record = Background {
        id: rustix::process::getpid().as_raw_pid(),
        command: visible(&Scrubber::for_request(&launch.request, &known).command(&launch.program.line()))
            .into_owned(),
        project: launch.roots.first().cloned(),
        since: UNIX_EPOCH
            .elapsed()
            .ok()
            .and_then(|since| since.as_millis().try_into().ok())
            .unwrap_or_default(),
    };
    fs::create_dir_all(folder(&launch.paths))?;
    let path = folder(&launch.paths).join(record.id.to_string());
    let mut file = File::create(&path)?;
    file.lock()?;
    file.write_all(&serde_json::to_vec(&record)?)?;
    Ok(Listed { path, _lock: file })
}

/// The oldest first.
#[must_use]
pub fn background(paths: &Paths) -> Vec<Background> {
    let read = |entry: fs::DirEntry| {
        let file = File::open(entry.path()).ok()?;
        let record: Background = serde_json::from_reader(io::BufReader::new(&file)).ok()?;
        // A keeper that was killed outright leaves its record, and its number may be another process's by now.
        if file.try_lock_shared().is_ok() {
            let _ = fs::remove_file(entry.path());
            return None;
        }
        Some(record)
    };
    let mut all: Vec<Background> =
        fs::read_dir(folder(paths)).into_iter().flatten().flatten().filter_map(read).collect();
    all.sort_by_key(|record| (record.since, record.id));
    all
}

/// Ends it, and waits until it has gone. False if no such thing is running.
pub fn stop_background(paths: &Paths, id: i32) -> io::Result<bool> {
    let Some(keeper) =
        Pid::from_raw(id).filter(|_| id > 0 && background(paths).iter().any(|record| record.id == id))
    else {
        return Ok(false);
    };
    let record = File::open(folder(paths).join(id.to_string()))?;
    kill_process(keeper, STOP)?;
    record.lock_shared().map(|()| true)
}
