//! Finds out whether the sandbox works here, and says what to do if it does not.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::Arc;

use sayso_policy::Request;
use sayso_store::Paths;
use serde::Serialize;
use ts_rs::TS;

use crate::{Approval, Error, Job, Program};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum SelfTest {
    Passed { backend: String },
    Failed { cause: String, fix: String },
}

const NESTED: &str = "if an agent's own sandbox or a container is around Sayso, turn one of the two sandboxes off: they do not nest";

/// What the launcher says, and the fix for it.
const FIXES: &[(&[&str], &str)] = &[
    (
        &["RTM_NEWADDR", "setting up uid map"],
        "on Ubuntu 24.04, AppArmor stops bubblewrap: run `sudo apt install apparmor-profiles && sudo ln -s \
        /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor`; \
        inside an agent's own sandbox, turn that one off",
    ),
    (&["Unknown option"], "install bubblewrap 0.5 or newer"),
    (
        &["namespace"],
        "allow user namespaces (see the sysctls `user.max_user_namespaces` and `kernel.unprivileged_userns_clone`); \
        inside a container or an agent's own sandbox, turn one of the two sandboxes off",
    ),
    (&["older than Linux"], "upgrade the kernel"),
    (
        &["already watches"],
        "under WSL, set `networkingMode=nat` in .wslconfig; inside a container or another sandbox, turn one of the two off",
    ),
    (&["self-test"], "reinstall bubblewrap: the `bwrap` that was found does not confine"),
];

pub(crate) fn broken(cause: &str) -> Error {
    let known = FIXES.iter().find(|(signs, _)| signs.iter().any(|sign| cause.contains(sign)));
    let fix = known.filter(|_| !cfg!(target_os = "macos")).map_or(NESTED, |(_, fix)| fix);
    Error::Sandbox { cause: cause.to_owned(), fix: fix.to_owned() }
}

/// Confines a command that does nothing. Like every other, it starts only after a forbidden write
/// has been tried in the sandbox and has failed.
#[must_use]
pub fn self_test(paths: &Paths) -> SelfTest {
    let run = || {
        let nowhere = File::options().read(true).write(true).open("/dev/null")?;
        let job = Job {
            paths,
            program: Program::Line(":".to_owned()),
            request: &Request::bash(":", "/"),
            approval: &Approval { roots: Vec::new(), permit: Some(Box::default()), has_env: false },
            env: &[],
            reports_folder: false,
            shell: None,
            ask: Arc::new(|_| Err("The self-test needs no network.".to_owned())),
        };
        let status = job.start([nowhere.as_fd(); 3])?.wait()?.status;
        if status.success() { Ok(()) } else { Err(broken(&format!("bash fails inside it, with {status}"))) }
    };
    match run() {
        Ok(()) => SelfTest::Passed {
            backend: if cfg!(target_os = "macos") { "Seatbelt" } else { "bubblewrap" }.to_owned(),
        },
        Err(Error::Sandbox { cause, fix }) => SelfTest::Failed { cause, fix },
        Err(error) => SelfTest::Failed {
            cause: error.to_string(),
            fix: error.help().unwrap_or("reinstall Sayso").to_owned(),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(target_os = "macos", ignore = "the messages are bubblewrap's")]
    fn each_known_failure_names_its_fix() {
        for (complaint, fix) in [
            ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "bwrap-userns-restrict"),
            ("bwrap: setting up uid map: Permission denied", "bwrap-userns-restrict"),
            ("bwrap: No permissions to create new namespace", "user.max_user_namespaces"),
            ("bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "container"),
        ] {
            assert!(broken(complaint).help().unwrap().contains(fix), "{complaint}");
        }
    }
}
