//! The options of a link's `ssh`, and of each `ssh` that it starts to reach a jump host.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use rustix::fs::{Access, access};
use sayso_store::{Paths, write_atomic};

use crate::lock;

/// The link is open all day, so it carries none of the person's keys, displays or ports. It must not own a shared
/// connection: the person's other sessions would end with the link. Faults are told apart by what `ssh` prints.
const OPTIONS: [&str; 11] = [
    // Otherwise `ssh` silences a jump host's.
    "ControlPersist=no",
    "LogLevel=INFO",
    "BatchMode=yes",
    "ConnectTimeout=10",
    "RequestTTY=no",
    "RemoteCommand=none",
    "ForwardAgent=no",
    "ForwardX11=no",
    "GSSAPIDelegateCredentials=no",
    "ClearAllForwardings=yes",
    "ControlMaster=no",
];
const SHELL: &str = include_str!("ssh-shell.sh");

/// Whether `ssh` may use a connection that another `ssh` holds open. A link would keep that open all day, with the
/// agent and the ports that it forwards, so it is only for a login that Sayso cannot make by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    AsConfigured,
    Never,
}

/// Call it before `ssh` has other arguments, because the first value of an option wins.
pub(super) fn set_options(ssh: &mut Command, paths: &Paths, sharing: Sharing) {
    let options = OPTIONS.into_iter().chain((sharing == Sharing::Never).then_some("ControlPath=none"));
    let words: Vec<&str> = options.flat_map(|option| ["-o", option]).collect();
    ssh.args(&words);
    // `ssh` passes no `-o` on to a jump host's `ssh`. It passes `-F`, but that would displace the person's own.
    if let Some(shell) = shell(paths) {
        let own = std::env::var_os("SHELL").filter(|own| !own.is_empty()).unwrap_or_else(|| "/bin/sh".into());
        ssh.env("SHELL", shell).env("SAYSO_SSH_SHELL", own).env("SAYSO_SSH_OPTIONS", words.join(" "));
    }
}

/// `None` if the disk cannot hold a program.
fn shell(paths: &Paths) -> Option<PathBuf> {
    static WRITING: Mutex<()> = Mutex::new(());
    let (_turn, path) = (lock(&WRITING), paths.data().join("ssh-shell"));
    if !fs::read(&path).is_ok_and(|text| text == SHELL.as_bytes()) {
        write_atomic(&path, SHELL).ok()?;
    }
    fs::set_permissions(&path, Permissions::from_mode(0o700)).ok()?;
    access(&path, Access::EXEC_OK).ok().map(|()| path)
}
