//! Finds the PATH of the person's login shell, which a program started from the desktop lacks.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

const PATIENCE: Duration = Duration::from_secs(3);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
/// Start-up files may print anything before it.
const MARK: &str = "sayso-path-follows";

/// The current PATH, then the login shell's folders that it lacks. `None` if the shell does not say.
#[must_use]
pub fn login_path() -> Option<OsString> {
    let shell = std::env::var_os("SHELL")?;
    Some(merged(&std::env::var_os("PATH").unwrap_or_default(), &ask(Command::new(shell))?))
}

fn ask(mut shell: Command) -> Option<OsString> {
    // An interactive shell would stop itself, or take over the terminal that its caller has.
    let flags = if std::fs::File::open("/dev/tty").is_ok() { "-lc" } else { "-ilc" };
    shell.args([flags, &format!("echo; echo {MARK}; /usr/bin/env printenv PATH")]).process_group(0);
    let mut child = shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let output = BufReader::new(child.stdout.take()?.take(MAX_OUTPUT_BYTES));
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = output.split(b'\n').map_while(Result::ok);
        let _ = sender.send(lines.skip_while(|line| line != MARK.as_bytes()).nth(1));
    });
    let path = answer.recv_timeout(PATIENCE).ok().flatten();
    if path.is_none() {
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    std::thread::spawn(move || child.wait());
    path.map(|path| OsStr::from_bytes(&path).to_owned())
}

fn merged(current: &OsStr, login: &OsStr) -> OsString {
    let mut folders: Vec<_> = std::env::split_paths(current).filter(|_| !current.is_empty()).collect();
    for folder in std::env::split_paths(login) {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    std::env::join_paths(folders).unwrap_or_else(|_| current.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chatty_profile_still_gives_its_path() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".bash_profile"), "printf hello; PATH=/opt/tool:/usr/bin:.:/bin")
            .unwrap();
        let mut shell = Command::new("/bin/bash");
        shell.env_clear().env("HOME", home.path());
        assert_eq!(merged("/usr/bin".as_ref(), &ask(shell).unwrap()), "/usr/bin:/opt/tool:/bin");
    }
}
