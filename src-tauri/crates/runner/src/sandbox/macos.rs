//! The sandbox on macOS. Seatbelt's profile is fixed when the command starts, so every question comes first.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, test_kill_process_group};
use sayso_policy::Network;
use sayso_policy::permit::Work;
use sayso_policy::secret::is_env_file;

use super::{Confined, Services, Started, broken, seatbelt};
use crate::program::{Streams, spawn};
use crate::{Error, proxy};

/// The settings files for which a variable can name another.
const MOVABLE: [(&str, &str); 2] = [(".npmrc", "NPM_CONFIG_USERCONFIG"), (".gitconfig", "GIT_CONFIG_GLOBAL")];
const CHECK: Duration = Duration::from_millis(200);

/// The command's process group, and the copies of settings that it reads.
struct Group {
    leader: Option<Pid>,
    _copies: Vec<tempfile::NamedTempFile>,
}

pub(super) fn start(
    inner: Command,
    streams: Streams,
    cwd: &Path,
    services: &Arc<Services>,
) -> Result<Started, Error> {
    services.questions.listen();
    let confinement = &services.confinement;
    let env_files: Vec<PathBuf> = confinement
        .env_files
        .iter()
        .filter(|file| file.file_name().is_some_and(is_env_file))
        .cloned()
        .collect();
    let may_ask = confinement.permit.work.builds()
        && confinement.permit.unchecked.is_empty()
        && !confinement.permit.git.writes;
    let opened = if may_ask && !env_files.is_empty() && services.may_read_env_files() {
        env_files
    } else {
        Vec::new()
    };
    let mut command = seatbelt::command(confinement, &opened);

    // The self-test: the command starts only after a forbidden write has failed.
    let (mut passed, signal) = io::pipe()?;
    fcntl_setfd(&signal, FdFlags::empty())?;
    let fd = signal.as_raw_fd();
    command.args([
        "/bin/sh",
        "-c",
        &format!("(: >\"$0\") 2>/dev/null && exit 1; printf y >&{fd}; exec \"$@\" {fd}>&-"),
    ]);
    command.arg(&confinement.probe).arg(inner.get_program()).args(inner.get_args()).current_dir(cwd);
    for (name, value) in inner.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let mut copies = Vec::new();
    for (name, variable) in MOVABLE {
        if let Some(text) = confinement.copies.get(&sayso_store::resolve(&confinement.home.join(name))) {
            let copy = tempfile::NamedTempFile::new()?;
            std::fs::write(&copy, text)?;
            command.env(variable, copy.path());
            copies.push(copy);
        }
    }
    if confinement.permit.network == Network::Ask && confinement.permit.work != Work::Reads {
        let (listener, hosts) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Arc::clone(&services.hosts));
        command.envs(proxy::variables(listener.local_addr()?.port()));
        std::thread::spawn(move || proxy::serve(&listener, &hosts));
    }
    let child = spawn(command, streams, 0);
    drop(signal);
    if child.is_ok() && passed.read(&mut [0])? == 0 {
        let wrote = std::fs::remove_file(&confinement.probe).is_ok();
        return Err(broken(if wrote {
            "its self-test could write to a forbidden place"
        } else {
            "sandbox-exec did not start it"
        }));
    }
    Ok(Started { confined: Box::new(Group { leader: child.as_ref().ok().copied(), _copies: copies }), child })
}

impl Confined for Group {
    /// A signal to the group reaches them all.
    fn list(&self) -> Vec<Pid> {
        Vec::new()
    }

    fn any_left(&self) -> bool {
        self.leader.is_some_and(|leader| test_kill_process_group(leader).is_ok())
    }

    fn wait(&self) {
        while self.any_left() {
            std::thread::sleep(CHECK);
        }
    }
}
