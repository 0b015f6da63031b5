//! One question on the socket. It ends with the host's answer, or with a fault that is no approval.

use std::borrow::Cow;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use sayso_policy::Request;
use sayso_store::Paths;
pub(crate) use sayso_wire::connect;
use sayso_wire::{FROZEN, QUIET};

use super::Caller;
use crate::wire::{self, Message, Receiver, Reply};
use crate::{Outcome, Running, Signal, WireError};

/// The host gives up this much before the caller, so that its record says what happened.
const HEAD_START: Duration = Duration::from_millis(250);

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
        let settings = self.paths.settings().to_str().map(str::to_owned);
        wire::send(
            stream,
            &Message::Ask {
                request: Box::new(Cow::Borrowed(request)),
                patience_ms,
                settings,
                folder: wire::identity(&request.cwd),
            },
        )?;
        let mut replies = Receiver::new(stream);
        loop {
            // macOS refuses this once the host has closed, and then the read cannot block.
            let _ = stream.set_read_timeout(Some(self.at_most(QUIET)));
            match replies.receive() {
                Ok(Reply::Outcome(outcome)) => return Ok(outcome),
                Ok(Reply::Waiting) => (self.waiting)(),
                Ok(Reply::Elsewhere) => return Err(WireError::OtherMachine),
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
    sayso_wire::tell(&paths.socket(), message, patience)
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

/// Ends the grant that held for a session only until the person's next prompt.
pub fn new_prompt(paths: &Paths, session: &str) {
    // A gate that is slow still reads this before the session's next call, and one that is gone has no grants.
    let _ = tell(paths, &Message::NewPrompt { session: session.to_owned() }, QUIET);
}
