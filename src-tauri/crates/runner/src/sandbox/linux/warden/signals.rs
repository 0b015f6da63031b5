//! Keeps the end of a child, or a profiler's tick, from failing a program's calls.
//!
//! A signal interrupts a call that the warden has not yet taken up, even one that never waits outside, such as
//! `chdir`. See seccomp_unotify(2). Dash handles `SIGCHLD` without `SA_RESTART`, so after `job &` its `cd` would fail now
//! and then, and the script would go on in the wrong folder. The warden adds that flag to each handler of a signal
//! that nobody sends to end a wait. With it, `SIGALRM` or `SIGINT` would no longer end a `read`.

use super::Warden;
use super::calls::Caller;

pub(in crate::sandbox::linux) const RESTARTING: [i32; 3] = [libc::SIGCHLD, libc::SIGPROF, libc::SIGVTALRM];
/// The kernel's `sigaction` starts with the handler and the flags, one word each.
const WORD: u64 = 8;

impl Warden {
    pub(super) fn restart_after_handler(&self, caller: &Caller) -> Option<()> {
        let (action, mut words) = (caller.argument(1), [[0; WORD as usize]; 2]);
        caller.read(action, words.as_flattened_mut()).ok()?;
        let [handler, flags] = words.map(usize::from_ne_bytes);
        let restarting = flags | libc::SA_RESTART as usize;
        (handler > libc::SIG_IGN && flags != restarting).then_some(())?;
        self.write_to(caller, action.checked_add(WORD)?, &restarting.to_ne_bytes())
    }
}
