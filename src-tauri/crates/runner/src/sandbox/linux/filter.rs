//! What is put on a command just before it starts: no capabilities, and a filter that shows its calls to the warden.

use std::error::Error;
use std::io;
use std::os::fd::OwnedFd;

use landlock::{
    AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope,
};
use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, set_capabilities, set_capabilities_secure_bits,
    set_no_new_privs,
};
use sayso_policy::permit::Permit;

use super::sys;
use super::warden::{RESTARTING, watched_calls};

/// `AUDIT_ARCH_*`. A program for another one numbers its calls otherwise, and so can make none.
const ARCHITECTURE: u32 = if cfg!(target_arch = "aarch64") { 0xc000_00b7 } else { 0xc000_003e };
/// Newer calls may be new ways to a file, and programs do without them as on an older kernel.
const FIRST_UNKNOWN_CALL: u32 = 470;
/// These would give a file another name, or reach it without a call that the warden sees.
const REFUSED: [c_long; 7] = [
    libc::SYS_mount,
    libc::SYS_pivot_root,
    libc::SYS_open_tree,
    libc::SYS_move_mount,
    libc::SYS_fsopen,
    libc::SYS_io_uring_setup,
    libc::SYS_keyctl,
];

fn program(refuses_unix_sockets: bool, permit: &Permit) -> Vec<sock_filter> {
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: u32| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let end = |action: u32| step(BPF_RET | BPF_K, action, 0, 0);
    let fail = |errno: i32| end(libc::SECCOMP_RET_ERRNO | errno.cast_unsigned());
    let unless_is = |value: u32, skipped: u8| step(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skipped);
    let mut steps = vec![load(4), step(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0), fail(libc::ENOSYS)];
    steps.extend([load(0), step(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN_CALL, 0, 1), fail(libc::ENOSYS)]);
    steps.extend(
        watched_calls(permit.seeks_processes)
            .flat_map(|call| [unless_is(call as u32, 1), end(libc::SECCOMP_RET_USER_NOTIF)]),
    );
    steps.extend(REFUSED.into_iter().flat_map(|call| [unless_is(call as u32, 1), fail(libc::EPERM)]));
    steps.extend([unless_is(libc::SYS_rt_sigaction as u32, 2 * RESTARTING.len() as u8 + 2), load(16)]);
    steps.extend(
        RESTARTING
            .into_iter()
            .flat_map(|signal| [unless_is(signal.cast_unsigned(), 1), end(libc::SECCOMP_RET_USER_NOTIF)]),
    );
    steps.push(end(libc::SECCOMP_RET_ALLOW));
    if refuses_unix_sockets {
        steps.extend([
            unless_is(libc::SYS_socket as u32, 3),
            load(16),
            unless_is(libc::AF_UNIX as u32, 1),
            fail(libc::EPERM),
        ]);
    }
    steps.push(end(libc::SECCOMP_RET_ALLOW));
    steps
}

/// For this thread and all that it starts. Root would otherwise get its capabilities back with each program.
pub(super) fn drop_privileges() -> io::Result<()> {
    set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED)?;
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    Ok(set_no_new_privs(true)?)
}

/// For this thread and all that it starts. Gives the warden's descriptor.
pub(super) fn apply(shares_network: bool, permit: &Permit) -> io::Result<OwnedFd> {
    // Before Linux 5.19 a project's commands can look into one another.
    let _ = stand_apart();
    // A shared network includes abstract sockets, which no mount covers. The display has one, and through it a
    // command could click Allow.
    sys::listen_to(&mut program(shares_network && scope_abstract_sockets().is_err(), permit))
}

/// A Landlock domain keeps a process from tracing those in another, and from reading their memory and files.
fn stand_apart() -> Result<(), Box<dyn Error>> {
    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::Refer)?
        .create()?;
    Ok(ruleset.add_rule(PathBeneath::new(PathFd::new("/")?, AccessFs::Refer))?.restrict_self().map(drop)?)
}

/// Needs Linux 6.12.
fn scope_abstract_sockets() -> Result<(), RulesetError> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.scope(Scope::AbstractUnixSocket)?.create()?.restrict_self().map(drop)
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixDatagram, UnixStream};

    use super::*;

    #[test]
    fn an_older_kernel_shuts_out_abstract_sockets_by_making_no_unix_socket() {
        let filtered = std::thread::spawn(|| {
            set_no_new_privs(true).unwrap();
            drop(sys::listen_to(&mut program(true, &Permit::default())).unwrap());
            (UnixStream::pair().is_ok(), UnixDatagram::unbound().unwrap_err().kind())
        });
        assert_eq!(filtered.join().unwrap(), (true, io::ErrorKind::PermissionDenied));
    }
}
