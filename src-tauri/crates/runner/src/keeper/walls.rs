//! Checks from the inside that the sandbox holds, before every command, and adds what mounts cannot.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};

use sayso_policy::Network;

use crate::wire::Walls;

/// Gives the proxy's socket, which has to be made here to be in the sandbox's own network.
pub(super) fn complete(walls: &Walls) -> Result<Option<TcpListener>, String> {
    if let Some(written) = walls.probes.iter().find(|probe| fs::write(probe, "").is_ok()) {
        let _ = fs::remove_file(written);
        return Err("its self-test could write to a forbidden place".to_owned());
    }
    #[cfg(target_os = "linux")]
    linux::complete(walls.network)
        .map_err(|error| format!("it cannot shut out other programs' sockets: {error}"))?;
    let listener = (walls.network == Network::Ask).then(|| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    listener.transpose().map_err(|error| format!("its proxy cannot listen: {error}"))
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;
    use std::error::Error;

    use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetError, Scope};
    use rustix::process::{DumpableBehavior, set_dumpable_behavior};
    use sayso_policy::Network;
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    /// The same calls have a second number on x86-64.
    const X32: i64 = 0x4000_0000;

    pub(super) fn complete(network: Network) -> Result<(), Box<dyn Error>> {
        // Keeps the command away from the keeper's descriptors.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        // A shared network includes abstract sockets, which no mount covers. The display has one,
        // and through it a command could click Allow.
        if network == Network::On && scope_abstract_sockets().is_err() {
            forbid_unix_sockets()?;
        }
        Ok(())
    }

    /// Needs Linux 6.12.
    fn scope_abstract_sockets() -> Result<(), RulesetError> {
        let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        ruleset.scope(Scope::AbstractUnixSocket)?.create()?.restrict_self().map(drop)
    }

    fn forbid_unix_sockets() -> Result<(), Box<dyn Error>> {
        let family =
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_UNIX as u64)?;
        let unix = vec![SeccompRule::new(vec![family])?];
        let mut rules = BTreeMap::new();
        for flag in [0, X32] {
            rules.insert(libc::SYS_socket | flag, unix.clone());
            // io_uring can make a socket without that call.
            rules.insert(libc::SYS_io_uring_setup | flag, Vec::new());
        }
        let refuse = SeccompAction::Errno(libc::EPERM as u32);
        let filter =
            SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
        Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
    }

    #[cfg(test)]
    mod tests {
        use std::os::linux::net::SocketAddrExt;
        use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};

        #[test]
        fn an_older_kernel_also_shuts_out_abstract_sockets() {
            let address =
                SocketAddr::from_abstract_name(format!("sayso-test-{}", std::process::id())).unwrap();
            let _listener = UnixListener::bind_addr(&address).unwrap();
            UnixStream::connect_addr(&address).unwrap();
            let filtered = std::thread::spawn(move || {
                super::forbid_unix_sockets().unwrap();
                UnixStream::pair().unwrap();
                UnixStream::connect_addr(&address).unwrap_err().kind()
            });
            assert_eq!(filtered.join().unwrap(), std::io::ErrorKind::PermissionDenied);
        }
    }
}
