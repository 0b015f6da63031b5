//! Finds the PATH of the person's login shell, which a program started from the desktop lacks.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

const PATIENCE: Duration = Duration::from_secs(3);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
/// Start-up files may print anything before it.
const MARK: &str = "sayso-path-follows";
/// What launchd and systemd give a program that they start.
const SYSTEM: [&str; 6] = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/// The login shell's PATH, merged into the current one. `None` if the shell does not say.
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

/// What the caller put before the system's folders stays first. Then the login shell's order holds, so that
/// `python3` is Homebrew's and not Apple's.
fn merged(current: &OsStr, login: &OsStr) -> OsString {
    let own = || std::env::split_paths(current).filter(|_| !current.is_empty());
    let chosen = own().take_while(|folder| !SYSTEM.iter().any(|system| folder == Path::new(system)));
    let mut folders = Vec::new();
    for folder in
        chosen.chain(std::env::split_paths(login).filter(|folder| folder.is_absolute())).chain(own())
    {
        if !folders.contains(&folder) {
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
        assert_eq!(merged("/usr/bin".as_ref(), &ask(shell).unwrap()), "/opt/tool:/usr/bin:/bin");
    }

    #[test]
    fn homebrew_comes_before_the_system_and_after_what_the_caller_chose() {
        let login = "/opt/homebrew/bin:/usr/bin:/bin".as_ref();
        for (current, expected) in [
            ("/usr/bin:/bin:/usr/sbin:/sbin", "/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin"),
            ("/app/.venv/bin:/usr/bin:/late", "/app/.venv/bin:/opt/homebrew/bin:/usr/bin:/bin:/late"),
            ("", "/opt/homebrew/bin:/usr/bin:/bin"),
        ] {
            assert_eq!(merged(current.as_ref(), login), expected);
        }
    }
}
