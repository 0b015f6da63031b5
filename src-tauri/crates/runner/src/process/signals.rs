//! Makes `sayso` stand in for the command: it hands on the signals that it gets, and ends the same way.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};

use rustix::process::{Resource, Rlimit, setrlimit};
use signal_hook::consts::{
    SIGALRM, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2, SIGWINCH,
};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::low_level::{emulate_default_handler, raise};

use super::Control;

const PASSED_ON: [i32; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];
/// A command that shares the terminal gets these from it.
const JOB_CONTROL: [i32; 3] = [SIGTSTP, SIGCONT, SIGWINCH];

pub(crate) struct Forwarder {
    shares_terminal: bool,
    caught: Option<SignalsInfo<WithRawSiginfo>>,
}

impl Forwarder {
    pub(crate) fn new(shares_terminal: bool) -> Self {
        Self { shares_terminal, caught: None }
    }

    /// Not before the keeper is spawned: a signal that the caller ignores, as `nohup` does, is
    /// inherited only while no handler has replaced that.
    pub(crate) fn catch(&mut self) -> io::Result<()> {
        if self.caught.is_none() {
            let job_control = JOB_CONTROL.iter().filter(|_| !self.shares_terminal);
            self.caught = Some(SignalsInfo::new(PASSED_ON.iter().chain(job_control))?);
        }
        Ok(())
    }

    pub(crate) fn pass_to(self, control: Control) {
        let Self { shares_terminal, caught: Some(mut caught) } = self else { return };
        std::thread::spawn(move || {
            for info in caught.forever() {
                if info.si_signo == SIGTSTP {
                    control.signal(SIGSTOP);
                    let _ = raise(SIGSTOP);
                } else if !(shares_terminal && is_from_terminal(&info)) {
                    control.signal(info.si_signo);
                }
            }
        });
    }
}

#[cfg(target_os = "linux")]
fn is_from_terminal(info: &libc::siginfo_t) -> bool {
    info.si_code == libc::SI_KERNEL
}

#[cfg(not(target_os = "linux"))]
fn is_from_terminal(info: &libc::siginfo_t) -> bool {
    use rustix::process::{Pid, getpgrp, getsid};

    let foreground =
        std::fs::File::open("/dev/tty").ok().and_then(|tty| rustix::termios::tcgetpgrp(tty).ok());
    let is_in_session = Pid::from_raw(info.si_pid).is_some_and(|sender| getsid(Some(sender)) == getsid(None));
    was_typed(info.si_signo, foreground == Some(getpgrp()), is_in_session)
}

/// macOS names the terminal program as the sender of a Ctrl-C, just as it names a process that calls `kill`. But the
/// terminal program is outside the session, and a parent that passes a signal on is in it.
#[cfg(any(test, not(target_os = "linux")))]
fn was_typed(signal: i32, is_in_foreground: bool, sender_is_in_session: bool) -> bool {
    [SIGINT, SIGQUIT].contains(&signal) && is_in_foreground && !sender_is_in_session
}

/// The exit code to end with. If a signal ended the command, it ends this process too.
#[must_use]
pub fn exit_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        // A core file of `sayso` would hold the secrets.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = emulate_default_handler(signal);
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_mac_only_a_key_of_the_terminal_is_not_passed_on() {
        assert!(was_typed(SIGINT, true, false) && was_typed(SIGQUIT, true, false));
        assert!(!was_typed(SIGINT, true, true), "the parent sent it");
        assert!(!was_typed(SIGINT, false, false), "keys reach only the foreground");
        assert!(!was_typed(SIGTERM, true, false), "no key sends it");
    }
}
