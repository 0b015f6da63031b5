//! Lets `lsof -i`, `fuser` and `ss -p` find the process that has a port.
//!
//! A command may not look into the project's other commands, and that also closes the links in their `/proc/PID/fd`.
//! So for a line that looks for processes, the warden answers for those links that are sockets.

use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use super::calls::{Caller, Look};
use super::{Reply, Warden};
use crate::sandbox::linux::sys;

fn is_descriptor(path: &Path) -> bool {
    let is_number = |name: &str| name.parse::<u32>().is_ok();
    let names: Vec<&str> =
        path.to_str().unwrap_or_default().split('/').filter(|name| !name.is_empty()).collect();
    path.is_absolute()
        && matches!(names.as_slice(), ["proc", pid, "fd", fd] if is_number(pid) && is_number(fd))
}

impl Warden {
    /// `None` if the kernel's own answer is the right one. `into` is where the caller wants it.
    pub(super) fn look_at_socket(
        &self,
        caller: &Caller,
        path: &Path,
        look: Look,
        into: u64,
    ) -> Option<Reply> {
        is_descriptor(path).then_some(())?;
        let mut target = std::fs::read_link(path).ok()?.into_os_string().into_vec();
        target.starts_with(b"socket:[").then_some(())?;
        let (answer, value) = match look {
            Look::Target { room } => {
                target.truncate(room);
                let length = i64::try_from(target.len()).ok()?;
                (target, length)
            }
            Look::Status { is_extended } => (sys::status(path, is_extended).ok()?, 0),
        };
        self.write_to(caller, into, &answer).map(|()| Reply::Value(value))
    }
}
