//! One question on the socket. It ends with the host's answer, or with a fault that is no approval.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use sayso_policy::Request;
use sayso_store::Paths;

use super::Caller;
use crate::wire::{self, Message, Receiver, Reply};
use crate::{Outcome, Running, Signal, WireError};

/// After this much silence, the host is asked whether it is still there.
const QUIET: Duration = Duration::from_secs(5);
/// A host that takes longer over a ping is frozen.
const FROZEN: Duration = Duration::from_secs(10);
/// The host gives up this much before the caller, so that its record says what happened.
const HEAD_START: Duration = Duration::from_millis(250);

/// `None` when no gate is running.
pub(crate) fn connect(socket: &Path, patience: Duration) -> Result<Option<UnixStream>, WireError> {
    let stream = new_socket()?;
    // This also bounds `connect`, which waits while a frozen host's backlog is full.
    stream.set_write_timeout(Some(patience))?;
    let address = SocketAddrUnix::new(socket).map_err(io::Error::from)?;
    match rustix::io::retry_on_intr(|| rustix::net::connect(&stream, &address)).map_err(io::Error::from) {
        Ok(()) => wire::check_peer(&stream).map(|()| Some(stream)),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => Ok(None),
            _ => Err(error.into()),
        },
    }
}

fn new_socket() -> io::Result<UnixStream> {
    #[cfg(target_os = "linux")]
    let socket = {
        let flags = rustix::net::SocketFlags::CLOEXEC;
        rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?
    };
    #[cfg(not(target_os = "linux"))]
    let socket = {
        let socket = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
        rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC)?;
        socket
    };
    Ok(socket.into())
}

impl Caller<'_> {
    /// How long one step may take before the host counts as frozen.
    pub(super) fn step(&self) -> Duration {
        self.at_most(FROZEN)
    }

    fn at_most(&self, wait: Duration) -> Duration {
        let left = self.deadline.map_or(wait, |deadline| deadline.saturating_duration_since(Instant::now()));
        // A socket takes no timeout of zero.
        left.min(wait).max(Duration::from_millis(1))
    }

    pub(super) fn ask_host(&self, stream: &UnixStream, request: &Request) -> Result<Outcome, WireError> {
        if let Some(line) = self.line {
            line.attach(stream)?;
        }
        let left =
            self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now() + HEAD_START));
        let patience_ms = left.and_then(|left| u64::try_from(left.as_millis()).ok());
        wire::send(stream, &Message::Ask { request: Box::new(Cow::Borrowed(request)), patience_ms })?;
        let mut replies = Receiver::new(stream);
        loop {
            // macOS refuses this once the host has closed, and then the read cannot block.
            let _ = stream.set_read_timeout(Some(self.at_most(QUIET)));
            match replies.receive() {
                Ok(Reply::Outcome(outcome)) => return Ok(outcome),
                Ok(Reply::Waiting) => (self.waiting)(),
                Ok(Reply::Heard | Reply::Running(_)) => {
                    return Err(WireError::Garbled("it answers another question".to_owned()));
                }
                Err(WireError::Silent) if self.is_late() => return Ok(Outcome::timed_out()),
                // Other faults are the ping's own. If the host has gone, the next read says so.
                Err(WireError::Silent) => {
                    if matches!(tell(self.paths, &Message::Ping, self.step()), Err(WireError::Silent)) {
                        return if self.is_late() {
                            Ok(Outcome::timed_out())
                        } else {
                            Err(WireError::Silent)
                        };
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }
}

fn tell(paths: &Paths, message: &Message, patience: Duration) -> Result<Option<Reply>, WireError> {
    let Some(stream) = connect(&paths.socket(), patience)? else { return Ok(None) };
    stream.set_read_timeout(Some(patience))?;
    wire::send(&stream, message)?;
    Receiver::new(&stream).receive().map(Some)
}

/// Passes a signal to the running gate. False when there is none.
pub fn signal(paths: &Paths, signal: Signal) -> Result<bool, WireError> {
    Ok(tell(paths, &Message::Signal(signal), FROZEN)?.is_some())
}

/// Has a running gate write out its latest decisions. If it cannot, they only show up later.
pub fn flush_activity(paths: &Paths) {
    let _ = tell(paths, &Message::Flush, QUIET);
}

/// Whether a gate is running. One that is frozen, or of another version, is an error.
pub fn is_running(paths: &Paths) -> Result<bool, WireError> {
    Ok(tell(paths, &Message::Ping, FROZEN)?.is_some())
}

/// What the running gate holds. `None` when there is none.
pub fn running(paths: &Paths) -> Result<Option<Running>, WireError> {
    match tell(paths, &Message::Status, FROZEN)? {
        Some(Reply::Running(running)) => Ok(Some(running)),
        Some(_) => Err(WireError::Garbled("it answers another question".to_owned())),
        None => Ok(None),
    }
}

/// Ends what held for a session only until the person's next prompt: its skills and its grant.
pub fn new_prompt(paths: &Paths, session: &str) {
    // If this fails the skills stay active, which refuses more and never less.
    let _ = crate::forget_skills(paths, session);
    // A gate that is slow still reads this before the session's next call, and one that is gone has no grants.
    let _ = tell(paths, &Message::NewPrompt { session: session.to_owned() }, QUIET);
}
