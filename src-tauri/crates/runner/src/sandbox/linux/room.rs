//! The namespaces that one project's commands share: users, processes and a network with only a loopback.
//! So they can reach and stop one another. Each command has its own view of the files.
//!
//! Bubblewrap makes them, because Ubuntu lets no other program do so. Its one process, the holder, hands them to
//! each keeper that connects, and ends soon after the last has gone. The kernel then kills whatever is left.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{DumpableBehavior, Signal, kill_process, set_dumpable_behavior};

use super::sys;
use crate::sandbox::broken;
use crate::sandbox::confinement::{Access, Confinement};
use crate::{Error, wire};

/// Ubuntu's AppArmor profile covers only the system's own.
const SYSTEM_FOLDERS: &[&str] = &["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"];
const ARGUMENTS: &str = "--unshare-user --unshare-pid --unshare-net --unshare-ipc --as-pid-1 --new-session --cap-drop ALL --ro-bind / / --proc /proc --chdir / --";
const KINDS: [&str; 4] = ["user", "pid", "net", "ipc"];
/// How long an empty room waits for the next command.
const LINGER: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_COMPLAINT_BYTES: u64 = 2048;

pub(super) struct Room {
    pub user: OwnedFd,
    pub pid: OwnedFd,
    pub net: OwnedFd,
    pub ipc: OwnedFd,
    held: UnixStream,
}

impl Room {
    pub(super) fn join(confinement: &Confinement, runtime: &Path, program: &Path) -> Result<Self, Error> {
        let project = confinement.roots.first().map_or(Path::new(""), PathBuf::as_path);
        let name = sayso_store::digest(project.as_os_str().as_encoded_bytes());
        // A socket's path is short, so it is named through its folder's descriptor.
        let folder = File::open(runtime)?;
        let socket = PathBuf::from(format!("/proc/self/fd/{}/room-{:.16}", folder.as_raw_fd(), name));
        let enter = || Self::receive(UnixStream::connect(&socket)?);
        if let Ok(room) = enter() {
            return Ok(room);
        }
        folder.lock()?;
        enter().or_else(|_| Self::open(&socket, confinement, program))
    }

    /// Has the holder kill what is left in this mount namespace once the keeper has gone, however that happens.
    pub(super) fn watch_over(&self, mounts: &File) -> io::Result<()> {
        wire::send(&self.held, &(), &[mounts.as_fd()])
    }

    fn receive(held: UnixStream) -> io::Result<Self> {
        held.set_read_timeout(Some(PATIENCE))?;
        let ((), namespaces) = wire::receive(&held)?;
        let [user, pid, net, ipc] =
            <[OwnedFd; 4]>::try_from(namespaces).map_err(|_| io::ErrorKind::InvalidData)?;
        Ok(Self { user, pid, net, ipc, held })
    }

    fn open(socket: &Path, confinement: &Confinement, program: &Path) -> Result<Self, Error> {
        let _ = fs::remove_file(socket);
        let listener = UnixListener::bind(socket)?;
        let first = UnixStream::connect(socket)?;
        let mut command = Command::new(bubblewrap(confinement)?);
        command.env_clear().args(ARGUMENTS.split(' ')).arg(program).args(["exec", "--room"]);
        let mut child =
            command.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        drop(command);
        Self::receive(first).map_err(|error| {
            let _ = child.kill();
            let mut said = Vec::new();
            let _ = child.stderr.take().map(|stderr| stderr.take(MAX_COMPLAINT_BYTES).read_to_end(&mut said));
            let said = String::from_utf8_lossy(&said);
            broken(&if said.trim().is_empty() {
                format!("bubblewrap ended early: {error}")
            } else {
                said.trim().to_owned()
            })
        })
    }
}

fn bubblewrap(confinement: &Confinement) -> Result<PathBuf, Error> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let inside = |folder: PathBuf| folder.join("bwrap").canonicalize().ok().filter(|path| path.is_file());
    let mut on_path =
        std::env::split_paths(&search_path).filter(|folder| folder.is_absolute()).filter_map(inside);
    let is_safe = |path: &PathBuf| confinement.access(path) != Access::Write && !confinement.in_project(path);
    SYSTEM_FOLDERS.iter().map(PathBuf::from).find_map(inside).or_else(|| on_path.find(is_safe)).ok_or_else(
        || Error::Sandbox {
            cause: "bubblewrap is not installed".to_owned(),
            fix: "install it: `sudo apt install bubblewrap`, or the package of that name on your system"
                .to_owned(),
        },
    )
}

struct Keeper {
    line: UnixStream,
    /// Its command's mount namespace. While this is open, no other gets its number.
    mounts: Option<File>,
}

impl Keeper {
    /// Reads its line. Without a keeper a command can open no file, and would keep its ports with nothing to list it.
    fn is_still_there(&mut self) -> bool {
        if let Ok(((), mut attached)) = wire::receive(&self.line) {
            self.mounts = attached.pop().map(File::from);
            return true;
        }
        if let Some(mounts) = self.mounts.as_ref().and_then(|mounts| mounts.metadata().ok()) {
            for pid in super::processes_in(mounts.ino()) {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
        false
    }
}

/// The holder. Its standard input is the socket that keepers connect to.
pub fn hold() -> io::Result<()> {
    sys::close_inherited();
    sys::ignore_children();
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let namespaces = KINDS
        .iter()
        .map(|kind| File::open(format!("/proc/self/ns/{kind}")))
        .collect::<io::Result<Vec<_>>>()?;
    // Commands can see this process, and must not see the files through it.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let mut keepers: Vec<Keeper> = Vec::new();
    loop {
        let all = keepers.iter().map(|keeper| keeper.line.as_fd()).chain([listener.as_fd()]);
        let mut fds: Vec<PollFd> = all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        if rustix::io::retry_on_intr(|| poll(&mut fds, keepers.is_empty().then_some(&LINGER)))? == 0 {
            return Ok(());
        }
        let mut stirred = fds.iter().map(|fd| !fd.revents().is_empty()).collect::<Vec<_>>().into_iter();
        keepers.retain_mut(|keeper| stirred.next() != Some(true) || keeper.is_still_there());
        if stirred.next() == Some(true) {
            let (keeper, _) = listener.accept()?;
            let attached: Vec<_> = namespaces.iter().map(File::as_fd).collect();
            keepers.extend(
                wire::send(&keeper, &(), &attached).ok().map(|()| Keeper { line: keeper, mounts: None }),
            );
        }
    }
}
