//! What `sayso` and a command's keeper say to each other, over a socket pair that only they hold.
//! Values of env vars travel here, so they are in no argument list and no file.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use sayso_policy::Request;
use sayso_policy::permit::Permit;
use sayso_store::Paths;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::tokens::Token;
use crate::{AgentShell, Error, Program};

const MAX_MESSAGE_BYTES: usize = 256 << 20;
const MAX_FDS: usize = 4;

/// The first message, with the command's three streams attached. Each later one is an [`Order`], and the end of the
/// stream cancels a command that is still running.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub program: Program,
    /// The call that was approved. It has the folder to run in.
    pub request: Request,
    pub paths: Paths,
    pub roots: Vec<PathBuf>,
    pub permit: Option<Box<Permit>>,
    pub env: Vec<Variable>,
    pub tokens: Vec<Token>,
    pub shell: Option<AgentShell>,
    pub reports_folder: bool,
    /// The caller's process group, if the command is to share its terminal.
    pub terminal_group: Option<i32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    pub value: String,
    pub secret: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    Signal(i32),
    Answer { id: u32, answer: Result<(), String> },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    Started,
    Failed(Trouble),
    Asks { id: u32, request: Box<Request> },
    Ended(CommandEnd),
}

/// Why a command did not start.
#[derive(Serialize, Deserialize)]
pub(crate) enum Trouble {
    Start { program: String, found: bool, cause: String },
    Sandbox { cause: String, fix: String },
    Other(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CommandEnd {
    pub wait_status: i32,
    pub folder: Option<String>,
    pub note: Option<String>,
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        match error {
            Error::Start { program, found, cause } => Self::Start { program, found, cause },
            Error::Sandbox { cause, fix } => Self::Sandbox { cause, fix },
            Error::Os(error) => Self::Other(error.to_string()),
            Error::Store(_) | Error::Ticket(_) => Self::Other(error.to_string()),
        }
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Start { program, found, cause } => Self::Start { program, found, cause },
            Trouble::Sandbox { cause, fix } => Self::Sandbox { cause, fix },
            Trouble::Other(cause) => io::Error::other(cause).into(),
        }
    }
}

/// Sends the start of `bytes`, and says how much that was.
fn send_with(socket: BorrowedFd, bytes: &[u8], fds: &[BorrowedFd]) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(fds));
    }
    Ok(retry_on_intr(|| sendmsg(socket, &[IoSlice::new(bytes)], &mut attached, SendFlags::empty()))?)
}

fn receive_with(socket: &UnixStream, bytes: &mut [u8]) -> io::Result<(usize, Vec<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let received =
        retry_on_intr(|| recvmsg(socket, &mut [IoSliceMut::new(bytes)], &mut attached, RecvFlags::empty()))?;
    let mut fds = Vec::new();
    for message in attached.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    fds.iter().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
    Ok((received.bytes, fds))
}

/// The caller keeps `fds` open until it has an answer, for the reason that [`connect_through`] gives.
pub(crate) fn send(mut socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    let whole = [&(body.len() as u64).to_be_bytes()[..], &body].concat();
    let sent = send_with(socket.as_fd(), &whole, fds)?;
    socket.write_all(whole.get(sent..).unwrap_or_default())
}

pub(crate) fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; 8];
    let (received, fds) = receive_with(socket, &mut length)?;
    socket.read_exact(length.get_mut(received..).unwrap_or_default())?;
    let length = usize::try_from(u64::from_be_bytes(length)).ok().filter(|&bytes| bytes <= MAX_MESSAGE_BYTES);
    let mut body = vec![0; length.ok_or(ErrorKind::InvalidData)?];
    socket.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&body)?, fds))
}

/// A connection of its own to whoever takes sockets from `door`. One byte goes with it, so several processes can use
/// `door` at once.
pub(crate) fn connect_through(door: BorrowedFd) -> io::Result<UnixStream> {
    let (mut own, theirs) = UnixStream::pair()?;
    send_with(door, &[0], &[theirs.as_fd()])?;
    // macOS takes a socket that only a message holds for garbage, and shuts it. So this copy stays open until the
    // other side says that it has the socket, or has gone.
    let mut either = [PollFd::new(&own, PollFlags::IN), PollFd::new(&door, PollFlags::IN)];
    retry_on_intr(|| poll(&mut either, None))?;
    drop(theirs);
    own.read_exact(&mut [0])?;
    Ok(own)
}

pub(crate) fn take_socket(door: &UnixStream) -> Option<UnixStream> {
    let mut socket = UnixStream::from(receive_with(door, &mut [0]).ok()?.1.pop()?);
    let _ = socket.write_all(&[0]);
    Some(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_through_a_door_is_made_once_it_is_taken_and_fails_if_nobody_will() {
        let (door, other_side) = UnixStream::pair().unwrap();
        let taker = std::thread::spawn(move || {
            send(&take_socket(&other_side).unwrap(), &"taken", &[]).unwrap();
            // It goes with the next one still on its way.
            poll(&mut [PollFd::new(&other_side, PollFlags::IN)], None).unwrap();
        });
        assert_eq!(receive::<String>(&connect_through(door.as_fd()).unwrap()).unwrap().0, "taken");
        assert!(connect_through(door.as_fd()).is_err());
        taker.join().unwrap();
    }
}
