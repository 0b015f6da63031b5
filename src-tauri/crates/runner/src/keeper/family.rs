//! The command's processes: signals them, waits for them, and ends them all.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, wait};

/// How long the rest may take to tidy up, once a signal has ended the command itself.
const GRACE: Duration = Duration::from_secs(1);
/// A process that is stuck in the kernel is given up on after this.
const PATIENCE: Duration = Duration::from_secs(5);
const ENDING: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

pub(super) struct Family {
    command: Pid,
    own_group: bool,
    signalled: Arc<AtomicBool>,
    ended: AtomicBool,
}

/// Leaves the caller's process group, so that killing that group leaves the keeper to clear up.
pub(super) fn stand_apart(shares_terminal: bool) {
    // Either fails only where bubblewrap has seen to it already.
    let _ = if shares_terminal {
        rustix::process::setpgid(None, None)
    } else {
        rustix::process::setsid().map(drop)
    };
    // A daemon that the command starts then still counts as its own.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(getpid()));
}

impl Family {
    pub(super) fn new(command: Pid, own_group: bool) -> Self {
        let signalled = Arc::default();
        // Some agents signal every process in the tree. The command's last output must still get through.
        for signal in ENDING {
            let _ = signal_hook::flag::register(signal.as_raw(), Arc::clone(&signalled));
        }
        Self { command, own_group, signalled, ended: AtomicBool::new(false) }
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

    /// The command's wait status. Nothing that it started is left if it was confined or cancelled.
    pub(super) fn wait(&self, confined: bool) -> io::Result<i32> {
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
        }
        if signalled || confined {
            self.linger(PATIENCE, Some(Signal::KILL));
        }
        Ok(status.as_raw())
    }

    fn linger(&self, limit: Duration, signal: Option<Signal>) {
        let started = Instant::now();
        while self.any_left() && started.elapsed() < limit {
            signal.into_iter().for_each(|signal| self.signal_all(signal));
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn any_left(&self) -> bool {
        if cfg!(target_os = "macos") {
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
        for pid in descendants() {
            let _ = kill_process(pid, signal);
        }
    }
}

/// Empty where there is no `/proc`.
fn descendants() -> Vec<Pid> {
    let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let pid = entry.file_name().to_str().and_then(|name| name.parse().ok());
        if let Some((pid, parent)) = pid.and_then(|pid| Some((pid, parent_of(pid)?))) {
            children.entry(parent).or_default().push(pid);
        }
    }
    let mut found = Vec::new();
    let mut parents = vec![getpid().as_raw_pid()];
    while let Some(parent) = parents.pop() {
        let next = children.remove(&parent).unwrap_or_default();
        found.extend(next.iter().copied().filter_map(Pid::from_raw));
        parents.extend(next);
    }
    found
}

fn parent_of(pid: i32) -> Option<i32> {
    // The line is `pid (name) state parent ..`, and the name may hold anything.
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}
