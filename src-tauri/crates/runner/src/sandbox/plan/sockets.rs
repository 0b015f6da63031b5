//! Finds other programs' Unix sockets. Keeping a command from a socket's file does not stop a connection.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};

/// Whether a program has this socket, or has only left its file behind. The program hears nothing of it: a datagram
/// socket makes no connection, and the kernel's refusal tells which it is.
pub(super) fn is_open(socket: &Path) -> bool {
    let tried = UnixDatagram::unbound().and_then(|own| own.connect(socket));
    !tried.is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}

/// On Linux: the sockets that are open now, and the folders where a display or a terminal puts new ones.
pub(in crate::sandbox) fn of_others() -> Vec<PathBuf> {
    let table = std::fs::read("/proc/net/unix").unwrap_or_default();
    let tmux = format!("/tmp/tmux-{}", rustix::process::getuid().as_raw());
    let folders = ["/tmp/.X11-unix", "/tmp/.ICE-unix", &tmux]
        .map(Path::new)
        .into_iter()
        .filter(|folder| folder.is_dir());
    let is_socket = |path: &&Path| path.metadata().is_ok_and(|found| found.file_type().is_socket());
    let open = listed(&table).into_iter().filter(|path| !path.starts_with("/run"));
    open.filter(is_socket).chain(folders).filter_map(|path| path.canonicalize().ok()).collect()
}

fn listed(table: &[u8]) -> BTreeSet<&Path> {
    // Only the last column can hold a slash.
    let paths = table.split(|&byte| byte == b'\n').filter_map(|line| {
        let (columns, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
        columns.ends_with(b" ").then(|| Path::new(OsStr::from_bytes(path)))
    });
    paths.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_table_gives_each_absolute_path_once() {
        let table = "Num RefCount Protocol Flags Type St Inode Path\n\
            0000: 00000002 00000000 00010000 0001 01 11 /tmp/a b.sock\n\
            0000: 00000003 00000000 00000000 0001 03 12 /tmp/a b.sock\n\
            0000: 00000002 00000000 00010000 0001 01 13 @/tmp/.X11-unix/X0\n\
            0000: 00000003 00000000 00000000 0001 03 14\n";
        assert_eq!(listed(table.as_bytes()), [Path::new("/tmp/a b.sock")].into());
    }
}
