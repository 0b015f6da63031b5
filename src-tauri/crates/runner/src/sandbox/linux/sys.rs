//! The system calls that no safe library has.

#![expect(unsafe_code, reason = "this module is where the sandbox's raw system calls are kept")]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::path::Path;

use rustix::process::{Pid, WaitOptions, waitpid};

const MOUNT_ATTR_RDONLY: u64 = 1;
const MOUNT_ATTR_NOSUID: u64 = 2;
const STATX_BYTES: usize = 256;
const STATX_BASIC: u32 = 0x7ff;
const WAIT_KILLABLE: libc::c_ulong = 1 << 5;
/// `_IOWR('!', 0, ..)` and the next four.
const RECEIVE: libc::Ioctl = 0xc050_2100;
const SEND: libc::Ioctl = 0xc018_2101;
const IS_VALID: libc::Ioctl = 0x4008_2102;
const ADD_FD: libc::Ioctl = 0x4018_2103;
const SET_FLAGS: libc::Ioctl = 0x4008_2104;

fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Makes a mount read-only or writable, and with `deep` all below it too.
pub(super) fn set_read_only(mount: &Path, read_only: bool, deep: bool) -> io::Result<()> {
    let path = std::ffi::CString::new(mount.as_os_str().as_encoded_bytes())?;
    let (set, clear) = if read_only { (MOUNT_ATTR_RDONLY, 0) } else { (0, MOUNT_ATTR_RDONLY) };
    let attributes: [u64; 4] = [set | MOUNT_ATTR_NOSUID, clear, 0, 0];
    let flags = if deep { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: both pointers are to live values, and `attributes` has the layout and the size of `mount_attr`.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &raw const attributes,
            size_of_val(&attributes),
        )
    })
    .map(drop)
}

/// What `stat` says of a path, or `statx` if `is_extended`, as the bytes that the kernel writes.
pub(super) fn status(path: &Path, is_extended: bool) -> io::Result<Vec<u8>> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    let mut bytes = vec![0_u8; if is_extended { STATX_BYTES } else { size_of::<libc::stat>() }];
    let (path, into) = (path.as_ptr(), bytes.as_mut_ptr());
    // SAFETY: both pointers are to live values, and `bytes` has the size of the structure that the call fills.
    checked(unsafe {
        if is_extended {
            libc::syscall(libc::SYS_statx, libc::AT_FDCWD, path, 0, STATX_BASIC, into)
        } else {
            libc::syscall(libc::SYS_newfstatat, libc::AT_FDCWD, path, into, 0)
        }
    })?;
    Ok(bytes)
}

/// Mounts `/proc` for the PID namespace that this thread's children are born in.
pub(super) fn mount_proc() -> io::Result<()> {
    // SAFETY: the child makes two system calls on static text, and takes no lock.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            let flags = libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC;
            let failed =
                libc::mount(c"proc".as_ptr(), c"/proc".as_ptr(), c"proc".as_ptr(), flags, std::ptr::null())
                    != 0;
            libc::_exit(if failed { *libc::__errno_location() } else { 0 });
        }
        child
    };
    checked(child.into())?;
    let ended = rustix::io::retry_on_intr(|| waitpid(Pid::from_raw(child), WaitOptions::empty()))?;
    match ended.and_then(|(_, status)| status.exit_status()) {
        Some(0) => Ok(()),
        code => Err(io::Error::from_raw_os_error(code.unwrap_or(libc::EINTR))),
    }
}

/// Closes all that this process inherited but its three streams. For a process that has opened nothing yet.
pub(super) fn close_inherited() {
    // SAFETY: no value in this process owns one of these descriptors.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
}

/// Lets the kernel reap this process's children.
pub(super) fn ignore_children() {
    // SAFETY: no handler is involved.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
}

/// Puts a filter on this thread and all that it starts, and gives the descriptor that hears of the calls it holds.
pub(super) fn listen_to(filter: &mut [libc::sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog {
        len: u16::try_from(filter.len()).map_err(io::Error::other)?,
        filter: filter.as_mut_ptr(),
    };
    let install = |more: libc::c_ulong| {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW | more;
        // SAFETY: `program` points at `filter`, which outlives the call.
        checked(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
        })
    };
    // Before Linux 5.19, any signal can interrupt a call that is being looked at.
    let listener =
        i32::try_from(install(WAIT_KILLABLE).or_else(|_| install(0))?).map_err(io::Error::other)?;
    // SAFETY: from Linux 6.6 this wakes each side on the other's processor, and before that it fails.
    unsafe { libc::ioctl(listener, SET_FLAGS, 1_u64) };
    // SAFETY: the kernel has just made this descriptor, and nothing else has it.
    Ok(unsafe { OwnedFd::from_raw_fd(listener) })
}

fn control<T>(listener: BorrowedFd, request: libc::Ioctl, argument: &mut T) -> io::Result<libc::c_long> {
    // SAFETY: each caller below passes the type that its request's number was made from.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(argument)) }.into())
}

/// Waits for the next call that the filter holds.
pub(super) fn receive(listener: BorrowedFd) -> io::Result<libc::seccomp_notif> {
    let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
    let mut call = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
    control(listener, RECEIVE, &mut call).map(|_| call)
}

pub(super) fn send(listener: BorrowedFd, mut reply: libc::seccomp_notif_resp) {
    // It fails only if the caller has gone.
    let _ = control(listener, SEND, &mut reply);
}

pub(super) fn still_waits(listener: BorrowedFd, mut id: u64) -> bool {
    control(listener, IS_VALID, &mut id).is_ok()
}

/// Gives the caller a copy of `file`, and says which number it has there.
pub(super) fn hand_over(listener: BorrowedFd, id: u64, file: BorrowedFd) -> io::Result<i64> {
    let source = file.as_raw_fd().cast_unsigned();
    control(
        listener,
        ADD_FD,
        &mut libc::seccomp_notif_addfd {
            id,
            flags: 0,
            srcfd: source,
            newfd: 0,
            newfd_flags: libc::O_CLOEXEC.cast_unsigned(),
        },
    )
}
