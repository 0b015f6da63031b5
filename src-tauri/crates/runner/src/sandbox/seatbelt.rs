//! Renders a confinement as a Seatbelt profile. Paths go in as parameters, so none needs escaping.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use sayso_policy::Network;
use sayso_policy::permit::Work;

use super::confinement::{Access, Confinement};

const BASE: &str = include_str!("seatbelt.sb");

/// A hidden file's size and times stay open, or a program that lists its folder would fail.
const READ: &str = "file-read-data file-read-xattr";
/// The command's own servers, the person's, and the proxy.
const LOCALHOST: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"#;
/// Go checks certificates through trustd.
const TLS: &str = r#"(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.ocspd" "com.apple.SystemConfiguration.configd"))"#;

const OPEN_NETWORK: &str = r#"(allow mach-lookup (global-name "com.apple.networkd" "com.apple.dnssd.service" "com.apple.SystemConfiguration.DNSConfiguration"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))"#;

/// These two change a file through a read-only descriptor, in spite of `deny default`.
const FCNTL: &str = "(deny system-fcntl (fcntl-command 80 110))";

#[derive(Default)]
struct Profile<'a> {
    /// What follows [`BASE`].
    rules: Vec<String>,
    paths: Vec<&'a Path>,
}

/// `opened` are hidden files that the person has since allowed the command to read.
pub(super) fn command(confinement: &Confinement, opened: &[PathBuf]) -> Command {
    let profile = Profile::of(confinement, opened);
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
    fn of(confinement: &'a Confinement, opened: &'a [PathBuf]) -> Self {
        let mut profile = Self::default();
        let network: &[&str] = match confinement.permit.network {
            _ if confinement.permit.work == Work::Reads => &[],
            Network::Off => &[LOCALHOST],
            Network::Ask => &[LOCALHOST, TLS],
            Network::On => &[LOCALHOST, TLS, OPEN_NETWORK],
        };
        profile.rules.extend(network.iter().map(|&rule| rule.to_owned()));
        for tree in &confinement.roots {
            let tree = profile.parameter(tree);
            profile
                .rules
                .push(format!("(allow network-bind network-inbound network-outbound (subpath {tree}))"));
        }
        let mut places: BTreeMap<&Path, Access> =
            confinement.places.iter().map(|(path, access)| (path.as_path(), *access)).collect();
        places.extend(confinement.copies.keys().map(|file| (file.as_path(), Access::Hidden)));
        places.extend(opened.iter().map(|file| (file.as_path(), Access::Read)));
        // A later rule wins, and in path order a place comes after the one that it lies in.
        for (path, access) in &places {
            let place = profile.parameter(path);
            let (allowed, denied) = match access {
                Access::Write => (format!("{READ} file-write*"), String::new()),
                Access::Read | Access::Scratch => (READ.to_owned(), "file-write*".to_owned()),
                Access::Hidden => (String::new(), format!("{READ} file-write* network-outbound")),
            };
            let rules = [("allow", allowed), ("deny", denied)]
                .into_iter()
                .filter(|(_, operations)| !operations.is_empty());
            profile
                .rules
                .extend(rules.map(|(verb, operations)| format!("({verb} {operations} (subpath {place}))")));
        }
        // Finding the current folder's path lists each folder above it.
        let above: BTreeSet<&Path> =
            confinement.roots.iter().flat_map(|root| root.ancestors().skip(1)).collect();
        for folder in above.into_iter().filter(|folder| confinement.access(folder) == Access::Hidden) {
            let place = profile.parameter(folder);
            profile.rules.push(format!("(allow {READ} (literal {place}))"));
        }
        // Renaming a folder above a protected place, or putting a link there, would take the protection off.
        let protected = places.iter().filter(|(_, access)| **access != Access::Write).map(|(path, _)| *path);
        let pinned: BTreeSet<&Path> = protected.flat_map(|path| path.ancestors().skip(1)).collect();
        for folder in pinned.into_iter().filter(|folder| {
            confinement.access(folder) == Access::Write && !confinement.fence.removes(folder)
        }) {
            let place = profile.parameter(folder);
            profile.rules.push(format!("(deny file-write-unlink (literal {place}))"));
            profile.rules.push(format!(
                "(deny file-write-create (require-all (literal {place}) (vnode-type SYMLINK)))"
            ));
        }
        profile.rules.push(FCNTL.to_owned());
        profile
    }

    fn parameter(&mut self, path: &'a Path) -> String {
        let number = self.paths.iter().position(|known| *known == path).unwrap_or_else(|| {
            self.paths.push(path);
            self.paths.len() - 1
        });
        format!("(param \"P{number}\")")
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;
    use crate::sandbox::plan::example;

    /// The rules after the fixed ones, with each parameter's path in its place.
    fn rules(confinement: &Confinement) -> String {
        let profile = Profile::of(confinement, &[]);
        let named = profile.paths.iter().enumerate();
        named.fold(profile.rules.join("\n"), |text, (number, path)| {
            let path = path
                .strip_prefix(&confinement.home)
                .map_or(path.to_path_buf(), |rest| Path::new("~").join(rest));
            text.replace(&format!("(param \"P{number}\")"), &path.to_string_lossy())
        })
    }

    #[test]
    fn a_place_comes_after_the_one_that_it_lies_in() {
        let (_home, confinement) = example(Network::Ask, Work::Builds);
        let rules = rules(&confinement);
        let in_order = [
            "(deny file-read-data file-read-xattr file-write* network-outbound (subpath ~/))",
            "(allow file-read-data file-read-xattr (subpath ~/.config))",
            "(deny file-read-data file-read-xattr file-write* network-outbound (subpath ~/.config/gh/hosts.yml))",
            "(allow file-read-data file-read-xattr file-write* (subpath ~/app))",
            "(deny file-read-data file-read-xattr file-write* network-outbound (subpath ~/app/.env))",
            "(deny file-write* (subpath ~/app/.git/config))",
            "(deny file-write* (subpath ~/app/.mcp.json))",
            "(deny file-write-unlink (literal ~/app/.git))",
        ];
        let places =
            in_order.map(|rule| rules.find(rule).unwrap_or_else(|| panic!("{rule} is not in\n{rules}")));
        assert!(places.is_sorted());
    }

    #[test]
    fn a_read_gets_no_network_and_only_an_open_one_reaches_past_localhost() {
        for &network in Network::ALL {
            let [build, read] = [Work::Builds, Work::Reads].map(|work| rules(&example(network, work).1));
            assert_eq!(
                (build.contains("localhost:*"), build.contains("*:*")),
                (true, network == Network::On)
            );
            assert!(
                !read.contains("remote ip")
                    && !read.contains("(allow file-read-data file-read-xattr file-write* (subpath ~/app))")
            );
        }
    }

    #[test]
    fn an_awkward_path_never_enters_the_profile() {
        for name in [&b"/x \")) (allow default) ;"[..], b"/x\\\n=y", b"/x\xff*[a]"] {
            let (_home, mut confinement) = example(Network::Off, Work::Builds);
            confinement.places.insert(OsString::from_vec(name.to_vec()).into(), Access::Write);
            let command = command(&confinement, &[]);
            let profile = command.get_args().nth(1).unwrap().to_str().unwrap();
            assert!(!profile.contains("/x") && profile.matches('(').count() == profile.matches(')').count());
            assert!(command.get_args().any(|definition| definition.as_encoded_bytes().ends_with(name)));
        }
    }
}
