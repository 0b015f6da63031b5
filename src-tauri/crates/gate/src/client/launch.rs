//! Starts the app in the background, cut loose from the agent that caused it.

use std::env;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{Caller, connection};
use crate::WireError;

const START_LIMIT: Duration = Duration::from_secs(30);
/// An app that exits at once may have lost the lock to another, which is about to listen.
const AFTER_EXIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(15);

/// All that the app inherits. The agent's environment holds its API keys.
const KEPT: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "PATH",
    "TMPDIR",
    "TZ",
    "LANG",
    "LANGUAGE",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "SSH_AUTH_SOCK",
    "XMODIFIERS",
    "DESKTOP_SESSION",
    "DBUS_SESSION_BUS_ADDRESS",
    "GDK_BACKEND",
    "GDK_SCALE",
    "GDK_DPI_SCALE",
    "GTK_THEME",
    "GTK_IM_MODULE",
    "WEBKIT_DISABLE_COMPOSITING_MODE",
    "WEBKIT_DISABLE_DMABUF_RENDERER",
];
const KEPT_PREFIXES: &[&str] = &["LC_", "XDG_"];

/// The shell exits at once, so the app is no child of the caller and outlives the end of its process
/// tree. The app keeps the shell's input and none of the caller's other descriptors.
const DETACH: &str = r#"exec 3<&0; "$0" --background <&3 3<&- 4<&- 5<&- 6<&- 7<&- 8<&- 9<&- &"#;

/// The app, if it is installed beside this program and there is a screen for it.
#[must_use]
pub fn app() -> Option<PathBuf> {
    let is_set = |name: &str| env::var_os(name).is_some_and(|value| !value.is_empty());
    if !has_display(sayso_policy::Platform::HOST.is_mac(), is_set) {
        return None;
    }
    let app = sayso_wire::program_beside("sayso-app").ok()?;
    app.is_file().then_some(app)
}

fn has_display(macos: bool, is_set: impl Fn(&str) -> bool) -> bool {
    if macos { !is_set("SSH_CONNECTION") } else { is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") }
}

/// Starts the app, and connects once it listens.
pub(super) fn start(caller: &Caller, app: &Path) -> Result<UnixStream, WireError> {
    let mut life = spawn(app)?;
    let mut limit = Instant::now() + START_LIMIT;
    while Instant::now() < limit && !caller.is_late() {
        if let Some(stream) = connection::connect(&caller.paths.socket(), caller.step())? {
            return Ok(stream);
        }
        if life.read(&mut [0]).is_ok() {
            limit = limit.min(Instant::now() + AFTER_EXIT);
            std::thread::sleep(POLL);
        }
    }
    let log = sayso_store::shown(&caller.paths.log());
    Err(WireError::Io(io::Error::other(format!(
        "the app did not start; run `sayso-app` to see why, or read {log}"
    ))))
}

/// Returns the other end of the app's input, which closes when the app exits.
fn spawn(app: &Path) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    // macOS refuses this once the other end has closed.
    ours.set_read_timeout(Some(POLL))?;
    let kept = env::vars_os().filter(|(name, _)| {
        let name = name.to_string_lossy();
        KEPT.contains(&&*name) || KEPT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    Command::new("/bin/sh")
        .args(["-c", DETACH])
        .arg(app)
        .env_clear()
        .envs(kept)
        .current_dir("/")
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .status()?;
    Ok(ours)
}

#[cfg(test)]
mod tests {
    use super::has_display;

    #[test]
    fn a_mac_has_a_display_except_over_ssh() {
        assert!(has_display(true, |_| false));
        assert!(!has_display(true, |name| name == "SSH_CONNECTION"));
    }

    #[test]
    fn linux_has_a_display_only_when_one_is_named() {
        assert!(!has_display(false, |_| false));
        assert!(has_display(false, |name| name == "WAYLAND_DISPLAY"));
    }
}
