//! Keeps one remote linked: dials it, listens until the link is cut, and dials again.

use std::convert::Infallible;
use std::io::Read;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use sayso_store::Remote;

use super::dial::{PAUSE_AFTER_LOGIN, dial};
use super::line::Inbox;
use super::message::{FromFar, MAX_ENTRIES, ToFar};
use super::problem::Fault;
use super::session::Session;
use super::{FarAccount, LinkProblem, LinkState, RemoteStatus};
use crate::host::grants::HOUR_MS;
use crate::host::socket::STACK_BYTES;
use crate::{Event, Gate, lock, now_ms, wire};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(15);
/// So that no machine can keep the windows too busy to answer in.
const PAUSE_BETWEEN_MESSAGES: Duration = Duration::from_millis(1);
/// More are left in the machine's own activity, so that it cannot fill this disk.
const MAX_ENTRIES_AN_HOUR: usize = 20_000;

pub(super) struct Link {
    pub remote: Remote,
    stage: Mutex<Stage>,
    /// Dropping the stream wakes the thread, whatever it waits for, and ends it.
    bell: Mutex<Option<UnixStream>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    is_removed: AtomicBool,
    /// An hour, and how many entries came in it.
    entries: Mutex<(u64, usize)>,
}

enum Stage {
    Connecting,
    Linked(Arc<Session>, FarAccount),
    Down(LinkProblem),
}

impl Link {
    pub(super) fn start(gate: &Gate, remote: Remote) -> Arc<Self> {
        let link = Arc::new(Self {
            remote,
            stage: Mutex::new(Stage::Connecting),
            bell: Mutex::default(),
            thread: Mutex::default(),
            is_removed: AtomicBool::new(false),
            entries: Mutex::default(),
        });
        let spawn = || {
            let (ours, theirs) = UnixStream::pair()?;
            *lock(&link.bell) = Some(ours);
            let (link, gate) = (Arc::clone(&link), gate.clone());
            let thread = std::thread::Builder::new().name("link".to_owned()).stack_size(STACK_BYTES);
            thread.spawn(move || link.keep_up(&gate, &theirs))
        };
        match spawn() {
            Ok(thread) => *lock(&link.thread) = Some(thread),
            Err(error) => link.went_down(gate, &Fault::Failed(error.to_string())),
        }
        link
    }

    pub(super) fn end(&self, is_removed: bool) {
        self.is_removed.store(is_removed, SeqCst);
        lock(&self.bell).take();
    }

    pub(super) fn join(&self) {
        let thread = lock(&self.thread).take();
        let _ = thread.map(JoinHandle::join);
    }

    pub(super) fn status(&self) -> RemoteStatus {
        let (state, problem, account) = match &*lock(&self.stage) {
            Stage::Connecting => (LinkState::Connecting, None, None),
            Stage::Linked(_, account) => (LinkState::Linked, None, Some(account.clone())),
            Stage::Down(problem) => (LinkState::Down, Some(problem.clone()), None),
        };
        let warning = account.as_ref().and_then(|account| account.warning(&self.remote.name));
        RemoteStatus { state, problem, account, warning, ..RemoteStatus::idle(&self.remote) }
    }

    pub(super) fn session(&self) -> Option<Arc<Session>> {
        if let Stage::Linked(session, _) = &*lock(&self.stage) { Some(Arc::clone(session)) } else { None }
    }

    fn keep_up(&self, gate: &Gate, mut bell: &UnixStream) {
        let (mut pause, mut refused) = (FIRST_PAUSE, None);
        while lock(&self.bell).is_some() {
            let Err(fault) = self.connect(gate, bell, &mut pause, &mut refused);
            self.went_down(gate, &fault);
            // After that pause, or when the person cuts it short, their key may be unlocked.
            let wait = if matches!(fault, Fault::Login) { PAUSE_AFTER_LOGIN } else { pause };
            refused = refused.filter(|_| wait < PAUSE_AFTER_LOGIN);
            let _ = bell.set_read_timeout(Some(wait)).and_then(|()| bell.read(&mut [0]));
            pause = MAX_PAUSE.min(pause * 2);
        }
    }

