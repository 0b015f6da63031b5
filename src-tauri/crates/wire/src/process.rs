//! Finds Sayso's other programs, and a process's parent.

use std::path::PathBuf;
use std::{env, fs, io};

/// Sayso's program of this name. Going by the folder also finds it after an upgrade has replaced the running one.
pub fn program_beside(name: &str) -> io::Result<PathBuf> {
    let own = env::current_exe()?;
    // macOS gives the path that it was started by, which may be a link.
    let real = cfg!(target_os = "macos").then(|| own.canonicalize().ok()).flatten();
    Ok(real.unwrap_or(own).with_file_name(name))
}

/// From Linux's `/proc`.
#[must_use]
pub fn parent_of(pid: u32) -> Option<u32> {
    // The line is `pid (name) state parent ..`, and the name may hold anything.
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}
