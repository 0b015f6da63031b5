//! Runs a remote's command, so that it can ask the person nothing, and hears Sayso's greeting.

use std::io::{ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use sayso_store::Remote;

use super::line::{FAREWELL, Inbox, Outbox, briefly_until};
use super::message::{FromFar, ToFar};
use super::problem::Fault;
use super::{LinkProblem, RemoteStatus};
use crate::{WireError, wire};

/// The link is open all day, so it carries none of the person's keys, displays or ports. It may use a shared
/// connection, but must not own one.
const SSH_OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    "RequestTTY=no",
    "RemoteCommand=none",
    "ForwardAgent=no",
    "ForwardX11=no",
    "GSSAPIDelegateCredentials=no",
    "ClearAllForwardings=yes",
    "ControlMaster=no",
];
/// A login script may print before Sayso starts.
const MAX_LINES_BEFORE_GREETING: usize = 1000;
const KEPT_ERROR_BYTES: usize = 4096;

/// Whether `ssh` may use a connection that another `ssh` holds open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    AsConfigured,
    Never,
}

pub(super) struct Dialled {
    pub inbox: Inbox,
    pub outbox: Outbox,
    child: Child,
    errors: Receiver<String>,
}

/// Whether the machine can be reached, and has this version of Sayso. It starts no gate there.
pub fn try_remote(remote: &Remote) -> Result<(), LinkProblem> {
    let dialled = dial(remote, None, Sharing::AsConfigured).map(|dialled| drop(dialled.hang_up()));
    dialled.map_err(|fault| fault.explain(&remote.name, &RemoteStatus::idle(remote).command))
}

pub(super) fn dial(remote: &Remote, bell: Option<OwnedFd>, sharing: Sharing) -> Result<Dialled, Fault> {
    let mut dialled = start(remote, bell, sharing)?;
    let Err(fault) = greeting(&mut dialled.inbox) else { return Ok(dialled) };
    let (status, printed) = dialled.hang_up();
    Err(match fault {
        Fault::Cut => Fault::of_command(status, &printed),
        Fault::Silent => Fault::NoGreeting,
        fault => fault,
    })
}

fn start(remote: &Remote, bell: Option<OwnedFd>, sharing: Sharing) -> Result<Dialled, Fault> {
    let mut words = remote.words().into_iter();
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(&program);
    if Path::new(&program).ends_with("ssh") {
        let options =
            SSH_OPTIONS.into_iter().chain((sharing == Sharing::Never).then_some("ControlPath=none"));
        command.args(options.flat_map(|option| ["-o", option]));
    }
    // The `ssh` of a jump host, or of a script, gets none of those options.
    command.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    command.args(words).args(["sayso", "remote", "host"]).process_group(0);
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(|error| Fault::CannotStart(program, error))?;
    let mut streams = || {
        let ((to, from), errors) =
            child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take()).ok_or(WireError::Closed)?;
        Ok::<_, WireError>((Outbox::open(to.into(), &ToFar::Beat)?.0, from, last_words(errors)?))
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

fn greeting(inbox: &mut Inbox) -> Result<(), Fault> {
    for _ in 0..MAX_LINES_BEFORE_GREETING {
        let line = inbox.line()?;
        match wire::decode(&line) {
            Ok(FromFar::Hello) => return Ok(()),
            _ if line.starts_with(b"sayso/") => return Err(Fault::OtherVersion),
            _ => {}
        }
    }
    Err(Fault::Garbled(format!("more than {MAX_LINES_BEFORE_GREETING} lines before its greeting")))
}

/// Gives the end of what was printed, once the stream closes.
fn last_words(mut errors: ChildStderr) -> std::io::Result<Receiver<String>> {
    let (sender, last) = mpsc::channel();
    std::thread::Builder::new().name("link".to_owned()).spawn(move || {
        let (mut kept, mut chunk) = (Vec::new(), [0; KEPT_ERROR_BYTES]);
        loop {
            match errors.read(&mut chunk) {
                Ok(length @ 1..) => kept.extend(chunk.iter().take(length)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(_) | Err(_) => break,
            }
            kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
        }
        let _ = sender.send(String::from_utf8_lossy(&kept).into_owned());
    })?;
    Ok(last)
}

impl Dialled {
    /// Ends the command and all that it started. Gives its status, and the end of what it printed.
    pub(super) fn hang_up(mut self) -> (Option<i32>, String) {
        self.outbox.close();
        let (id, look) = (Pid::from_child(&self.child), WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT);
        briefly_until(|| !matches!(waitid(WaitId::Pid(id), WaitIdOptions::EXITED | look), Ok(None)));
        let status = kill(&mut self.child);
        (status, self.errors.recv_timeout(FAREWELL).unwrap_or_default())
    }
}

fn kill(child: &mut Child) -> Option<i32> {
    // Until it is waited for, its id is nobody else's.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    let _ = child.kill();
    child.wait().ok()?.code()
}
