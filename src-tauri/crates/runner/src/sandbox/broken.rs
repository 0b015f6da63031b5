//! Says what to do about a sandbox that does not start.

use sayso_policy::Platform;

use crate::Error;

pub(crate) const REPORT: &str = "run `sayso self-test` and send us its report; until that is mended, turn the sandbox off to run commands";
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

const FIXES_ON_MACOS: &[(&[&str], &str)] = &[
    (&["sandbox_apply"], NESTED),
    (
        &["exceeds maximum", "too long"],
        "too many files match a Deny rule for one Seatbelt profile: name their folder in the rule instead",
    ),
];

pub(crate) fn broken(cause: &str) -> Error {
    Error::Sandbox { cause: cause.to_owned(), fix: fix(Platform::HOST, cause).to_owned() }
}

fn fix(platform: Platform, cause: &str) -> &'static str {
    let (fixes, other) = platform.pick((FIXES, NESTED), (FIXES_ON_MACOS, REPORT));
    let known = fixes.iter().find(|(signs, _)| signs.iter().any(|sign| cause.contains(sign)));
    known.map_or(other, |(_, fix)| fix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_known_failure_names_its_fix() {
        for (complaint, remedy) in [
            ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "bwrap-userns-restrict"),
            ("bwrap: setting up uid map: Permission denied", "bwrap-userns-restrict"),
            ("bwrap: No permissions to create new namespace", "user.max_user_namespaces"),
            ("bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "container"),
        ] {
            assert!(fix(Platform::Linux, complaint).contains(remedy), "{complaint}");
        }
        for (complaint, remedy) in [
            ("sandbox-exec: sandbox_apply: Operation not permitted", "do not nest"),
            ("sandbox-exec: data object length 70116 exceeds maximum (65535)", "name their folder"),
            ("sandbox-exec: unbound variable: file-clone at <input string>, line 9", "send us its report"),
        ] {
            assert!(fix(Platform::MacOs, complaint).contains(remedy), "{complaint}");
        }
    }
}
