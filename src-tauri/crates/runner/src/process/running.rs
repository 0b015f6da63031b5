//! A command under its keeper, as the caller sees it.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use crate::wire::{self, Launch, Order, Report};
use crate::{Ask, Error, sayso_program};

const MAX_COMPLAINT_BYTES: u64 = 2048;

pub struct Running {
    keeper: Child,
    control: Control,
    ask: Ask,
    /// What the agent is told besides the keeper's note.
    note: Option<String>,
}

/// The socket, and whose turn it is to write to it.
#[derive(Clone)]
pub struct Control(Arc<(UnixStream, Mutex<()>)>);

#[derive(Debug)]
pub struct Ended {
    pub status: ExitStatus,
    /// Where its shell was when the line ended.
    pub folder: Option<String>,
    /// For the agent: what the sandbox blocked, and what opens it.
    pub note: Option<String>,
}

impl Control {
    pub(crate) fn new(socket: UnixStream) -> Self {
        Self(Arc::new((socket, Mutex::new(()))))
    }

    fn order(&self, order: &Order) {
        let _turn = self.0.1.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = wire::send(&self.0.0, order, &[]);
    }

    pub(crate) fn signal(&self, number: i32) {
        self.order(&Order::Signal(number));
    }

    /// Kills the command and all that it started, unless it has ended.
    pub fn cancel(&self) {
        let _ = self.0.0.shutdown(Shutdown::Write);
    }
}

impl Running {
    /// `spawned` is called once the keeper exists.
    pub(crate) fn start(
        launch: &Launch,
        streams: [BorrowedFd; 3],
        ask: Ask,
        spawned: &mut dyn FnMut() -> io::Result<()>,
    ) -> Result<Self, Error> {
        let (control, keepers_end) = UnixStream::pair()?;
        let mut command = Command::new(sayso_program()?);
        command
            .args(["exec", "--keep"])
            .stdin(OwnedFd::from(keepers_end))
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let keeper = command.spawn()?;
        drop(command);
        spawned()?;
        let mut running = Self { keeper, control: Control::new(control), ask, note: None };
        let error =
            match wire::send(&running.control.0.0, launch, &streams).and_then(|()| running.next_report()) {
                Ok(Report::Started) => return Ok(running),
                Ok(Report::Failed(trouble)) => trouble.into(),
                Ok(Report::Ended(_) | Report::Asks { .. }) | Err(_) => running.lost(),
            };
        running.keeper.wait()?;
        Err(error)
    }

    pub(super) fn noting(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    #[must_use]
    pub fn control(&self) -> Control {
        self.control.clone()
    }

    /// Puts the keeper's questions to the gate on the way.
    fn next_report(&self) -> io::Result<Report> {
        loop {
            match wire::receive(&self.control.0.0)?.0 {
                Report::Asks { id, request } => {
                    let (ask, control) = (Arc::clone(&self.ask), self.control());
                    std::thread::Builder::new()
                        .spawn(move || control.order(&Order::Answer { id, answer: ask(*request) }))?;
                }
                report => return Ok(report),
            }
        }
    }

    pub fn wait(mut self) -> Result<Ended, Error> {
        let Ok(Report::Ended(ending)) = self.next_report() else { return Err(self.lost()) };
        // From here on the keeper asks by itself. It stays for whatever is left in the background.
        self.control.cancel();
        let mut keeper = self.keeper;
        std::thread::spawn(move || keeper.wait());
        Ok(Ended {
            status: ExitStatus::from_raw(ending.wait_status),
            folder: ending.folder,
            note: self.note.into_iter().chain(ending.note).reduce(|first, next| format!("{first}\n{next}")),
        })
    }

    /// With what the keeper printed as it gave up.
    fn lost(&mut self) -> Error {
        self.control.cancel();
        let mut bytes = Vec::new();
        if let Some(stderr) = self.keeper.stderr.take() {
            let _ = stderr.take(MAX_COMPLAINT_BYTES).read_to_end(&mut bytes);
        }
        let complaint = sayso_policy::visible(String::from_utf8_lossy(&bytes).trim()).into_owned();
        io::Error::other(if complaint.is_empty() {
            "the process that watches over it ended early"
        } else {
            &complaint
        })
        .into()
    }
}
