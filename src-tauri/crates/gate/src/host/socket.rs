//! The gate's socket, and the threads that take calls from it.
//!
//! The thread that accepts a call also decides and answers it, and first makes sure that another is
//! ready to accept. So a quick call changes no hands, and a slow one holds up nobody.

use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sayso_store::{Error, Paths, giving_memory_back};

use super::{Event, Gate, StartError};
use crate::wire::{self, Message, Receiver, Reply};
use crate::{Outcome, Signal, WireError, lock};

const MAX_THREADS: usize = 2048;
const MAX_IDLE_THREADS: usize = 8;
/// As much as a main thread has, so a call is decided here as it is with the app closed.
pub(super) const STACK_BYTES: usize = 8 << 20;
/// For a caller to send its question, and again to take the answer.
const STALL: Duration = Duration::from_secs(10);
/// When the process is out of descriptors, `accept` fails at once and for ever.
const AFTER_FAILURE: Duration = Duration::from_millis(50);

pub(super) struct Socket {
    path: PathBuf,
    /// The listener, and the lock that makes this the only gate. Gone once it has stopped.
    open: Mutex<Option<(Arc<UnixListener>, File)>>,
    stopped: AtomicBool,
    threads: AtomicUsize,
    idle: AtomicUsize,
}

impl Socket {
    pub(super) fn bind(paths: &Paths) -> Result<Self, StartError> {
        let (lock_path, path) = (paths.create_runtime()?.join("gate.lock"), paths.socket());
        let held = OpenOptions::new().append(true).create(true).mode(0o600).open(&lock_path);
        let held = held.map_err(|error| Error::writing(&lock_path, &error))?;
        match held.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(StartError::AlreadyRunning),
            Err(TryLockError::Error(error)) => return Err(Error::writing(&lock_path, &error).into()),
        }
        // With the lock held, a socket that is there is one that a dead gate left.
        let _ = fs::remove_file(&path);
        let listener = UnixListener::bind(&path).map_err(|error| Error::writing(&path, &error))?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))
            .map_err(|error| Error::writing(&path, &error))?;
        make_room_for_callers();
        Ok(Self {
            path,
            open: Mutex::new(Some((Arc::new(listener), held))),
            stopped: AtomicBool::new(false),
            threads: AtomicUsize::new(0),
            idle: AtomicUsize::new(0),
        })
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stopped.load(SeqCst)
    }

    pub(super) fn stop(&self) {
        self.stopped.store(true, SeqCst);
        if let Some(_open) = lock(&self.open).take() {
            // On macOS nothing but a caller wakes a thread that is in `accept`.
            for _ in 0..self.idle.load(SeqCst) {
                let _ = crate::client::connect(&self.path, AFTER_FAILURE);
            }
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// macOS starts a process with 256 descriptors.
fn make_room_for_callers() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = (2 * MAX_THREADS as u64).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

impl Gate {
    pub(super) fn add_thread(&self) -> io::Result<()> {
        let socket = &self.0.socket;
        let Some(listener) = lock(&socket.open).as_ref().map(|open| Arc::clone(&open.0)) else {
            return Ok(());
        };
        if socket.threads.load(SeqCst) >= MAX_THREADS {
            return Ok(());
        }
        socket.threads.fetch_add(1, SeqCst);
        socket.idle.fetch_add(1, SeqCst);
        let gate = self.clone();
        let thread = std::thread::Builder::new().name("gate".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(move || gate.take_calls(&listener)).map(drop).inspect_err(|_| {
            socket.threads.fetch_sub(1, SeqCst);
            socket.idle.fetch_sub(1, SeqCst);
        })
    }

    fn take_calls(&self, listener: &UnixListener) {
        let socket = &self.0.socket;
        while !socket.is_stopped() {
            let Ok((stream, _)) = listener.accept() else {
                std::thread::sleep(AFTER_FAILURE);
                continue;
            };
            if socket.idle.fetch_sub(1, SeqCst) == 1 {
                // Without one, callers queue until this thread is free.
                let _ = self.add_thread();
            }
            // A panic closes the connection, which its caller takes for a refusal.
            let _ = giving_memory_back(|| catch_unwind(AssertUnwindSafe(|| self.serve(stream))));
            let rest = |idle| (idle < MAX_IDLE_THREADS).then_some(idle + 1);
            if socket.idle.fetch_update(SeqCst, SeqCst, rest).is_err() {
                break;
            }
        }
        socket.threads.fetch_sub(1, SeqCst);
    }

    fn serve(&self, stream: UnixStream) -> Result<(), WireError> {
        wire::check_peer(&stream)?;
        stream.set_write_timeout(Some(STALL))?;
        let message = Receiver::new(Impatient { stream: &stream, until: Instant::now() + STALL }).receive();
        match message {
            Ok(Message::Ask { request, patience_ms, settings, folder }) => {
                if folder.is_some() && folder != wire::identity(&request.cwd) {
                    return wire::send(&stream, &Reply::Elsewhere);
                }
                if let Some(problem) = settings.and_then(|theirs| self.other_settings(|| theirs.into())) {
                    return wire::send(&stream, &Reply::Outcome(Outcome::failed(problem)));
                }
                self.take_question(stream, request.into_owned(), patience_ms.map(Duration::from_millis));
                return Ok(());
            }
            Ok(Message::Hook(firing)) => {
                self.take_firing(stream, *firing);
                return Ok(());
            }
            // A gate that is stuck on its own state must look frozen.
            Ok(Message::Ping) => drop(self.state()),
            Ok(Message::Status) => return wire::send(&stream, &Reply::Running(self.running())),
            Ok(Message::NewPrompt { session }) => self.end_grants(|grant| grant.is_for_session(&session)),
            Ok(Message::Flush) => self.recorder().flush(),
            Ok(Message::Signal(Signal::OpenSettings)) => self.emit(Event::OpenSettings),
            Ok(Message::Signal(Signal::FocusPopup)) => self.emit(Event::FocusPopup),
            Ok(Message::Signal(Signal::FilesChanged)) => self.emit(Event::Activity),
            Ok(Message::Signal(Signal::RemotesChanged)) => self.link_remotes(),
            Ok(Message::Examine(folder)) => return wire::send(&stream, &crate::examine::examine(&folder)),
            Err(WireError::Silent) => return Ok(()),
            Err(error) => return wire::send(&stream, &Reply::Outcome(Outcome::failed(error))),
        }
        wire::send(&stream, &Reply::Heard)
    }
}

/// Gives up at a set time, however the bytes trickle in.
struct Impatient<'a> {
    stream: &'a UnixStream,
    until: Instant,
}

impl Read for Impatient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.until.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}
