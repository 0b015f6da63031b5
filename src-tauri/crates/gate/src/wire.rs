//! What crosses the socket: one line from the caller, then lines from the host until it closes.
//!
//! A caller can ask, and nothing else: the agent runs as the same user, so no message answers a
//! prompt or changes a setting, and no reply holds a secret.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

use sayso_policy::Request;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Outcome;

/// Starts every line. Versions never talk to each other: an old host would drop a field that it does
/// not know, and that field might have been the reason to refuse.
const HEADER: &str = concat!("sayso/", env!("CARGO_PKG_VERSION"), " ");

/// Room for the longest shell line with every byte escaped.
const MAX_LINE_MIB: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Message<'a> {
    Ask {
        request: Box<Cow<'a, Request>>,
        /// How long the caller can wait.
        patience_ms: Option<u64>,
    },
    Ping,
    Status,
    /// The person has written to the agent again. This can only take a grant away.
    NewPrompt {
        session: String,
    },
    /// Write out the activity that is still in memory.
    Flush,
    Signal(Signal),
    /// Try this folder and the keyring, for the self-test.
    Examine(std::path::PathBuf),
}

/// What another of Sayso's processes tells the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    OpenSettings,
    FocusPopup,
    /// A call has ended, and had changed files.
    FilesChanged,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    /// A person is being asked. The outcome follows.
    Waiting,
    Outcome(Outcome),
    Heard,
    Running(Running),
}

/// What `sayso status` is told by a running gate. It holds nothing of any call's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Running {
    /// The name of the program that hosts the gate.
    pub host: String,
    /// Who waits, the oldest first: "Claude Code in webshop".
    pub waiting: Vec<String>,
    pub approvals: usize,
    pub grants: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum WireError {
    #[error("the request is larger than the limit of {MAX_LINE_MIB} MiB")]
    TooLarge,
    #[error("another version of Sayso is running, and must be quit and started again")]
    OtherVersion,
    #[error("the message cannot be read: {0}")]
    Garbled(String),
    #[error("Sayso stopped before it answered")]
    Closed,
    #[error("Sayso is not responding")]
    Silent,
    #[error("Sayso's socket belongs to another user")]
    OtherUser,
    #[error("cannot reach Sayso: {0}")]
    Io(io::Error),
}

impl From<io::Error> for WireError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Self::Silent,
            ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => Self::Closed,
            _ => Self::Io(error),
        }
    }
}

pub(crate) fn send(mut stream: &UnixStream, message: &impl Serialize) -> Result<(), WireError> {
    let mut line = Vec::with_capacity(1024);
    line.extend_from_slice(HEADER.as_bytes());
    serde_json::to_writer(&mut line, message).map_err(|error| WireError::Garbled(error.to_string()))?;
    line.push(b'\n');
    if line.len() > MAX_LINE_MIB << 20 {
        return Err(WireError::TooLarge);
    }
    Ok(stream.write_all(&line)?)
}

pub(crate) struct Receiver<R> {
    source: BufReader<R>,
    line: Vec<u8>,
}

impl<R: Read> Receiver<R> {
    pub(crate) fn new(source: R) -> Self {
        Self { source: BufReader::new(source), line: Vec::new() }
    }

    /// After [`WireError::Silent`] it can be called again, and has lost nothing.
    pub(crate) fn receive<T: DeserializeOwned>(&mut self) -> Result<T, WireError> {
        let limit = MAX_LINE_MIB << 20;
        let room = limit.saturating_sub(self.line.len());
        self.source.by_ref().take(room as u64).read_until(b'\n', &mut self.line)?;
        let line = std::mem::take(&mut self.line);
        if !line.ends_with(b"\n") {
            return Err(if line.len() == limit { WireError::TooLarge } else { WireError::Closed });
        }
        let json = line.strip_prefix(HEADER.as_bytes()).ok_or(WireError::OtherVersion)?;
        serde_json::from_slice(json).map_err(|error| WireError::Garbled(error.to_string()))
    }
}

pub(crate) fn check_peer(stream: &UnixStream) -> Result<(), WireError> {
    #[cfg(target_os = "linux")]
    let peer = rustix::net::sockopt::socket_peercred(stream).map_err(io::Error::from)?.uid.as_raw();
    #[cfg(not(target_os = "linux"))]
    let peer = nix::unistd::getpeereid(stream).map_err(io::Error::from)?.0.as_raw();
    if peer == rustix::process::geteuid().as_raw() { Ok(()) } else { Err(WireError::OtherUser) }
}
