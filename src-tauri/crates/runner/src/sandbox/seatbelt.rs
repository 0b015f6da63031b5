//! Renders a confinement as a Seatbelt profile. Paths go in as parameters, so none needs escaping.
//!
//! Some reports have the last matching rule win, and others let a single operation beat its family wherever it stands.
//! The profile means the same either way, and the tests hold it to that.

#[cfg(test)]
mod model;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use sayso_policy::Network;
use sayso_policy::permit::Work;

use super::confinement::{Access, Confinement, Zone};

const BASE: &str = include_str!("seatbelt.sb");

/// A hidden file's size and times stay open, or a program that lists its folder would fail.
const READ: &str = "file-read-data file-read-xattr file-clone";
/// A hard link is another way to write a file.
const WRITE: &str = "file-write* file-link";
const SOCKETS: &str = "network-bind network-inbound network-outbound";
/// The command's own servers, the person's, and the proxy.
const LOCALHOST: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"#;
/// Go checks certificates through trustd.
const TLS: &str = r#"(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.ocspd" "com.apple.SystemConfiguration.configd"))"#;

const OPEN_NETWORK: &str = r#"(allow mach-lookup (global-name "com.apple.networkd" "com.apple.dnssd.service" "com.apple.SystemConfiguration.DNSConfiguration"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))"#;

/// What holds whichever places are open.
const LAST: &str = r#"(deny file-read-data file-write-data (regex #"^/dev/ttys[0-9]+$"))
(allow file-read-data file-write-data (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
; The folders of ssh-agent's and tmux's sockets, which could be moved to where sockets are open.
(deny file-write-unlink (regex #"^/private/tmp/(com\.apple\.launchd\.|ssh-|tmux-)[^/]*$"))
; These two change a file through a read-only descriptor, in spite of `deny default`.
(deny system-fcntl (fcntl-command 80 110))"#;

#[derive(Default)]
struct Profile<'a> {
    /// What follows [`BASE`].
    rules: Vec<String>,
    paths: Vec<&'a Path>,
}

/// `opened` are hidden files that the person has since allowed the command to read. `temporary` is the project's own
/// folder in temporary space.
pub(super) fn command(confinement: &Confinement, opened: &[PathBuf], temporary: &Path) -> Command {
    let profile = Profile::of(confinement, opened, temporary);
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command.arg("-p").arg(format!("{BASE}\n{}\n", profile.rules.join("\n")));
    for (number, path) in profile.paths.iter().enumerate() {
        let mut definition = OsString::from(format!("-DP{number}="));
        definition.push(path);
        command.arg(definition);
    }
    command.arg("--");
    command
}

impl<'a> Profile<'a> {
    fn of(confinement: &'a Confinement, opened: &'a [PathBuf], temporary: &'a Path) -> Self {
        let mut profile = Self::default();
        let network: &[&str] = match confinement.permit.network {
            _ if confinement.permit.work == Work::Reads => &[],
            Network::Off => &[LOCALHOST],
            Network::Ask => &[LOCALHOST, TLS],
            Network::On => &[LOCALHOST, TLS, OPEN_NETWORK],
        };
        profile.rules.extend(network.iter().map(|&rule| rule.to_owned()));
        // Connecting to a socket is no use of a file, so sockets have places of their own.
        let own: Vec<&Path> = confinement.roots.iter().map(PathBuf::as_path).chain([temporary]).collect();
        let mut places: BTreeMap<&Path, Access> =
            confinement.places.iter().map(|(path, access)| (path.as_path(), *access)).collect();
        places.extend(own.iter().map(|path| (*path, confinement.access(path))));
        places.extend(confinement.copies.keys().map(|file| (file.as_path(), Access::Hidden)));
        places.extend(opened.iter().map(|file| (file.as_path(), Access::Read)));
        // A later rule wins, and in path order a place comes after the one that it lies in.
        for (path, access) in &places {
            let sockets = if own.iter().any(|own| path.starts_with(own)) { SOCKETS } else { "" };
            let (allowed, denied): (&[&str], &[&str]) = match access {
                Access::Write => (&[READ, WRITE, sockets], &[]),
                Access::Read | Access::Scratch => (&[READ], &[WRITE, sockets]),
                Access::Hidden => (&[], &[READ, WRITE, sockets]),
            };
            for (verb, operations) in [("allow", allowed), ("deny", denied)] {
                if !operations.is_empty() {
                    profile.rule(&format!("{verb} {}", operations.join(" ").trim_end()), "subpath", path);
                }
            }
        }
        // Finding the current folder's path lists each folder above it.
        let above: BTreeSet<&Path> =
            confinement.roots.iter().flat_map(|root| root.ancestors().skip(1)).collect();
        for folder in above.into_iter().filter(|folder| confinement.access(folder) == Access::Hidden) {
            profile.rule("allow file-read-data file-read-xattr", "literal", folder);
        }
        profile.pin_folders(confinement, &places);
        profile.keep_from_cloning(confinement, &places);
        // Another program's socket would be open once it had been moved.
        let elsewhere: Vec<String> =
            own.iter().map(|path| format!("(require-not (subpath {}))", profile.parameter(path))).collect();
        profile.rules.push(format!(
            "(deny file-write-unlink file-link (require-all (vnode-type SOCKET) {}))",
            elsewhere.join(" ")
        ));
        profile.rules.push(LAST.to_owned());
        profile
    }

    /// Renaming a folder above a protected place, or putting a link there, would take the protection off.
    fn pin_folders(&mut self, confinement: &Confinement, places: &BTreeMap<&'a Path, Access>) {
        let protected = places.iter().filter(|(_, access)| **access != Access::Write).map(|(path, _)| *path);
        let pinned: BTreeSet<&Path> = protected.flat_map(|path| path.ancestors().skip(1)).collect();
        for folder in pinned.into_iter().filter(|folder| {
            confinement.access(folder) == Access::Write && !confinement.fence.removes(folder)
        }) {
            self.rule("deny file-write-unlink", "literal", folder);
            let place = self.parameter(folder);
            self.rules.push(format!(
                "(deny file-write-create (require-all (literal {place}) (vnode-type SYMLINK)))"
            ));
        }
    }

    /// The kernel clones a folder with all in it, and asks about the folder alone. Bun and uv clone from their caches.
    fn keep_from_cloning(&mut self, confinement: &'a Confinement, places: &BTreeMap<&Path, Access>) {
        self.rules.push("(deny file-clone (vnode-type DIRECTORY))".to_owned());
        for (cache, _) in confinement.zones.iter().filter(|(_, zone)| **zone == Zone::Loose) {
            let hides =
                |(path, access): (&&Path, &Access)| *access == Access::Hidden && path.starts_with(cache);
            if confinement.access(cache) == Access::Write && !places.iter().any(hides) {
                self.rule("allow file-clone", "subpath", cache);
            }
        }
    }

    fn rule(&mut self, start: &str, filter: &str, path: &'a Path) {
        let place = self.parameter(path);
        self.rules.push(format!("({start} ({filter} {place}))"));
    }

    fn parameter(&mut self, path: &'a Path) -> String {
        let number = self.paths.iter().position(|known| *known == path).unwrap_or_else(|| {
            self.paths.push(path);
            self.paths.len() - 1
        });
        format!("(param \"P{number}\")")
    }
}
