//! What `sayso` and a command's keeper say to each other, over a socket pair that only they hold.
//! Values of env vars travel here, so they are in no argument list and no file.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use sayso_policy::Network;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Program;
use crate::sandbox::Watched;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// The first message, with the command's three streams attached. Each later one is a signal's
/// number, and the end of the stream cancels the command.
#[derive(Serialize, Deserialize)]
pub(crate) struct Launch {
    pub program: Program,
    pub cwd: PathBuf,
    pub env: Vec<Variable>,
    pub reports_folder: bool,
    /// The caller's process group, if the command is to share its terminal.
    pub terminal_group: Option<i32>,
    pub walls: Option<Walls>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    pub value: String,
    pub secret: bool,
}

/// The keeper's share in confining the command.
#[derive(Serialize, Deserialize)]
pub(crate) struct Walls {
    pub network: Network,
    /// New files that could be made outside the sandbox, and must not be inside it.
    pub probes: Vec<PathBuf>,
    pub watched: Vec<Watched>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    /// The command runs. The proxy's listening socket is attached, if there is one.
    Started,
    NotConfined {
        cause: String,
    },
    NotStarted {
        program: String,
        found: bool,
        cause: String,
    },
    Ended(Ending),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ending {
    pub wait_status: i32,
    pub folder: Option<String>,
    /// Its output suggests that the sandbox stopped something.
    pub looks_blocked: bool,
    pub set_aside: Vec<(PathBuf, PathBuf)>,
}

pub(crate) fn send(mut socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    let length = (body.len() as u64).to_be_bytes();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(fds));
    }
    let sent =
        retry_on_intr(|| sendmsg(socket, &[IoSlice::new(&length)], &mut attached, SendFlags::empty()))?;
    socket.write_all(length.get(sent..).unwrap_or_default())?;
    socket.write_all(&body)
}

pub(crate) fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; 8];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut attached, RecvFlags::empty())
    })?;
    let mut fds = Vec::new();
    for message in attached.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    fds.iter().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
    socket.read_exact(length.get_mut(received.bytes..).unwrap_or_default())?;
    let length = usize::try_from(u64::from_be_bytes(length)).ok().filter(|&bytes| bytes <= MAX_MESSAGE_BYTES);
    let mut body = vec![0; length.ok_or(ErrorKind::InvalidData)?];
    socket.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&body)?, fds))
}
