//! Reaching the gate, and knowing that it is this user's.

use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Receiver, WireError, send};

/// After this much silence, the host is asked whether it is still there.
pub const QUIET: Duration = Duration::from_secs(5);
/// A host that takes longer over a ping is frozen.
pub const FROZEN: Duration = Duration::from_secs(10);

/// `None` when no gate is running.
pub fn connect(socket: &Path, patience: Duration) -> Result<Option<UnixStream>, WireError> {
    let stream = new_socket()?;
    // This also bounds `connect`, which waits while a frozen host's backlog is full.
    stream.set_write_timeout(Some(patience))?;
    let address = SocketAddrUnix::new(socket).map_err(io::Error::from)?;
    match rustix::io::retry_on_intr(|| rustix::net::connect(&stream, &address)).map_err(io::Error::from) {
        Ok(()) => check_peer(&stream).map(|()| Some(stream)),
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

pub fn check_peer(stream: &UnixStream) -> Result<(), WireError> {
    #[cfg(target_os = "linux")]
    let peer = rustix::net::sockopt::socket_peercred(stream).map_err(io::Error::from)?.uid.as_raw();
    #[cfg(not(target_os = "linux"))]
    let peer = nix::unistd::getpeereid(stream).map_err(io::Error::from)?.0.as_raw();
    if peer == rustix::process::geteuid().as_raw() { Ok(()) } else { Err(WireError::OtherUser) }
}

/// Sends one message and gives its one reply. `None` when no gate is running.
pub fn tell<T: DeserializeOwned>(
    socket: &Path,
    message: &impl Serialize,
    patience: Duration,
) -> Result<Option<T>, WireError> {
    let Some(stream) = connect(socket, patience)? else { return Ok(None) };
    stream.set_read_timeout(Some(patience))?;
    send(&stream, message)?;
    Receiver::new(&stream).receive().map(Some)
}
