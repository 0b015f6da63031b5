//! The thread that writes a running gate's decisions.

use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::entry::{DAY, now};
use super::scrub::scrub;
use super::{Activity, Record, write};
use crate::{EnvStore, Error, Paths, giving_memory_back, log_warning};

const QUEUE: usize = 4096;
/// Lets a burst share one commit, and the caller have its answer before any of this work starts.
const GATHER: Duration = Duration::from_millis(25);
const EXPIRE_EVERY: i64 = DAY / 24;

enum Message {
    Record(Box<Record>, i64),
    /// Dropping the sender tells the waiter that all before it is written.
    Flush(mpsc::Sender<()>),
}

/// Dropping it waits until all that it was given is written.
#[derive(Debug)]
pub struct Recorder {
    paths: Paths,
    queue: SyncSender<Message>,
    problem: Arc<Mutex<Option<Error>>>,
}

impl Recorder {
    /// Catches up first. Calls `changed` on its own thread after each write, and sleeps in between.
    pub fn start(paths: &Paths, changed: impl FnMut() + Send + 'static) -> Self {
        let (queue, messages) = mpsc::sync_channel(QUEUE);
        let problem = Arc::default();
        let (own_paths, own_problem) = (paths.clone(), Arc::clone(&problem));
        std::thread::spawn(move || keep_writing(&own_paths, &messages, &own_problem, changed));
        Self { paths: paths.clone(), queue, problem }
    }

    /// Never waits for the database: if the writer has fallen behind, the record goes to the spool.
    pub fn record(&self, record: Record) {
        if let Err(TrySendError::Full(message) | TrySendError::Disconnected(message)) =
            self.queue.try_send(Message::Record(Box::new(record), now()))
            && let Message::Record(record, _) = message
            && let Err(error) = super::spool(&self.paths, &record)
        {
            *self.problem.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
        }
    }

    /// Returns once all recorded so far is written. For before the process exits.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        if self.queue.send(Message::Flush(done)).is_ok() {
            let _ = wait.recv();
        }
    }

    /// Why the last write failed, if it did.
    #[must_use]
    pub fn problem(&self) -> Option<Error> {
        self.problem.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.flush();
    }
}

fn keep_writing(
    paths: &Paths,
    messages: &Receiver<Message>,
    problem: &Mutex<Option<Error>>,
    mut changed: impl FnMut(),
) {
    let (activity, env) = (Activity::new(paths), EnvStore::new(paths));
    let mut database = activity.database();
    let (mut batch, mut waiters) = (Vec::new(), Vec::new());
    let mut expired_at = 0;
    loop {
        let inserted = database.run(|connection| write::insert(connection, &batch));
        if inserted.is_err() && !batch.is_empty() {
            // If this fails too the disk is full, which `problem` already says.
            let _ = activity.append(&batch);
        }
        batch.clear();
        let mut outcome = inserted.and_then(|()| activity.drain_spool(&mut database, &mut |_| ()));
        if outcome.is_ok() && (now() - expired_at).abs() > EXPIRE_EVERY {
            expired_at = now();
            outcome = activity.tidy(&mut database);
        }
        let failure = outcome.err();
        let before =
            std::mem::replace(&mut *problem.lock().unwrap_or_else(PoisonError::into_inner), failure.clone());
        if let Some(error) = failure.filter(|error| before.as_ref() != Some(error)) {
            log_warning(paths, &format!("cannot write the activity: {error}"));
        }
        waiters.clear();
        changed();

        let Ok(first) = messages.recv() else { return };
        if matches!(first, Message::Record(..)) {
            std::thread::sleep(GATHER);
        }
        giving_memory_back(|| {
            for message in std::iter::once(first).chain(messages.try_iter().take(QUEUE)) {
                match message {
                    Message::Record(record, time) => batch.push(scrub(&record, time, &env)),
                    Message::Flush(waiter) => waiters.push(waiter),
                }
            }
        });
    }
}
