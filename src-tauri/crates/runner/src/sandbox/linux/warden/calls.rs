//! The system calls that the warden hears of, and what each asks for.

use std::ffi::OsString;
use std::io::IoSliceMut;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use libc::c_long;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use rustix::fs::RenameFlags;
use rustix::io::Errno;

/// Where a call has a path: the argument that is its folder, if one is, and the one that is its text.
type At = (Option<usize>, usize);

#[derive(Clone, Copy)]
enum Kind {
    /// With the argument that has its flags.
    Open(At, usize),
    /// The flags are in a structure.
    OpenHow(At),
    Create(At),
    Enter(At),
    Chroot(At),
    Truncate(At),
    /// The mode follows the path.
    SetMode(At),
    Make(At, Made),
    Remove(At),
    /// With the argument that has its flags, if one does.
    Rename(At, At, Option<usize>),
    Link(At, At),
    Connect,
    Listen,
    /// The buffer and its size follow the path.
    ReadLink(At),
    /// With the arguments that have its buffer and, if one does, its flags.
    Status(At, usize, Option<usize>),
}

#[derive(Clone, Copy)]
pub(super) enum Look {
    Target { room: usize },
    Status { is_extended: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Made {
    Folder,
    Link,
    Node,
}

const FIRST: At = (None, 0);
const IN_FOLDER: At = (Some(0), 1);
const FCHMODAT2: c_long = 452;

const CALLS: &[(c_long, Kind)] = &[
    (libc::SYS_openat, Kind::Open(IN_FOLDER, 2)),
    (libc::SYS_openat2, Kind::OpenHow(IN_FOLDER)),
    (libc::SYS_execve, Kind::Enter(FIRST)),
    (libc::SYS_chdir, Kind::Enter(FIRST)),
    (libc::SYS_chroot, Kind::Chroot(FIRST)),
    (libc::SYS_truncate, Kind::Truncate(FIRST)),
    (libc::SYS_fchmodat, Kind::SetMode(IN_FOLDER)),
    (FCHMODAT2, Kind::SetMode(IN_FOLDER)),
    (libc::SYS_mkdirat, Kind::Make(IN_FOLDER, Made::Folder)),
    (libc::SYS_mknodat, Kind::Make(IN_FOLDER, Made::Node)),
    (libc::SYS_symlinkat, Kind::Make((Some(1), 2), Made::Link)),
    (libc::SYS_unlinkat, Kind::Remove(IN_FOLDER)),
    (libc::SYS_renameat2, Kind::Rename(IN_FOLDER, (Some(2), 3), Some(4))),
    (libc::SYS_linkat, Kind::Link(IN_FOLDER, (Some(2), 3))),
    (libc::SYS_connect, Kind::Connect),
    (libc::SYS_listen, Kind::Listen),
];

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[(c_long, Kind)] = &[
    (libc::SYS_open, Kind::Open(FIRST, 1)),
    (libc::SYS_creat, Kind::Create(FIRST)),
    (libc::SYS_chmod, Kind::SetMode(FIRST)),
    (libc::SYS_mkdir, Kind::Make(FIRST, Made::Folder)),
    (libc::SYS_mknod, Kind::Make(FIRST, Made::Node)),
    (libc::SYS_symlink, Kind::Make((None, 1), Made::Link)),
    (libc::SYS_unlink, Kind::Remove(FIRST)),
    (libc::SYS_rmdir, Kind::Remove(FIRST)),
    (libc::SYS_rename, Kind::Rename(FIRST, (None, 1), None)),
    (libc::SYS_renameat, Kind::Rename(IN_FOLDER, (Some(2), 3), None)),
    (libc::SYS_link, Kind::Link(FIRST, (None, 1))),
];
/// `renameat`, which the `libc` crate leaves out there.
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[(c_long, Kind)] = &[(38, Kind::Rename(IN_FOLDER, (Some(2), 3), None))];

/// Builds make too many of these, so they are watched only for a line that looks for processes.
const LOOKS: &[(c_long, Kind)] = &[
    (libc::SYS_readlinkat, Kind::ReadLink(IN_FOLDER)),
    (libc::SYS_newfstatat, Kind::Status(IN_FOLDER, 2, Some(3))),
    (libc::SYS_statx, Kind::Status(IN_FOLDER, 4, Some(2))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_readlink, Kind::ReadLink(FIRST)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_stat, Kind::Status(FIRST, 1, None)),
];

pub(in crate::sandbox::linux) fn watched_calls(seeks_processes: bool) -> impl Iterator<Item = c_long> {
    CALLS
        .iter()
        .chain(OLDER_CALLS)
        .chain(if seeks_processes { LOOKS } else { &[] })
        .map(|(number, _)| *number)
}

/// A path as a call names it.
pub(super) struct Named {
    /// The descriptor that it starts from, if not the current folder.
    pub folder: Option<i32>,
    pub text: PathBuf,
    /// A link at its end is followed.
    pub follows: bool,
}

pub(super) enum Wish {
    File(FileWish),
    Connect,
    Listen,
    /// It asks about a path, and wants the answer at the address `into`.
    Look {
        path: PathBuf,
        look: Look,
        into: u64,
    },
    /// It sets what happens on one of the signals that should fail no call.
    HandleSignal,
    Harmless,
}

pub(super) enum FileWish {
    /// `updates` is a plain open to read and write, which changes nothing by itself.
    Open {
        path: Named,
        reads: bool,
        writes: bool,
        updates: bool,
        creates: bool,
        only_new: bool,
    },
    Enter(Named),
    Truncate(Named),
    SetMode(Named, u32),
    Make(Named, Made),
    Remove(Named),
    Rename {
        from: Named,
        to: Named,
        flags: RenameFlags,
    },
    Link {
        from: Named,
        to: Named,
    },
}

/// A thread that waits in a call.
#[derive(Clone, Copy)]
pub(super) struct Caller(pub libc::seccomp_notif);

impl Caller {
    pub(super) fn argument(&self, index: usize) -> u64 {
        self.0.data.args.get(index).copied().unwrap_or_default()
    }

    /// Fills as much of `buffer` as there is memory for, and says how much that is.
    pub(super) fn read(&self, address: u64, buffer: &mut [u8]) -> Result<usize, Errno> {
        let remote = [RemoteIoVec { base: address as usize, len: buffer.len() }];
        let pid = nix::unistd::Pid::from_raw(self.0.pid.cast_signed());
        process_vm_readv(pid, &mut [IoSliceMut::new(buffer)], &remote)
            .map_err(|errno| Errno::from_raw_os_error(errno as i32))
    }

    fn named(&self, (folder, text): At, follows: bool) -> Result<Named, Errno> {
        // Most paths are short, and a longer read may have to fetch another page.
        for length in [256, libc::PATH_MAX as usize] {
            let mut bytes = vec![0; length];
            let count = self.read(self.argument(text), &mut bytes)?;
            if let Some(end) = bytes.iter().take(count).position(|byte| *byte == 0) {
                bytes.truncate(end);
                let folder = folder.map(|at| self.argument(at) as i32).filter(|fd| *fd != libc::AT_FDCWD);
                return Ok(Named { folder, text: OsString::from_vec(bytes).into(), follows });
            }
        }
        Err(Errno::NAMETOOLONG)
    }

    fn open(&self, at: At, flags: i32) -> Result<Wish, Errno> {
        let has = |flag: i32| flags & flag == flag;
        if has(libc::O_PATH) || has(libc::O_TMPFILE) {
            return Ok(Wish::Harmless);
        }
        let (creates, mode) = (has(libc::O_CREAT), flags & libc::O_ACCMODE);
        let only_new = creates && has(libc::O_EXCL);
        let path = self.named(at, !has(libc::O_NOFOLLOW) && !only_new)?;
        let writes = mode != libc::O_RDONLY || has(libc::O_TRUNC);
        let updates = mode == libc::O_RDWR && flags & (libc::O_TRUNC | libc::O_APPEND | libc::O_CREAT) == 0;
        Ok(Wish::File(FileWish::Open {
            path,
            reads: mode != libc::O_WRONLY,
            writes,
            updates,
            creates,
            only_new,
        }))
    }

    fn look(&self, at: At, look: Look, into: usize) -> Wish {
        let wish = |named: Named| Wish::Look { path: named.text, look, into: self.argument(into) };
        self.named(at, true).map_or(Wish::Harmless, wish)
    }

    pub(super) fn wish(&self) -> Result<Wish, Errno> {
        if c_long::from(self.0.data.nr) == libc::SYS_rt_sigaction {
            return Ok(Wish::HandleSignal);
        }
        let kind = CALLS
            .iter()
            .chain(OLDER_CALLS)
            .chain(LOOKS)
            .find(|(number, _)| *number == c_long::from(self.0.data.nr));
        Ok(Wish::File(match kind.ok_or(Errno::NOSYS)?.1 {
            Kind::Connect => return Ok(Wish::Connect),
            Kind::Listen => return Ok(Wish::Listen),
            Kind::ReadLink(at) => {
                return Ok(self.look(at, Look::Target { room: self.argument(at.1 + 2) as usize }, at.1 + 1));
            }
            Kind::Status(_, _, Some(flags))
                if self.argument(flags) as i32 & libc::AT_SYMLINK_NOFOLLOW != 0 =>
            {
                return Ok(Wish::Harmless);
            }
            Kind::Status(at, into, _) => {
                let is_extended = c_long::from(self.0.data.nr) == libc::SYS_statx;
                return Ok(self.look(at, Look::Status { is_extended }, into));
            }
            Kind::Open(at, flags) => return self.open(at, self.argument(flags) as i32),
            Kind::Create(at) => return self.open(at, libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC),
            Kind::OpenHow(at) => {
                let mut how = [0; 24];
                self.read(self.argument(2), &mut how)?;
                let [flags @ .., _, _, _, _, _, _, _, _, _, _, _, _, resolve, _, _, _, _, _, _, _] = how;
                // With `RESOLVE_IN_ROOT` a path means something else. Programs do without, as on an older kernel.
                let is_plain = u64::from(resolve) & libc::RESOLVE_IN_ROOT == 0;
                return if is_plain { self.open(at, i32::from_le_bytes(flags)) } else { Err(Errno::NOSYS) };
            }
            // A browser shuts itself into an empty folder. Any other root would give files other names.
            Kind::Chroot(at) if self.named(at, true)?.text.starts_with("/proc/self/fdinfo") => {
                return Ok(Wish::Harmless);
            }
            Kind::Chroot(_) => return Err(Errno::PERM),
            Kind::Enter(at) => FileWish::Enter(self.named(at, true)?),
            Kind::Truncate(at) => FileWish::Truncate(self.named(at, true)?),
            Kind::SetMode(at) => FileWish::SetMode(self.named(at, true)?, self.argument(at.1 + 1) as u32),
            Kind::Make(at, made) => FileWish::Make(self.named(at, false)?, made),
            Kind::Remove(at) => FileWish::Remove(self.named(at, false)?),
            Kind::Rename(from, to, flags) => {
                let flags = RenameFlags::from_bits_retain(flags.map_or(0, |at| self.argument(at) as u32));
                FileWish::Rename { from: self.named(from, false)?, to: self.named(to, false)?, flags }
            }
            Kind::Link(from, to) => {
                let follows = from.0.is_some() && self.argument(4) as i32 & libc::AT_SYMLINK_FOLLOW != 0;
                FileWish::Link { from: self.named(from, follows)?, to: self.named(to, false)? }
            }
        }))
    }
}
