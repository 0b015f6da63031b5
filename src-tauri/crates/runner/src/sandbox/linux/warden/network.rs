//! Joins the command's network, which has only a loopback, to the person's: a connection out is asked about and
//! carried, and a server inside gets the same port on the person's localhost.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType, connect, getsockname, sockopt};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use sayso_policy::permit::{Why, Work};
use url::Host;

use super::calls::{Caller, Named};
use super::listeners::has_listener;
use super::{Reply, Warden};
use crate::proxy::{Failure, relay};
use crate::sandbox::confinement::Access;
use crate::sandbox::linux::sys;
use crate::sandbox::plan::sockets;

/// How often a port on the person's side checks that its server is still there.
const CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
/// After this, another command's port has closed if its server has.
const SETTLE: Duration = Duration::from_millis(150);
/// The kernel hands out ports from here up, so a clash with one of the person's is only chance.
const FIRST_RANDOM_PORT: u16 = 32768;
/// A smaller number on a line is more likely a signal or a count.
const FIRST_SERVER_PORT: u16 = 80;
const MAX_SOUGHT_PORTS: usize = 16;
const BACKLOG: i32 = 4096;

/// The addresses on the person's side that lead to this command's servers.
#[derive(Default)]
pub(super) struct Ports(Mutex<HashSet<SocketAddr>>);

enum Address {
    Internet(SocketAddr),
    File(PathBuf),
}

impl Ports {
    fn all(&self) -> MutexGuard<'_, HashSet<SocketAddr>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The port that a database's Unix socket stands for.
fn database_port(socket: &Path) -> Option<u16> {
    match socket.file_name()?.to_str()? {
        "mysqld.sock" | "mysql.sock" => Some(3306),
        "redis.sock" | "redis-server.sock" => Some(6379),
        name => name.strip_prefix(".s.PGSQL.")?.parse().ok(),
    }
}

fn address(caller: &Caller) -> Option<Address> {
    let mut bytes = [0; 110];
    let wanted = bytes.get_mut(..(caller.argument(2) as usize).min(110))?;
    caller.read(caller.argument(1), wanted).ok()?;
    let (family, rest) = bytes.split_first_chunk::<2>()?;
    let port = u16::from_be_bytes(*rest.first_chunk()?);
    match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => Some(Address::Internet((*rest.get(2..)?.first_chunk::<4>()?, port).into())),
        libc::AF_INET6 => Some(Address::Internet(
            (IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?).to_canonical(), port).into(),
        )),
        libc::AF_UNIX => Some(Address::File(
            OsStr::from_bytes(rest.split(|byte| *byte == 0).next().filter(|name| !name.is_empty())?).into(),
        )),
        _ => None,
    }
}

fn loopback(address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        IpAddr::V4(ip) if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(ip) if ip.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
        ip => (ip, address.port()).into(),
    }
}

impl Warden {
    /// The socket that the call is about, if it is a stream.
    fn socket_of(&self, caller: &Caller) -> Option<OwnedFd> {
        let process = self
            .text_of(caller, "status")?
            .lines()
            .find_map(|line| line.strip_prefix("Tgid:")?.trim().parse().ok())?;
        let process = pidfd_open(Pid::from_raw(process)?, PidfdFlags::empty()).ok()?;
        let socket = pidfd_getfd(process, caller.argument(0) as i32, PidfdGetfdFlags::empty()).ok()?;
        // The caller could have gone, and its number be another process's.
        (sys::still_waits(self.listener.as_fd(), caller.0.id)
            && sockopt::socket_type(&socket).ok()? == SocketType::STREAM)
            .then_some(socket)
    }

    pub(super) fn connect(&self, caller: &Caller) -> Reply {
        let is_shared = self.setting.shares_network;
        match address(caller) {
            Some(Address::Internet(to)) if is_shared && !self.may_use_secret_at(loopback(to)) => {
                Reply::Proceed
            }
            Some(Address::Internet(to))
                if !is_shared
                    && loopback(to).ip().is_loopback()
                    && has_listener(to.port()).unwrap_or(false) =>
            {
                Reply::Proceed
            }
            Some(Address::Internet(to)) if self.confinement().permit.work != Work::Reads => {
                Reply::Later(Box::new(move |warden, caller| {
                    warden.connect_out(caller, loopback(to)).unwrap_or(Reply::Proceed)
                }))
            }
            Some(Address::File(text)) => {
                let is_hidden =
                    |path: &Path| matches!(self.confinement().access(path), Access::Hidden | Access::Scratch);
                let found = self
                    .find(caller, &Named { folder: None, text, follows: true })
                    .filter(|found| self.is_outside_too(&found.path))
                    // In a shared network, the kernel lists the command's own sockets among the others.
                    .filter(|found| !is_shared || is_hidden(&found.path));
                found.map_or(Reply::Proceed, |found| {
                    Reply::Later(Box::new(move |warden, caller| warden.connect_to_file(caller, &found)))
                })
            }
            Some(Address::Internet(_)) | None => Reply::Proceed,
        }
    }

