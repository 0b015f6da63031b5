//! The sandbox on Linux. Mounts hold all that can be laid out before the command starts. The warden then looks at
//! each call that names a file or an address, for what a mount cannot hold or tell.
//!
//! Namespaces belong to threads. The keeper's own threads stay where the person is, and those started here are
//! where the command is.

mod filter;
mod memory;
mod mounts;
mod room;
mod sys;
mod warden;

use std::fs::{self, File};
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use memory::SharedMemory;
use nix::sched::{CloneFlags, setns, unshare};
use room::Room;
pub use room::hold;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;
use sayso_policy::Network;
use sayso_policy::permit::Work;
use warden::{Names, Outside, Warden};

use super::confinement::Access;
use super::{Confined, Services, Started, broken};
use crate::keeper::processes;
use crate::program::{Streams, spawn};
use crate::{Error, proxy};

/// The processes of one confined command.
struct Members {
    /// It hangs up when the last of them has gone.
    listener: Arc<OwnedFd>,
    mount_namespace: u64,
    _room: Room,
    memory: Mutex<Option<SharedMemory>>,
}

/// Must be called before the keeper has a second thread.
pub(super) fn start(
    command: Command,
    streams: Streams,
    cwd: &Path,
    services: &Arc<Services>,
) -> Result<Started, Error> {
    let room = Room::join(&services.confinement, services.paths.runtime(), &crate::sayso_program()?)?;
    let memory = SharedMemory::of(&services.confinement);
    setns(&room.user, CloneFlags::CLONE_NEWUSER)
        .map_err(|error| broken(&format!("its self-test found nothing of bubblewrap's to enter: {error}")))?;
    let outside = Outside::start();
    services.questions.listen();
    let entered = thread::scope(|scope| {
        scope.spawn(|| enter(&room, memory.as_ref(), (command, streams), cwd, services, outside)).join()
    });
    let (child, listener, mount_namespace) =
        entered.map_err(|_| broken("it failed as it started"))?.map_err(|error| {
            broken(&match error.raw_os_error() {
                Some(libc::ENOSYS) => "this kernel is older than Linux 5.12".to_owned(),
                Some(libc::EBUSY) => "another program already watches Sayso's system calls".to_owned(),
                _ => error.to_string(),
            })
        })?;
    Ok(Started {
        child,
        confined: Box::new(Members { listener, mount_namespace, _room: room, memory: Mutex::new(memory) }),
    })
}

/// Runs `work` on a thread whose children are born among the room's processes. Such a thread can start no other.
fn among_processes<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    room: &'scope Room,
    work: impl FnOnce() -> io::Result<T> + Send + 'scope,
) -> impl FnOnce() -> io::Result<T> + 'scope {
    let thread =
        scope.spawn(|| setns(&room.pid, CloneFlags::CLONE_NEWPID).map_err(Into::into).and_then(|()| work()));
    || thread.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into()))
}

type Entered = (Result<Pid, Error>, Arc<OwnedFd>, u64);

fn enter(
    room: &Room,
    memory: Option<&SharedMemory>,
    (mut command, streams): (Command, Streams),
    cwd: &Path,
    services: &Arc<Services>,
    outside: Outside,
) -> io::Result<Entered> {
    let confinement = &services.confinement;
    let (network, only_reads) = (confinement.permit.network, confinement.permit.work == Work::Reads);
    let shares_network = network == Network::On && !only_reads;
    let (real_root, processes) = (File::open("/")?, File::open("/proc")?);
    unshare(CloneFlags::CLONE_FS | CloneFlags::CLONE_NEWNS)?;
    setns(&room.ipc, CloneFlags::CLONE_NEWIPC)?;
    let own_mounts = File::open("/proc/thread-self/ns/mnt")?;
    room.watch_over(&own_mounts)?;
    let (mount_namespace, mount_table) =
        (own_mounts.metadata()?.ino(), File::open("/proc/thread-self/mountinfo")?);
    let mut copies = confinement.copies.clone();
    if !shares_network {
        setns(&room.net, CloneFlags::CLONE_NEWNET)?;
    }
    let mut names = None;
    for (number, bundle) in services.hosts.bound.iter().flat_map(proxy::Bound::bundles).enumerate() {
        let file = Path::new(mounts::STAND_INS).join(format!("trusted-{number}.crt"));
        command.envs(bundle.variables.iter().map(|name| (name, &file)));
        copies.insert(file, bundle.text);
    }
    let of_system = services.hosts.bound.as_ref().and_then(proxy::Bound::system_bundle);
    copies.extend(of_system.filter(|(file, _)| confinement.access(file) == Access::Read));
    if services.hosts.has_proxy() && !only_reads {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        command.envs(proxy::variables(listener.local_addr()?.port(), &services.hosts));
        let hosts = Arc::clone(&services.hosts);
        outside.spawn(move || proxy::serve(&listener, &hosts));
    }
    if network == Network::Ask && !only_reads {
        names = Names::start().ok().map(|(names, settings)| {
            copies.insert(sayso_store::resolve(Path::new("/etc/resolv.conf")), settings);
            names
        });
    }
    let covers = mounts::build(confinement, &copies, cwd, memory.map(|memory| memory.path.as_path()))?;
    thread::scope(|scope| {
        among_processes(scope, room, sys::mount_proc)()
            .map_err(|error| io::Error::other(format!("cannot mount /proc: {error}")))?;
        // Root needs no capability to change the kernel's settings.
        for settings in ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"].map(Path::new) {
            if rustix::process::geteuid().is_root() && rustix::mount::mount_bind(settings, settings).is_ok() {
                sys::set_read_only(settings, true, false)?;
            }
        }
        let (sender, filtered) = mpsc::channel();
        let spawned = among_processes(scope, room, move || {
            filter::drop_privileges()?;
            if File::create(&confinement.probe).is_ok() {
                let _ = fs::remove_file(&confinement.probe);
                return Err(io::Error::other("its self-test could write to a forbidden place"));
            }
            let _ = sender.send(filter::apply(shares_network, &confinement.permit)?);
            Ok(spawn(command, streams, 0))
        });
        let Ok(listener) = filtered.recv().map(Arc::new) else {
            return Err(spawned().err().unwrap_or_else(|| io::ErrorKind::Other.into()));
        };
        let setting =
            warden::Setting { covers, names, outside, real_root, processes, mount_table, shares_network };
        Warden::start(Arc::clone(&listener), Arc::clone(services), setting);
        Ok((spawned()?, listener, mount_namespace))
    })
}

fn processes_in(mount_namespace: u64) -> Vec<Pid> {
    processes::with_descendants(&|pid| {
        fs::metadata(format!("/proc/{pid}/ns/mnt")).is_ok_and(|own| own.ino() == mount_namespace)
    })
}

impl Members {
    fn have_gone(&self, patience: Option<&Timespec>) -> bool {
        let mut fds = [PollFd::from_borrowed_fd(self.listener.as_fd(), PollFlags::empty())];
        rustix::io::retry_on_intr(|| poll(&mut fds, patience)).is_ok_and(|ready| ready > 0)
    }
}

impl Confined for Members {
    fn list(&self) -> Vec<Pid> {
        if self.any_left() { processes_in(self.mount_namespace) } else { Vec::new() }
    }

    fn any_left(&self) -> bool {
        !self.have_gone(Some(&Timespec::default()))
    }

    fn wait(&self) {
        self.have_gone(None);
        drop(self.memory.lock().map(|mut memory| memory.take()));
    }
}