    fn went_down(&self, gate: &Gate, fault: &Fault) {
        let problem = fault.explain(&self.remote.name, &RemoteStatus::idle(&self.remote).command);
        if lock(&self.bell).is_some() && self.status().problem.as_ref() != Some(&problem) {
            *lock(&self.stage) = Stage::Down(problem);
            gate.emit(Event::Remotes);
        }
    }

    /// One connection, from its start to its end.
    fn connect(
        &self,
        gate: &Gate,
        bell: &UnixStream,
        pause: &mut Duration,
        refused: &mut Option<Instant>,
    ) -> Result<Infallible, Fault> {
        let bell = bell.try_clone().map_err(|error| Fault::Failed(error.to_string()))?;
        let (mut dialled, account) = dial(gate.paths(), &self.remote, Some(bell.into()), refused)?;
        let session = Arc::new(Session::new(&self.remote.name, dialled.outbox.clone()));
        let Err(fault) = session.start(gate, &mut dialled.inbox).and_then(|()| {
            *pause = FIRST_PAUSE;
            *lock(&self.stage) = Stage::Linked(Arc::clone(&session), account);
            gate.emit(Event::Remotes);
            let listened = catch_unwind(AssertUnwindSafe(|| self.listen(gate, &session, &mut dialled.inbox)));
            listened.unwrap_or_else(|_| Err(Fault::Garbled("a message that made Sayso fail".to_owned())))
        });
        session.end();
        gate.forget_far(&session);
        self.went_down(gate, &fault);
        if self.is_removed.load(SeqCst) {
            let _ = dialled.outbox.send(&ToFar::Release);
        }
        dialled.hang_up();
        Err(fault)
    }

    fn listen(&self, gate: &Gate, session: &Arc<Session>, inbox: &mut Inbox) -> Result<Infallible, Fault> {
        loop {
            std::thread::sleep(PAUSE_BETWEEN_MESSAGES);
            // The settings' watcher may have failed.
            session.send_terms(gate)?;
            let line = inbox.line()?;
            match wire::decode(&line)? {
                FromFar::Beat => {}
                FromFar::Asks(asked) => gate.add_far_prompt(session, *asked, line.len())?,
                FromFar::Gone(id) => gate.remove_far_prompt(session, id),
                FromFar::Approvals(approvals) => gate.set_far_approvals(session, approvals)?,
                FromFar::Activity { mut entries, sent_at, until } => {
                    entries.truncate(self.room_for(entries.len().min(MAX_ENTRIES)));
                    // Activity is a record, not a condition. The machine keeps its own.
                    let _ = gate.activity().receive(&session.machine, entries, sent_at, until);
                    gate.emit(Event::Activity);
                }
                FromFar::Done { number, result } => session.done(number, result),
                FromFar::AgentConnected => self.note_agent(gate),
                FromFar::Moved => return Err(Fault::Moved),
                FromFar::Failed(problem) => return Err(Fault::Failed(problem)),
                FromFar::Hello(_) | FromFar::NoInput | FromFar::Ready | FromFar::Busy => {
                    return Err(Fault::Garbled("a second greeting".to_owned()));
                }
            }
        }
    }

    fn note_agent(&self, gate: &Gate) {
        let is_news = match &mut *lock(&self.stage) {
            Stage::Linked(_, account) => !std::mem::replace(&mut account.has_agent, true),
            Stage::Connecting | Stage::Down(_) => false,
        };
        if is_news {
            gate.emit(Event::Remotes);
        }
    }

    /// How many of `wanted` more entries are taken.
    fn room_for(&self, wanted: usize) -> usize {
        let (mut counted, hour) = (lock(&self.entries), now_ms() / HOUR_MS);
        let so_far = if counted.0 == hour { counted.1 } else { 0 };
        let taken = wanted.min(MAX_ENTRIES_AN_HOUR - so_far);
        *counted = (hour, so_far + taken);
        taken
    }
}
