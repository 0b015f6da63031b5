//! Where the socket is. It follows from the home folder alone: agents and MCP clients strip `XDG_RUNTIME_DIR`.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub const SOCKET: &str = "gate.sock";
pub const MACOS_FOLDER: &str = "Library/Application Support/sayso";

/// A socket's path must be under 104 bytes on macOS. This leaves 32 for names inside the folder.
const MAX_RUNTIME_BYTES: usize = 70;

#[must_use]
pub fn state_folder(is_mac: bool, home: &Path) -> PathBuf {
    home.join(if is_mac { MACOS_FOLDER } else { ".local/state/sayso" })
}

/// The folder that holds the socket. `home` has its links resolved.
#[must_use]
pub fn runtime_folder(is_mac: bool, home: &Path) -> PathBuf {
    let usual = state_folder(is_mac, home).join("run");
    if usual.as_os_str().len() <= MAX_RUNTIME_BYTES {
        return usual;
    }
    let (shared, user) = (Path::new("/tmp"), rustix::process::geteuid().as_raw());
    shared
        .canonicalize()
        .unwrap_or_else(|_| shared.to_owned())
        .join(format!("sayso-{user}-{}", path_key(home)))
}

/// A short file name that stands for `path`.
#[must_use]
pub fn path_key(path: &Path) -> String {
    format!("{:.24x}", Sha256::digest(path.as_os_str().as_bytes()))
}
