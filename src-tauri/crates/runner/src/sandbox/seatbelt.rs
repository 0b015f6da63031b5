//! Renders a confinement as a Seatbelt profile. Paths go in as parameters, so none needs escaping.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use sayso_policy::Network;

use super::confinement::{Access, Confinement};

const BASE: &str = include_str!("seatbelt.sb");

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

pub(super) fn command(confinement: &Confinement) -> Command {
    let profile = Profile::of(confinement);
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
    fn of(confinement: &'a Confinement) -> Self {
        let mut profile = Self::default();
        let network: &[&str] = match confinement.network {
            Network::Off => &[],
            Network::Ask => &[TLS],
            Network::On => &[TLS, OPEN_NETWORK],
        };
        profile.rules.extend(network.iter().map(|&rule| rule.to_owned()));
        let places = || confinement.places.iter().map(|(path, place)| (path.as_path(), place.access));
        for (path, _) in places().filter(|&(_, access)| access == Access::Write) {
            let place = profile.parameter(path);
            profile.rules.push(format!("(allow file-write* (subpath {place}))"));
        }
        for tree in &confinement.project {
            let tree = profile.parameter(tree);
            profile
                .rules
                .push(format!("(allow network-bind network-inbound network-outbound (subpath {tree}))"));
        }

        // A later rule wins, so every deny comes after every allow.
        for (path, access) in places() {
            let operations = match access {
                Access::Write => continue,
                Access::Read | Access::Scratch => "file-write*",
                Access::Hidden => "file-read* file-write* network-outbound",
            };
            let place = profile.parameter(path);
            let mut filter = format!("(require-any (literal {place}) (subpath {place}))");
            let spared: Vec<String> = confinement
                .exceptions(path, access)
                .map(|inner| format!("(require-not (subpath {}))", profile.parameter(inner)))
                .collect();
            if !spared.is_empty() {
                filter = format!("(require-all {filter} {})", spared.join(" "));
            }
            profile.rules.push(format!("(deny {operations} {filter})"));
        }
        for path in
            confinement.pinned().into_iter().chain(confinement.links.iter().map(|link| link.as_path()))
        {
            let place = profile.parameter(path);
            profile.rules.push(format!("(deny file-write-unlink (literal {place}))"));
            if !confinement.places.contains_key(path) {
                // A link in its place would lead the protected path somewhere writable.
                let link = "(vnode-type SYMLINK)";
                profile
                    .rules
                    .push(format!("(deny file-write-create (require-all (literal {place}) {link}))"));
            }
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
    use std::path::PathBuf;

    use super::*;
    use crate::sandbox::confinement::{Kind, Place, example};

    fn arguments(confinement: &Confinement) -> (String, Vec<OsString>) {
        let command = command(confinement);
        let arguments: Vec<OsString> = command.get_args().map(Into::into).collect();
        assert_eq!(
            (command.get_program(), &*arguments[0]),
            ("/usr/bin/sandbox-exec".as_ref(), "-p".as_ref())
        );
        assert_eq!(arguments.last().unwrap(), "--");
        (arguments[1].clone().into_string().unwrap(), arguments[2..arguments.len() - 1].to_vec())
    }

    #[test]
    fn the_profile_matches_its_snapshot() {
        let (profile, definitions) = arguments(&example(Network::Ask));
        let definitions = definitions.join("\n".as_ref()).into_string().unwrap();
        let rendered = format!("{}\n{definitions}\n", profile.strip_prefix(BASE).unwrap().trim_start());
        assert_eq!(rendered, include_str!("seatbelt.snapshot"), "\n{rendered}");
    }

    #[test]
    fn it_is_balanced_defines_each_parameter_and_ends_with_its_denies() {
        for &network in Network::ALL {
            let (profile, definitions) = arguments(&example(network));
            let depth = profile.chars().try_fold(0_u32, |depth, c| match c {
                '(' => Some(depth + 1),
                ')' => depth.checked_sub(1),
                _ => Some(depth),
            });
            assert_eq!(depth, Some(0));
            for used in profile.split("(param \"").skip(1) {
                let start = format!("-D{}=/", used.split('"').next().unwrap());
                assert!(
                    definitions.iter().any(|definition| definition.to_str().unwrap().starts_with(&start))
                );
            }
            let rules = profile.strip_prefix("(version 1)\n(deny default)").unwrap();
            assert!(rules.rfind("(allow").unwrap() < rules.find("(deny").unwrap());
        }
    }

    #[test]
    fn only_an_open_network_reaches_past_localhost() {
        for &network in Network::ALL {
            let (profile, _) = arguments(&example(network));
            assert_eq!(profile.contains("*:*"), network == Network::On);
            assert!(!profile.contains("network-outbound (local") && !profile.contains("SecurityServer"));
        }
    }

    #[test]
    fn an_awkward_path_never_enters_the_profile() {
        let with = |path: &OsString| {
            let mut confinement = example(Network::Off);
            confinement
                .places
                .insert(PathBuf::from(path), Place { access: Access::Write, kind: Kind::Folder });
            arguments(&confinement)
        };
        for name in [&b"/x \")) (allow default) ;"[..], b"/x\\\n=y", b"/x\xff*[a]"] {
            let path = OsString::from_vec(name.to_vec());
            let (profile, definitions) = with(&path);
            assert_eq!(profile, with(&"/x".into()).0);
            assert!(definitions.iter().any(|definition| definition.as_encoded_bytes().ends_with(name)));
        }
    }
}
