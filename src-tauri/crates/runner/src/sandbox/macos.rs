//! The sandbox on macOS. Seatbelt's profile is fixed when the command starts, so every question comes first.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, test_kill_process_group};
use sayso_policy::permit::{Why, Work};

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
        .filter(|file| confinement.in_project(file) && confinement.hides(file) == Some(Why::Credential))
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
    let shared = crate::os::user_folders().into_iter().next().unwrap_or_else(std::env::temp_dir);
    let temporary =
        own_temporary(&shared, confinement.roots.first().map_or(Path::new(""), PathBuf::as_path))?;
    // Only the folder above is resolved: an earlier command could have put a link in its place.
    let real = sayso_store::resolve(&shared).join(temporary.file_name().unwrap_or_default());
    let confined = || seatbelt::command(confinement, &opened, &real);
    let mut command = confined();
    command.env("TMPDIR", &temporary);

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
    let set = |name: &str| {
        let own = inner.get_envs().find(|(own, _)| *own == name).map(|(_, value)| value.map(OsString::from));
        own.unwrap_or_else(|| std::env::var_os(name))
    };
    command.envs(for_tools(set));
    let mut copies = Vec::new();
    for (name, variable) in MOVABLE {
        if let Some(text) = confinement.copies.get(&sayso_store::resolve(&confinement.home.join(name))) {
            let copy = tempfile::NamedTempFile::new()?;
            fs::write(&copy, text)?;
            command.env(variable, copy.path());
            copies.push(copy);
        }
    }
    for bundle in services.hosts.bound.iter().flat_map(proxy::Bound::bundles) {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, bundle.text)?;
        command.envs(bundle.variables.iter().map(|name| (name, file.path())));
        copies.push(file);
    }
    if services.hosts.has_proxy() && confinement.permit.work != Work::Reads {
        let (listener, hosts) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Arc::clone(&services.hosts));
        command.envs(proxy::variables(listener.local_addr()?.port(), &hosts));
        std::thread::spawn(move || proxy::serve(&listener, &hosts));
    }
    let child = spawn(command, streams, 0);
    drop(signal);
    if child.is_ok() && passed.read(&mut [0])? == 0 {
        let wrote = fs::remove_file(&confinement.probe).is_ok();
        return Err(broken(&if wrote {
            "its self-test could write to a forbidden place".to_owned()
        } else {
            complaint(confined())
        }));
    }
    Ok(Started { confined: Box::new(Group { leader: child.as_ref().ok().copied(), _copies: copies }), child })
}

/// The project's own folder in `shared`. Sockets are open there, where no other program has one.
pub(super) fn own_temporary(shared: &Path, project: &Path) -> Result<PathBuf, Error> {
    // A socket's whole path has at most 103 bytes.
    let folder = shared.join(format!("sayso-{:.8}", sayso_store::path_key(project)));
    if folder.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        fs::remove_file(&folder)?;
    }
    sayso_store::create_private_folder(&folder)?;
    Ok(folder)
}

/// What keeps tools within the profile. `set` gives a variable as the command would have had it.
fn for_tools(set: impl Fn(&str) -> Option<OsString>) -> [(&'static str, OsString); 2] {
    // Java spells localhost `::ffff:127.0.0.1`, which Seatbelt takes for another host.
    let mut java = OsString::from("-Djava.net.preferIPv4Stack=true");
    java.extend(set("JAVA_TOOL_OPTIONS").into_iter().flat_map(|own| [" ".into(), own]));
    // Cargo's own git checks certificates through the service that also opens the Keychain.
    let cargo = set("CARGO_NET_GIT_FETCH_WITH_CLI").unwrap_or_else(|| "true".into());
    [("JAVA_TOOL_OPTIONS", java), ("CARGO_NET_GIT_FETCH_WITH_CLI", cargo)]
}

/// Why `sandbox-exec` started nothing. Its first complaint went to the command's own errors.
fn complaint(mut confined: Command) -> String {
    let said = confined.arg("/usr/bin/true").output().map_or_else(
        |error| error.to_string(),
        |output| String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    );
    if said.is_empty() {
        "sandbox-exec did not start it".to_owned()
    } else {
        sayso_policy::visible(&said).into_owned()
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_in_the_place_of_the_temporary_folder_is_replaced() {
        let shared = tempfile::tempdir().unwrap();
        let folder = own_temporary(shared.path(), Path::new("/Users/me/app")).unwrap();
        fs::remove_dir(&folder).unwrap();
        std::os::unix::fs::symlink(shared.path(), &folder).unwrap();
        assert_eq!(own_temporary(shared.path(), Path::new("/Users/me/app")).unwrap(), folder);
        assert!(folder.symlink_metadata().unwrap().is_dir());
    }

    #[test]
    fn the_persons_own_settings_of_java_and_cargo_win() {
        let values = |own: Option<&str>| for_tools(|_| own.map(OsString::from)).map(|(_, value)| value);
        assert_eq!(values(None), ["-Djava.net.preferIPv4Stack=true", "true"]);
        assert_eq!(values(Some("own")), ["-Djava.net.preferIPv4Stack=true own", "own"]);
    }
}
