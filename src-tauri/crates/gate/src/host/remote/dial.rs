//! Runs a remote's command, so that it can ask the person nothing, and hears Sayso's greeting.

use std::io::{ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use sayso_store::{Paths, Remote};

use super::line::{Inbox, Outbox, briefly_until};
use super::message::{FromFar, ToFar};
use super::problem::Fault;
use super::ssh::{self, Sharing};
use super::{FarAccount, LinkProblem, RemoteStatus};
use crate::{WireError, lock, wire};

/// A login script may print before Sayso starts.
const MAX_LINES_BEFORE_GREETING: usize = 1000;
const KEPT_ERROR_BYTES: usize = 4096;

pub(super) struct Dialled {
    pub inbox: Inbox,
    pub outbox: Outbox,
    child: Child,
    errors: Errors,
}

/// The end of what a command has printed on its error stream.
struct Errors {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

/// The account that is reached, if the machine has this version of Sayso. It starts no gate there.
pub fn try_remote(paths: &Paths, remote: &Remote) -> Result<FarAccount, LinkProblem> {
    let dialled = dial(paths, remote, None, &mut None).map(|(dialled, account)| {
        dialled.hang_up();
        account
    });
    dialled.map_err(|fault| fault.explain(&remote.name, &RemoteStatus::idle(remote).command))
}

/// Servers ban an address that fails to log in again and again.
pub(super) const PAUSE_AFTER_LOGIN: Duration = Duration::from_secs(150);

/// Tries a shared connection only when it cannot log in by itself. `refused` is when such a login last failed.
pub(super) fn dial(
    paths: &Paths,
    remote: &Remote,
    bell: Option<OwnedFd>,
    refused: &mut Option<Instant>,
) -> Result<(Dialled, FarAccount), Fault> {
    if refused.is_none_or(|last| last.elapsed() >= PAUSE_AFTER_LOGIN) {
        let spare = bell
            .as_ref()
            .map(OwnedFd::try_clone)
            .transpose()
            .map_err(|error| Fault::Failed(error.to_string()))?;
        match dial_once(paths, remote, spare, Sharing::Never) {
            Err(Fault::Login) => *refused = Some(Instant::now()),
            alone => return alone,
        }
    }
    dial_once(paths, remote, bell, Sharing::AsConfigured)
}

fn dial_once(
    paths: &Paths,
    remote: &Remote,
    bell: Option<OwnedFd>,
    sharing: Sharing,
) -> Result<(Dialled, FarAccount), Fault> {
    let mut dialled = start(paths, remote, bell, sharing)?;
    // The far end greets once it has read a line. If the command has ended already, its own words say more.
    let _ = dialled.outbox.send(&ToFar::Beat);
    let fault = match greeting(&mut dialled.inbox) {
        Ok(account) => return Ok((dialled, account)),
        Err(fault) => fault,
    };
    let (status, printed) = dialled.hang_up();
    Err(match fault {
        Fault::Cut => Fault::of_command(status, &printed),
        Fault::Silent => Fault::NoGreeting,
        fault => fault,
    })
}

fn start(paths: &Paths, remote: &Remote, bell: Option<OwnedFd>, sharing: Sharing) -> Result<Dialled, Fault> {
    let mut words = remote.words().into_iter();
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(&program);
    if Path::new(&program).ends_with("ssh") {
        ssh::set_options(&mut command, paths, sharing);
    }
    // The `ssh` of a script gets none of those options.
    command.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    command.args(words).args(["sayso", "remote", "host"]).process_group(0);
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(|error| Fault::CannotStart(program, error))?;
    let mut streams = || {
        let ((to, from), errors) =
            child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take()).ok_or(WireError::Closed)?;
        Ok::<_, WireError>((Outbox::open(to.into(), &ToFar::Beat)?.0, from, Errors::read(errors)?))
    };
    match streams() {
        Ok((outbox, from, errors)) => {
            Ok(Dialled { inbox: Inbox::new(from.into(), bell), outbox, child, errors })
        }
        Err(error) => {
            kill(&mut child);
            Err(error.into())
        }
    }
}

fn greeting(inbox: &mut Inbox) -> Result<FarAccount, Fault> {
    for _ in 0..MAX_LINES_BEFORE_GREETING {
        let line = inbox.line()?;
        match wire::decode(&line) {
            Ok(FromFar::Hello(account)) => return Ok(account.received()),
            Ok(FromFar::NoInput) => return Err(Fault::NoInput),
            _ if line.starts_with(b"sayso/") => return Err(Fault::OtherVersion),
            _ => {}
        }
    }
    Err(Fault::Garbled(format!("more than {MAX_LINES_BEFORE_GREETING} lines before its greeting")))
}

impl Errors {
    fn read(mut from: ChildStderr) -> std::io::Result<Self> {
        let kept = Arc::<Mutex<Vec<u8>>>::default();
        let shared = Arc::clone(&kept);
        let reader = std::thread::Builder::new().name("link".to_owned()).spawn(move || {
            let mut chunk = [0; KEPT_ERROR_BYTES];
            loop {
                let length = match from.read(&mut chunk) {
                    Ok(length @ 1..) => length,
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    Ok(_) | Err(_) => return,
                };
                let mut kept = lock(&shared);
                kept.extend(chunk.iter().take(length));
                let surplus = kept.len().saturating_sub(KEPT_ERROR_BYTES);
                kept.drain(..surplus);
            }
        })?;
        Ok(Self { kept, reader })
    }

    /// What the command left running may hold the stream open.
    fn text(self) -> String {
        briefly_until(|| self.reader.is_finished());
        String::from_utf8_lossy(&lock(&self.kept)).into_owned()
    }
}

impl Dialled {
    /// Ends the command. Gives its status, and the end of what it printed.
    pub(super) fn hang_up(mut self) -> (Option<i32>, String) {
        self.outbox.close();
        let (id, look) = (Pid::from_child(&self.child), WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT);
        let has_ended = || !matches!(waitid(WaitId::Pid(id), WaitIdOptions::EXITED | look), Ok(None));
        briefly_until(has_ended);
        // What a command leaves when it ends by itself may be a connection that the person's other sessions share.
        let status = if has_ended() {
            self.child.wait().ok().and_then(|status| status.code())
        } else {
            kill(&mut self.child)
        };
        (status, self.errors.text())
    }
}

/// Also kills all that it started.
fn kill(child: &mut Child) -> Option<i32> {
    // Until it is waited for, its id is nobody else's.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    let _ = child.kill();
    child.wait().ok()?.code()
}
