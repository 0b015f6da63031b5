//! One message on the socket: a line of JSON after a header.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Starts every line. Versions never talk to each other: an old host would drop a field that it does
/// not know, and that field might have been the reason to refuse.
const HEADER: &str = concat!("sayso/", env!("CARGO_PKG_VERSION"), " ");

/// Room for the longest shell line with every byte escaped.
const MAX_LINE_MIB: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum WireError {
    #[error("the request is larger than the limit of {MAX_LINE_MIB} MiB")]
    TooLarge,
    #[error("another version of Sayso is running, and must be quit and started again")]
    OtherVersion,
    #[error(
        "the Sayso that is running sees other files, as it would in another container with the same home folder. Give each its own home folder"
    )]
    OtherMachine,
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

pub fn send(mut stream: &UnixStream, message: &impl Serialize) -> Result<(), WireError> {
    Ok(stream.write_all(&encode(message, MAX_LINE_MIB << 20)?)?)
}

/// The line for `message`, if that has at most `limit` bytes.
pub fn encode(message: &impl Serialize, limit: usize) -> Result<Vec<u8>, WireError> {
    let mut line = Vec::with_capacity(1024);
    line.extend_from_slice(HEADER.as_bytes());
    serde_json::to_writer(&mut line, message).map_err(|error| WireError::Garbled(error.to_string()))?;
    line.push(b'\n');
    if line.len() > limit { Err(WireError::TooLarge) } else { Ok(line) }
}

pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Result<T, WireError> {
    let json = line.strip_prefix(HEADER.as_bytes()).ok_or(WireError::OtherVersion)?;
    serde_json::from_slice(json).map_err(|error| WireError::Garbled(error.to_string()))
}

pub struct Receiver<R> {
    source: BufReader<R>,
    line: Vec<u8>,
}

impl<R: Read> Receiver<R> {
    pub fn new(source: R) -> Self {
        Self { source: BufReader::new(source), line: Vec::new() }
    }

    /// After [`WireError::Silent`] it can be called again, and has lost nothing.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T, WireError> {
        decode(&self.line(MAX_LINE_MIB << 20)?)
    }

    pub fn source(&mut self) -> &mut R {
        self.source.get_mut()
    }

    /// The next line as it came, if that has at most `limit` bytes.
    pub fn line(&mut self, limit: usize) -> Result<Vec<u8>, WireError> {
        let room = limit.saturating_sub(self.line.len());
        self.source.by_ref().take(room as u64).read_until(b'\n', &mut self.line)?;
        let line = std::mem::take(&mut self.line);
        if !line.ends_with(b"\n") {
            return Err(if line.len() == limit { WireError::TooLarge } else { WireError::Closed });
        }
        Ok(line)
    }
}
