//! The running gate, which the app or `sayso serve` hosts. Only its host can answer a prompt.
//!
//! It has threads of its own, which sleep while nothing happens. Every method blocks.

mod answering;
mod approvals;
mod grants;
mod question;
mod queue;
mod relayed;
pub(crate) mod remote;
mod socket;
mod trial;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

pub use approvals::Approval;
use approvals::Approvals;
pub use grants::Lasts;
use question::{QUITTING, Shown};
pub use queue::Queued;
use remote::{Far, Links};
use sayso_policy::Request;
use sayso_store::{Activity, DesktopFile, Paths, Recorder, SettingsFile, SettingsWatcher};
use socket::Socket;

use crate::classifier::Classifier;
use crate::ending::Ending;
use crate::undo::Tidier;
use crate::{Checker, Explanation, Prompt, lock};

/// It runs until [`Gate::stop`] or the end of the process, whether or not a clone is kept.
#[derive(Clone)]
pub struct Gate(Arc<Shared>);

/// Something that the host shows has changed. It holds no data: read the gate again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Waiting,
    Approvals,
    /// The activity has new entries, and so Plan's list may have.
    Activity,
    Settings,
    /// A link to another machine has come up, or gone down.
    Remotes,
    OpenSettings,
    FocusPopup,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("Sayso is already running")]
    AlreadyRunning,
    #[error(transparent)]
    Store(#[from] sayso_store::Error),
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

struct Shared {
    checker: Checker,
    classifier: Classifier,
    recorder: Recorder,
    socket: Socket,
    on_event: Arc<dyn Fn(Event) + Send + Sync>,
    /// Never held across a decision or any I/O.
    state: Mutex<State>,
    /// Held from an answer until what follows from it is done. No new call needs it.
    answering: Mutex<()>,
    watcher: Mutex<Option<SettingsWatcher>>,
    _tidier: Tidier,
    file_view: Option<PathBuf>,
    links: Links,
    /// Present if the gate's screen is a desktop that has linked this machine.
    desktop: Option<DesktopFile>,
}

#[derive(Default)]
struct State {
    /// The oldest first.
    queue: Vec<Arc<Shown>>,
    approvals: Approvals,
    far: Far,
    /// The prompt that the person wants to see first.
    picked: Option<u32>,
    last_id: u32,
    /// Counts the times that the queue was decided again.
    revision: u64,
}

impl State {
    fn next_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn take(&mut self, wanted: impl Fn(&Arc<Shown>) -> bool) -> Option<Arc<Shown>> {
        let place = self.queue.iter().position(wanted)?;
        Some(self.queue.remove(place))
    }
}

impl Gate {
    /// Takes the socket and starts to answer. `on_event` is called on any thread. It may read the gate,
    /// but must leave answering, and anything slow, to another thread.
    pub fn start(paths: Paths, on_event: impl Fn(Event) + Send + Sync + 'static) -> Result<Self, StartError> {
        let gate = Self::open(paths, None, on_event)?;
        gate.add_thread().map_err(StartError::Thread)?;
        gate.link_remotes();
        Ok(gate)
    }

    /// Takes the socket. Callers wait until there is a thread for them.
    fn open(
        paths: Paths,
        desktop: Option<DesktopFile>,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self, StartError> {
        let socket = Socket::bind(&paths)?;
        // Without it only a hook that was started with other XDG variables goes astray.
        let _ = paths.record_folders();
        let on_event: Arc<dyn Fn(Event) + Send + Sync> = Arc::new(on_event);
        let on_activity = Arc::clone(&on_event);
        let gate = Self(Arc::new(Shared {
            recorder: Recorder::start(&paths, move || on_activity(Event::Activity)),
            _tidier: Tidier::start(paths.clone()).map_err(StartError::Thread)?,
            checker: Checker::new(paths).remembering_searches(),
            classifier: Classifier::default(),
            socket,
            on_event,
            state: Mutex::default(),
            answering: Mutex::default(),
            watcher: Mutex::default(),
            file_view: sayso_wire::file_view(),
            links: Links::default(),
            desktop,
        }));
        // Each decision and each answer checks the file for itself, so the gate is safe unwatched.
        *lock(&gate.0.watcher) = gate.watch_settings().ok();
        Ok(gate)
    }

    fn watch_settings(&self) -> Result<SettingsWatcher, sayso_store::Error> {
        let shared = Arc::downgrade(&self.0);
        self.settings().watch(move || {
            if let Some(gate) = Weak::upgrade(&shared).map(Self) {
                gate.emit(Event::Settings);
                gate.refresh();
                gate.send_terms();
            }
        })
    }

    /// Gives up the socket, refuses what is waiting, and writes the activity out.
    pub fn stop(&self) {
        self.stop_because(QUITTING);
    }

    fn stop_because(&self, why: &str) {
        self.0.socket.stop();
        lock(&self.0.watcher).take();
        let queue = std::mem::take(&mut self.state().queue);
        for shown in queue {
            self.end(&shown.call, &shown.case, Ending::Failed(why.to_owned()));
        }
        self.unlink_remotes();
        self.0.recorder.flush();
    }

    /// The call to show: the one that has waited longest, unless the person has picked another.
    #[must_use]
    pub fn first(&self) -> Option<Arc<Prompt>> {
        self.state().prompts().next().cloned()
    }

    /// How many calls wait.
    #[must_use]
    pub fn waiting(&self) -> usize {
        let state = self.state();
        state.queue.len() + state.far.prompts().count()
    }

    /// The session approvals, the latest first.
    #[must_use]
    pub fn approvals(&self) -> Vec<Approval> {
        let state = self.state();
        let mut all = state.approvals.list();
        all.extend(state.far.approvals().cloned());
        all.sort_by_key(|approval| std::cmp::Reverse(approval.time));
        all
    }

    pub fn revoke(&self, id: u32) {
        self.state().approvals.revoke(id);
        self.state().far.revoke(|approval| approval.id == id);
        self.emit(Event::Approvals);
    }

    pub fn revoke_all(&self) {
        self.state().approvals = Approvals::default();
        self.state().far.revoke(|_| true);
        self.emit(Event::Approvals);
    }

    /// What the rules say of a request. Session approvals and the classifier play no part.
    #[must_use]
    pub fn explain(&self, request: &Request) -> Explanation {
        self.0.checker.explain(request)
    }

    #[must_use]
    pub fn paths(&self) -> &Paths {
        &self.0.checker.paths
    }

    #[must_use]
    pub fn settings(&self) -> &SettingsFile {
        self.0.checker.settings()
    }

    #[must_use]
    pub fn activity(&self) -> Activity {
        Activity::new(self.paths())
    }

    #[must_use]
    pub fn recorder(&self) -> &Recorder {
        &self.0.recorder
    }

    #[must_use]
    pub fn checker(&self) -> &Checker {
        &self.0.checker
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }

    pub(crate) fn emit(&self, event: Event) {
        (self.0.on_event)(event);
    }
}
