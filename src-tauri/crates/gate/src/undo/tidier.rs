//! Keeps the store under its caps while no call uses it: when the gate is idle, or Undo is off.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};

use sayso_store::Paths;

use super::Undoer;

const EVERY: Duration = Duration::from_hours(24);
/// A wait leaves out the time that the machine is suspended, so the calendar is looked at more often.
const NAP: Duration = Duration::from_hours(1);

/// Tidies at once and then daily, until it is dropped.
pub(crate) struct Tidier {
    _alive: Sender<()>,
}

impl Tidier {
    pub fn start(paths: Paths) -> std::io::Result<Self> {
        let (alive, dropped) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let mut last: Option<SystemTime> = None;
            loop {
                if !last.is_some_and(|last| last.elapsed().is_ok_and(|since| since < EVERY)) {
                    // After a failure, such as broken settings, it is due again after the next nap.
                    last =
                        Undoer::new(&paths).and_then(|undoer| undoer.tidy()).ok().map(|_| SystemTime::now());
                }
                if dropped.recv_timeout(NAP) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        })?;
        Ok(Self { _alive: alive })
    }
}
