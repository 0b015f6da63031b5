//! The command's processes: signals them, waits for them, and ends them all.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::io::retry_on_intr;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitOptions, getpid, getrlimit, kill_process, kill_process_group,
    setrlimit, wait,
};

use super::processes;
use crate::sandbox::Confined;

/// How long the rest may take to tidy up, once a signal has ended the command itself.
const GRACE: Duration = Duration::from_secs(1);
/// A process that is stuck in the kernel is given up on after this.
const PATIENCE: Duration = Duration::from_secs(5);
const ENDING: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

pub(super) struct ProcessTree {
    command: Pid,
    own_group: bool,
    signalled: Arc<AtomicBool>,
    ended: AtomicBool,
    confined: Option<Box<dyn Confined>>,
}

/// Leaves the caller's process group, so that killing that group leaves the keeper to clear up.
pub(super) fn stand_apart(shares_terminal: bool) {
    let _ = if shares_terminal {
        rustix::process::setpgid(None, None)
    } else {
        rustix::process::setsid().map(drop)
    };
    // A daemon that the command starts then still counts as its own.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(getpid()));
}

impl ProcessTree {
    pub(super) fn new(command: Pid, own_group: bool, confined: Option<Box<dyn Confined>>) -> Self {
        // The command has its own limit by now. Each connection that is carried for it takes two descriptors.
        let limit = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum.or(limit.current), ..limit });
        let signalled = Arc::default();
        // Some agents signal every process in the tree. The command's last output must still get through.
        for signal in ENDING {
            let _ = signal_hook::flag::register(signal.as_raw(), Arc::clone(&signalled));
        }
        Self { command, own_group, signalled, ended: AtomicBool::new(false), confined }
    }

    pub(super) fn pass_on(&self, signal: Signal) {
        if self.ended.load(Ordering::SeqCst) {
            return;
        }
        self.signalled.fetch_or(ENDING.contains(&signal), Ordering::SeqCst);
        let _ = if self.own_group && ![Signal::USR1, Signal::USR2, Signal::ALARM].contains(&signal) {
            kill_process_group(self.command, signal)
        } else {
            kill_process(self.command, signal)
        };
    }

    /// Kills everything, unless the command has ended by itself. Says whether it did.
    pub(super) fn cancel(&self) -> bool {
        let running = !self.ended.load(Ordering::SeqCst);
        if running {
            self.signalled.store(true, Ordering::SeqCst);
            let _ = kill_process(self.command, Signal::KILL);
            self.signal_all(Signal::KILL);
        }
        running
    }

    /// The command's wait status. Nothing that it started is left if a signal ended it.
    pub(super) fn wait(&self) -> io::Result<i32> {
        let status = loop {
            if let Some((pid, status)) = retry_on_intr(|| wait(WaitOptions::empty()))?
                && pid == self.command
            {
                break status;
            }
        };
        self.ended.store(true, Ordering::SeqCst);
        let signalled = self.signalled.load(Ordering::SeqCst) || status.signaled();
        if signalled {
            self.linger(GRACE, None);
            self.linger(PATIENCE, Some(Signal::KILL));
        }
        Ok(status.as_raw())
    }

    /// Ends what the command left in the background.
    pub(super) fn stop(&self) {
        self.signal_all(Signal::TERM);
        self.linger(GRACE, None);
        self.linger(PATIENCE, Some(Signal::KILL));
        // A process that hid from that can make no more calls once the keeper has gone.
        if self.any_left() {
            std::process::exit(1);
        }
    }

    pub(super) fn wait_for_confined(&self) {
        self.confined.iter().for_each(|confined| confined.wait());
    }

    fn linger(&self, limit: Duration, signal: Option<Signal>) {
        let started = Instant::now();
        while self.any_left() && started.elapsed() < limit {
            signal.into_iter().for_each(|signal| self.signal_all(signal));
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub(super) fn any_left(&self) -> bool {
        if let Some(confined) = &self.confined {
            return confined.any_left();
        }
        if sayso_policy::Platform::HOST.is_mac() {
            return self.own_group && rustix::process::test_kill_process_group(self.command).is_ok();
        }
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                still_running => return still_running.is_ok(),
            }
        }
    }

    fn signal_all(&self, signal: Signal) {
        if self.own_group {
            let _ = kill_process_group(self.command, signal);
        }
        let all = || processes::with_descendants(&|pid| pid == getpid());
        for pid in self
            .confined
            .as_ref()
            .map_or_else(all, |confined| confined.list())
            .into_iter()
            .filter(|pid| *pid != getpid())
        {
            let _ = kill_process(pid, signal);
        }
    }
}
