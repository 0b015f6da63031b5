//! The warden hears of each call of a confined command that names a file or an address, before the kernel acts on it.
//!
//! It refuses by name what no mount covers, such as a protected file that does not exist yet, tells what was
//! blocked, holds a call while the person is asked, and joins the command's localhost to the person's.
//!
//! A program can change a path between the warden's look and the kernel's. So the warden only ever adds to the
//! mounts, and whatever it opens that they would close, it does itself.

mod calls;
mod files;
mod git;
mod listeners;
mod moves;
mod names;
mod network;
mod paths;
mod rebase;
mod renewal;
mod signals;
mod sockets;

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

pub(super) use calls::watched_calls;
use calls::{Caller, Wish};
pub(super) use names::Names;
use nix::sys::uio::{RemoteIoVec, process_vm_writev};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
pub(super) use signals::RESTARTING;

use super::mounts::Covers;
use super::sys;
use crate::sandbox::{Confinement, Services};

/// What becomes of a call.
enum Reply {
    /// The kernel carries it out.
    Proceed,
    Fail(Errno),
    /// The warden has carried it out.
    Done,
    /// The warden has carried it out, and it returns this.
    Value(i64),
    /// It opens this file in the place of the one that it named.
    File(OwnedFd),
    /// It takes long, so it gets a thread.
    Later(Box<Work>),
}

type Work = dyn FnOnce(&Arc<Warden>, &Caller) -> Reply + Send;

/// Starts threads that are where the person is.
#[derive(Clone)]
pub(super) struct Outside(mpsc::Sender<Box<dyn FnOnce() + Send>>);

pub(super) struct Setting {
    pub covers: Covers,
    pub names: Option<Arc<Names>>,
    pub outside: Outside,
    /// The person's own view of `/` and `/proc`.
    pub real_root: File,
    pub processes: File,
    pub mount_table: File,
    pub shares_network: bool,
}

pub(super) struct Warden {
    listener: Arc<OwnedFd>,
    services: Arc<Services>,
    setting: Setting,
    /// The topmost folders that the command has made, and the files that would otherwise be closed to it.
    made: Mutex<HashSet<PathBuf>>,
    ports: network::Ports,
    renewed: Mutex<Option<&'static Confinement>>,
}

impl Outside {
    pub(super) fn start() -> Self {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        thread::spawn(move || jobs.into_iter().for_each(|job| drop(thread::Builder::new().spawn(job))));
        Self(sender)
    }

    pub(super) fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        let _ = self.0.send(Box::new(job));
    }

    fn run<T: Send + 'static>(&self, job: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
        let (sender, result) = mpsc::channel();
        self.spawn(move || drop(sender.send(job())));
        result.recv().map_err(io::Error::other)?
    }
}

impl Warden {
    pub(super) fn start(listener: Arc<OwnedFd>, services: Arc<Services>, setting: Setting) {
        let warden = Arc::new(Self {
            listener,
            services,
            setting,
            made: Mutex::default(),
            ports: network::Ports::default(),
            renewed: Mutex::default(),
        });
        let watching = Arc::clone(&warden);
        thread::spawn(move || warden.serve());
        thread::spawn(move || {
            let mut fds = [PollFd::new(&watching.setting.mount_table, PollFlags::PRI)];
            while rustix::io::retry_on_intr(|| poll(&mut fds, None)).is_ok() {
                watching.setting.covers.restore();
            }
        });
    }

    fn serve(self: Arc<Self>) {
        self.note_sought_ports();
        loop {
            match sys::receive(self.listener.as_fd()) {
                Ok(call) => {
                    let caller = Caller(call);
                    let reply = match caller.wish() {
                        Ok(Wish::Connect) => self.connect(&caller),
                        Ok(Wish::Listen) => self.listen(),
                        Ok(Wish::File(wish)) => self.file(&caller, &wish),
                        Ok(Wish::Look { path, look, into }) => {
                            self.look_at_socket(&caller, &path, look, into).unwrap_or(Reply::Proceed)
                        }
                        Ok(Wish::HandleSignal) => {
                            self.restart_after_handler(&caller);
                            Reply::Proceed
                        }
                        Ok(Wish::Harmless) => Reply::Proceed,
                        Err(errno) => Reply::Fail(errno),
                    };
                    self.reply(caller, reply);
                }
                // The caller has gone, or the last of them has.
                Err(_) => {
                    let mut fds = [PollFd::new(&self.listener, PollFlags::IN)];
                    if poll(&mut fds, None).is_ok()
                        && fds.iter().any(|fd| fd.revents().contains(PollFlags::HUP))
                    {
                        return;
                    }
                }
            }
        }
    }

    fn write_to(&self, caller: &Caller, address: u64, bytes: &[u8]) -> Option<()> {
        // The caller could have gone, and its number be another process's.
        sys::still_waits(self.listener.as_fd(), caller.0.id).then_some(())?;
        let pid = nix::unistd::Pid::from_raw(caller.0.pid.cast_signed());
        let remote = [RemoteIoVec { base: address as usize, len: bytes.len() }];
        process_vm_writev(pid, &[io::IoSlice::new(bytes)], &remote).ok().map(drop)
    }

    fn reply(self: &Arc<Self>, caller: Caller, reply: Reply) {
        let (listener, id) = (self.listener.as_fd(), caller.0.id);
        let (val, error, flags) = match reply {
            Reply::Proceed => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Reply::Fail(errno) => (0, -errno.raw_os_error(), 0),
            Reply::Done => (0, 0, 0),
            Reply::Value(value) => (value, 0, 0),
            Reply::File(file) => sys::hand_over(listener, id, file.as_fd())
                .map_or((0, -libc::EACCES, 0), |number| (number, 0, 0)),
            Reply::Later(work) => {
                let warden = Arc::clone(self);
                match thread::Builder::new().spawn(move || warden.reply(caller, work(&warden, &caller))) {
                    Ok(_) => return,
                    Err(_) => (0, -libc::EAGAIN, 0),
                }
            }
        };
        sys::send(listener, libc::seccomp_notif_resp { id, val, error, flags });
    }
}

impl From<io::Result<()>> for Reply {
    fn from(result: io::Result<()>) -> Self {
        result.map_or_else(
            |error| Self::Fail(Errno::from_io_error(&error).unwrap_or(Errno::IO)),
            |()| Self::Done,
        )
    }
}
