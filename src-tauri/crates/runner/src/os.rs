//! The calls into the C library that no safe crate of ours has.
#![expect(unsafe_code, reason = "each block says why it is sound")]

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::PathBuf;
use std::ptr::null_mut;

use rustix::io::{FdFlags, fcntl_setfd};

/// Both ends of a new pseudo-terminal: the terminal program's, then the one that has a name in `/dev`.
pub(crate) fn new_terminal() -> io::Result<[OwnedFd; 2]> {
    let (mut outer, mut inner) = (-1, -1);
    // SAFETY: the first two point to live integers, and the others may be null.
    if unsafe { libc::openpty(&raw mut outer, &raw mut inner, null_mut(), null_mut(), null_mut()) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the call has just opened both, and nothing else owns them.
    let ends = [outer, inner].map(|fd| unsafe { OwnedFd::from_raw_fd(fd) });
    ends.iter().try_for_each(|end| fcntl_setfd(end, FdFlags::CLOEXEC))?;
    Ok(ends)
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn environment_of(pid: i32) -> io::Result<Vec<u8>> {
    std::fs::read(format!("/proc/{pid}/environ"))
}

/// With its arguments.
#[cfg(target_os = "macos")]
pub(crate) fn environment_of(pid: i32) -> io::Result<Vec<u8>> {
    // No system takes less than this much for its arguments, and asking for more than it takes is an error.
    let mut bytes = vec![0_u8; 256 << 10];
    let (mut name, mut length) = ([libc::CTL_KERN, libc::KERN_PROCARGS2, pid], bytes.len());
    // SAFETY: the name has three parts, and the kernel writes at most `length` bytes.
    if unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &raw mut length, null_mut(), 0)
    } != 0
    {
        return Err(io::Error::last_os_error());
    }
    bytes.truncate(length);
    Ok(bytes)
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn user_folders() -> Vec<PathBuf> {
    Vec::new()
}

/// The user's folders for temporary files and for caches. Apple's tools use these whatever `TMPDIR` says.
#[cfg(target_os = "macos")]
pub(crate) fn user_folders() -> Vec<PathBuf> {
    let folder = |name| {
        let mut bytes = [0_u8; 1024];
        // SAFETY: it writes at most that many bytes.
        unsafe { libc::confstr(name, bytes.as_mut_ptr().cast(), bytes.len()) };
        let path = std::path::Path::new(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?);
        path.is_absolute().then(|| path.components().collect())
    };
    [libc::_CS_DARWIN_USER_TEMP_DIR, libc::_CS_DARWIN_USER_CACHE_DIR].into_iter().filter_map(folder).collect()
}
