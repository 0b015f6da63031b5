//! The two directions of a link. Sending never waits, and receiving never waits for long.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;

use crate::WireError;
use crate::wire::{self, Receiver};

pub(super) const MAX_MESSAGE_MIB: usize = 16;
const BEAT: Duration = Duration::from_secs(2);
/// After this much silence the link counts as cut.
pub(super) const SILENCE: Duration = Duration::from_secs(15);
/// For the login and the first exchange.
pub(super) const GREETING: Duration = Duration::from_secs(20);
/// For the last lines to arrive, and a process to end by itself.
pub(super) const FAREWELL: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(5);

pub(super) fn briefly_until(is_done: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < FAREWELL {
        std::thread::sleep(POLL);
    }
}

#[derive(Clone)]
pub(super) struct Outbox(mpsc::Sender<Option<Vec<u8>>>);

impl Outbox {
    /// Starts the thread that writes, and that sends `beat` while there is nothing else to say.
    pub(super) fn open(to: OwnedFd, beat: &impl Serialize) -> Result<(Self, JoinHandle<()>), WireError> {
        let (mut to, beat) = (File::from(to), wire::encode(beat, usize::MAX)?);
        let (sender, lines) = mpsc::channel();
        let write = move || {
            loop {
                let line = match lines.recv_timeout(BEAT) {
                    Ok(Some(line)) => line,
                    Err(RecvTimeoutError::Timeout) => beat.clone(),
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
                };
                if to.write_all(&line).is_err() {
                    return;
                }
            }
        };
        Ok((Self(sender), std::thread::Builder::new().name("link".to_owned()).spawn(write)?))
    }

    pub(super) fn send(&self, message: &impl Serialize) -> Result<(), WireError> {
        self.0.send(Some(wire::encode(message, MAX_MESSAGE_MIB << 20)?)).map_err(|_| WireError::Closed)
    }

    /// What was sent before still goes out.
    pub(super) fn close(&self) {
        let _ = self.0.send(None);
    }
}

pub(super) struct Inbox(Receiver<Watched>);

impl Inbox {
    /// It reads as closed once `bell` can be read.
    pub(super) fn new(from: OwnedFd, bell: Option<OwnedFd>) -> Self {
        Self(Receiver::new(Watched { from: from.into(), bell, deadline: Some(Instant::now() + GREETING) }))
    }

    /// From now on only silence ends the wait.
    pub(super) fn greeted(&mut self) {
        self.0.source().deadline = None;
    }

    pub(super) fn line(&mut self) -> Result<Vec<u8>, WireError> {
        self.0.line(MAX_MESSAGE_MIB << 20)
    }
}

struct Watched {
    from: File,
    bell: Option<OwnedFd>,
    deadline: Option<Instant>,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left =
            self.deadline.map_or(Some(SILENCE), |deadline| deadline.checked_duration_since(Instant::now()));
        let patience = Timespec::try_from(left.ok_or(ErrorKind::TimedOut)?).map_err(io::Error::other)?;
        let watched = [self.from.as_fd()].into_iter().chain(self.bell.as_ref().map(AsFd::as_fd));
        let mut watched: Vec<_> = watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        if poll(&mut watched, Some(&patience))? == 0 {
            return Err(ErrorKind::TimedOut.into());
        }
        if watched.get(1).is_some_and(|bell| !bell.revents().is_empty()) {
            return Ok(0);
        }
        self.from.read(buffer)
    }
}