    fn may_use_secret_at(&self, to: SocketAddr) -> bool {
        self.services.hosts.bound.as_ref().is_some_and(|bound| bound.may_be_for(to))
    }

    /// Whether a server of the person's has the port, and none of the project's.
    fn is_served_outside(&self, port: u16) -> bool {
        let is_theirs = || {
            !self.ports.all().iter().any(|own| own.port() == port)
                && self.setting.outside.run(move || has_listener(port)).unwrap_or(false)
                && has_listener(port).is_ok_and(|is_inside| !is_inside)
        };
        is_theirs() && {
            std::thread::sleep(SETTLE);
            is_theirs()
        }
    }

    /// `lsof -i :3000` would say in silence that the port of the person's own server is free.
    pub(super) fn note_sought_ports(&self) {
        if self.confinement().permit.seeks_processes {
            let line = self.services.questions.about("bash").command.unwrap_or_default();
            let numbers = line.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
            let ports = numbers.filter(|port| *port >= FIRST_SERVER_PORT).take(MAX_SOUGHT_PORTS);
            ports
                .filter(|port| self.is_served_outside(*port))
                .for_each(|port| self.services.found_taken(port));
        }
    }

    /// `None` if the kernel's own answer is the right one.
    fn connect_out(&self, caller: &Caller, to: SocketAddr) -> Option<Reply> {
        let (socket, port) = (self.socket_of(caller)?, to.port());
        // A program may call `connect` again to learn how the first call went.
        rustix::net::getpeername(&socket).err()?;
        let host = match (self.setting.names.as_ref().and_then(|names| names.name_of(to.ip())), to.ip()) {
            (Some(name), _) => Host::parse(&name).ok()?,
            (None, ip) if ip.is_loopback() => Host::Domain("localhost".to_owned()),
            (None, IpAddr::V4(ip)) => Host::Ipv4(ip),
            (None, IpAddr::V6(ip)) => Host::Ipv6(ip),
        };
        if to.ip().is_loopback()
            && !self.setting.shares_network
            && !self.services.hosts.has_asked(&host, port)
        {
            self.is_served_outside(port).then_some(())?;
        }
        let (hosts, named) = (Arc::clone(&self.services.hosts), host.clone());
        let server = self.setting.outside.run(move || {
            Ok(if to.ip().is_loopback() {
                hosts.ask(&host, port).and_then(|()| Ok(TcpStream::connect(to)?))
            } else {
                hosts.connect(&host, port)
            })
        });
        Some(match server.ok()? {
            Ok(server) => self.join(&socket, server, Some((named, port))).into(),
            Err(Failure::Refused(_)) => Reply::Fail(Errno::ACCESS),
            Err(Failure::Unreachable(error)) => {
                Reply::Fail(Errno::from_io_error(&error).unwrap_or(Errno::HOSTUNREACH))
            }
        })
    }

    fn connect_to_file(&self, caller: &Caller, found: &super::paths::Found) -> Reply {
        let path = found.path.clone();
        let is_theirs = move || Ok(path.starts_with("/run") || sockets::of_others().contains(&path));
        if !self.setting.outside.run(is_theirs).unwrap_or(true) {
            return Reply::Proceed;
        }
        let port = database_port(&found.path).filter(|_| self.confinement().permit.work != Work::Reads);
        let Some((port, socket)) = port.and_then(|port| Some((port, self.socket_of(caller)?))) else {
            // The C library tries the system's own services on every lookup, and does without them.
            let is_routine = ["/run/systemd", "/run/nscd", "/run/dbus", "/run/avahi-daemon"]
                .iter()
                .any(|own| found.path.starts_with(own));
            return if is_routine { Reply::Proceed } else { self.refuse(found, false, Why::Socket) };
        };
        let (hosts, path) = (Arc::clone(&self.services.hosts), found.path.clone());
        let server = self.setting.outside.run(move || {
            hosts.ask(&Host::Domain("localhost".to_owned()), port).map_err(|_| Errno::ACCESS)?;
            UnixStream::connect(path)
        });
        server.and_then(|server| self.join(&socket, OwnedFd::from(server).into(), None)).into()
    }

