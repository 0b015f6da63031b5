//! A command under its keeper, as the caller sees it.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;

use crate::proxy::Proxy;
use crate::sandbox::{self, Confinement, Placeholders};
use crate::wire::{self, Launch, Report};
use crate::{AskHost, Error, sayso_program};

/// A file or socket that vanishes while the sandbox is being built makes that attempt fail.
const ATTEMPTS: usize = 3;
const MAX_COMPLAINT_BYTES: u64 = 2048;

pub struct Running {
    keeper: Child,
    control: Control,
    proxy: Option<Proxy>,
    /// Removed when this is dropped.
    _placeholders: Placeholders,
}

#[derive(Clone)]
pub struct Control(Arc<UnixStream>);

#[derive(Debug)]
pub struct Ended {
    pub status: ExitStatus,
    /// Where its shell was when the line ended.
    pub folder: Option<String>,
    /// For the agent: what the sandbox blocked, and how to ask for a run outside it.
    pub note: Option<String>,
}

impl Control {
    pub(super) fn signal(&self, number: i32) {
        let _ = wire::send(&self.0, &number, &[]);
    }

    /// Kills the command and all that it started.
    pub fn cancel(&self) {
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

impl Running {
    pub(crate) fn start(
        launch: &mut Launch,
        streams: [BorrowedFd; 3],
        plan: &dyn Fn() -> Result<Option<Confinement>, Error>,
        ask_host: AskHost,
        spawned: &mut dyn FnMut() -> io::Result<()>,
    ) -> Result<Self, Error> {
        let mut confinement = plan()?;
        let mut attempts = 1;
        let (mut running, listener) = loop {
            let attempt = Self::attempt(launch, streams, confinement.as_ref(), spawned);
            if matches!(attempt, Err(Error::Sandbox { .. })) && attempts < ATTEMPTS {
                let earlier = std::mem::replace(&mut confinement, plan()?);
                if earlier != confinement {
                    attempts += 1;
                    continue;
                }
            }
            break attempt?;
        };
        running.proxy = listener.map(|listener| Proxy::start(listener.into(), ask_host)).transpose()?;
        Ok(running)
    }

    fn attempt(
        launch: &mut Launch,
        streams: [BorrowedFd; 3],
        confinement: Option<&Confinement>,
        spawned: &mut dyn FnMut() -> io::Result<()>,
    ) -> Result<(Self, Option<OwnedFd>), Error> {
        let (mut command, placeholders) = match confinement {
            Some(confinement) => {
                let (mut command, walls, placeholders) = sandbox::launcher(confinement)?;
                command.arg(sayso_program()?);
                launch.walls = Some(walls);
                (command, placeholders)
            }
            None => (Command::new(sayso_program()?), Placeholders::default()),
        };
        let (control, keepers_end) = UnixStream::pair()?;
        command.args(["exec", "--keep"]).stdin(OwnedFd::from(keepers_end)).stderr(Stdio::piped());
        let keeper = command.stdout(placeholders.lifeline()?).spawn()?;
        drop(command);
        spawned()?;
        let mut running =
            Self { keeper, control: Control(Arc::new(control)), proxy: None, _placeholders: placeholders };
        let report =
            wire::send(&running.control.0, launch, &streams).and_then(|()| wire::receive(&running.control.0));
        let cause = match report {
            Ok((Report::Started, mut attached)) => return Ok((running, attached.pop())),
            Ok((Report::NotStarted { program, found, cause }, _)) => {
                running.keeper.wait()?;
                return Err(Error::Start { program, found, cause });
            }
            Ok((Report::NotConfined { cause }, _)) => cause,
            Ok((Report::Ended(_), _)) | Err(_) => running.complaint(),
        };
        running.keeper.wait()?;
        // A command that may have started is never tried again.
        let never_started = !cause.is_empty();
        Err(if confinement.is_some() && never_started {
            sandbox::broken(&cause)
        } else {
            keeper_lost(&cause)
        })
    }

    #[must_use]
    pub fn control(&self) -> Control {
        self.control.clone()
    }

    pub fn wait(mut self) -> Result<Ended, Error> {
        let Ok((Report::Ended(ending), _)) = wire::receive(&self.control.0) else {
            return Err(keeper_lost(&self.complaint()));
        };
        let refused = self.proxy.take().map(Proxy::stop).unwrap_or_default();
        let mut status = ExitStatus::from_raw(ending.wait_status);
        if status.success() && !ending.set_aside.is_empty() {
            status = ExitStatus::from_raw(1 << 8);
        }
        let note = sandbox::note(ending.looks_blocked, &refused, &ending.set_aside);
        // A sandbox is empty by now, and takes a while to come down. Outside one, the keeper stays for
        // as long as something in the background has output to mask.
        let mut keeper = self.keeper;
        std::thread::spawn(move || keeper.wait());
        Ok(Ended { status, folder: ending.folder, note })
    }

    /// What bubblewrap, `sandbox-exec` or the keeper printed as it gave up.
    fn complaint(&mut self) -> String {
        self.control.cancel();
        let mut bytes = Vec::new();
        if let Some(stderr) = self.keeper.stderr.take() {
            let _ = stderr.take(MAX_COMPLAINT_BYTES).read_to_end(&mut bytes);
        }
        sayso_policy::visible(String::from_utf8_lossy(&bytes).trim()).into_owned()
    }
}

fn keeper_lost(complaint: &str) -> Error {
    let cause = if complaint.is_empty() { "the process that watches over it ended early" } else { complaint };
    io::Error::other(cause).into()
}