    /// Connects the caller's socket to one of the warden's, and carries all between that and `server`, which is at `to`.
    fn join(&self, socket: &OwnedFd, server: TcpStream, to: Option<(Host, u16)>) -> io::Result<()> {
        let family = sockopt::socket_domain(socket)?;
        let (result, client): (_, TcpStream) = if family == AddressFamily::UNIX {
            let listener = rustix::net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
            rustix::net::bind(&listener, &SocketAddrUnix::new_unnamed())?;
            rustix::net::listen(&listener, 1)?;
            connect(socket, &getsockname(&listener)?)?;
            (Ok(()), OwnedFd::from(UnixListener::from(listener).accept()?.0).into())
        } else {
            let only_v6 = family == AddressFamily::INET6 && sockopt::ipv6_v6only(socket)?;
            let listener = TcpListener::bind((
                if only_v6 { IpAddr::from(Ipv6Addr::LOCALHOST) } else { Ipv4Addr::LOCALHOST.into() },
                0,
            ))?;
            let mut near = listener.local_addr()?;
            if family == AddressFamily::INET6 && !only_v6 {
                near.set_ip(Ipv4Addr::LOCALHOST.to_ipv6_mapped().into());
            }
            let result = connect(socket, &near);
            result.or_else(|errno| if errno == Errno::INPROGRESS { Ok(()) } else { Err(errno) })?;
            let own = SocketAddr::try_from(getsockname(socket)?)?.port();
            let client = listener.incoming().find(|client| {
                !client.as_ref().is_ok_and(|client| client.peer_addr().is_ok_and(|peer| peer.port() != own))
            });
            (result, client.ok_or(Errno::CONNABORTED)??)
        };
        let hosts = Arc::clone(&self.services.hosts);
        self.setting.outside.spawn(move || {
            let _ = match to {
                Some((host, port)) => hosts.carry(&host, port, &client, &server),
                None => relay(&client, &server),
            };
        });
        Ok(result?)
    }

    pub(super) fn listen(&self) -> Reply {
        if self.setting.shares_network {
            return Reply::Proceed;
        }
        Reply::Later(Box::new(|warden, caller| warden.open_port(caller).unwrap_or(Reply::Proceed)))
    }

    /// `None` if the kernel's own answer is the right one.
    fn open_port(self: &Arc<Self>, caller: &Caller) -> Option<Reply> {
        let socket = self.socket_of(caller)?;
        let bound =
            SocketAddr::try_from(getsockname(&socket).ok()?).ok().filter(|bound| bound.port() != 0)?;
        let is_dual = bound.ip() == Ipv6Addr::UNSPECIFIED && !sockopt::ipv6_v6only(&socket).ok()?;
        let addresses =
            [loopback(bound)].into_iter().chain(is_dual.then(|| (Ipv4Addr::LOCALHOST, bound.port()).into()));
        let mut opened = Vec::new();
        for address in addresses.filter(|address| !self.ports.all().contains(address)) {
            let (bind, started) =
                (|| self.setting.outside.run(move || TcpListener::bind(address)), Instant::now());
            let is_taken = |result: &io::Result<TcpListener>| {
                result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
            };
            let mut result = bind();
            while is_taken(&result) && started.elapsed() < SETTLE {
                std::thread::sleep(SETTLE / 10);
                result = bind();
            }
            // As it would be outside, so that the server takes another port and the browser does not get the wrong one.
            if is_taken(&result) && bound.port() < FIRST_RANDOM_PORT && !has_listener(bound.port()).ok()? {
                self.services.found_taken(bound.port());
                return Some(Reply::Fail(Errno::ADDRINUSE));
            }
            opened.extend(result.ok().map(|listener| (listener, address)));
        }
        let listening = rustix::net::listen(&socket, caller.argument(1) as i32);
        for (listener, address) in opened.into_iter().filter(|_| listening.is_ok()) {
            self.ports.all().insert(address);
            let warden = Arc::clone(self);
            let _ = std::thread::Builder::new().spawn(move || {
                let _ = carry_in(&listener, address);
                drop(listener);
                warden.ports.all().remove(&address);
            });
        }
        Some(listening.map_err(io::Error::from).into())
    }
}

/// Carries each connection to `listener`, on the person's side, to the server at the same address inside.
fn carry_in(listener: &TcpListener, address: SocketAddr) -> io::Result<()> {
    rustix::net::listen(listener, BACKLOG)?;
    while has_listener(address.port())? {
        if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(listener, PollFlags::IN)], Some(&CHECK)))? > 0
            && let Ok((client, _)) = listener.accept()
        {
            let _ = std::thread::Builder::new().spawn(move || relay(&client, &TcpStream::connect(address)?));
        }
    }
    Ok(())
}
