//! `sayso remote host`: the gate, with the desktop at the other end of its standard streams for a screen.
//!
//! It ends when the link does, and refuses what waits. No call that needs no answer touches the link.

use std::convert::Infallible;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sayso_agents::{Machine, any_connected};
use sayso_store::{DesktopFile, Paths, Terms};
use serde_json::{Value, json};

use super::line::{Inbox, MAX_MESSAGE_MIB, Outbox, briefly_until};
use super::message::{Errand, FromFar, NotDone, ToFar};
use super::{FarAccount, reports};
use crate::{Gate, StartError, WireError, lock, wire};

const CUT: &str = "the link to the person's desktop was cut before anyone answered";
const PREVIEW_LIMIT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("Sayso's folders have moved")]
    Moved,
    #[error(transparent)]
    Wire(#[from] WireError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Store(#[from] sayso_store::Error),
}

/// Returns when the link has ended. The desktop is told what went wrong, if anything did.
pub fn host_for_desktop(paths: Paths) -> Result<(), WireError> {
    let mut inbox = Inbox::new(io::stdin().as_fd().try_clone_to_owned()?, None);
    // A login script may have left half a line.
    writeln!(io::stdout())?;
    let greeting = match inbox.line() {
        Err(WireError::Closed) => FromFar::NoInput,
        heard => heard.map(|_| FromFar::Hello(FarAccount::own(&paths)))?,
    };
    let has_agent = matches!(greeting, FromFar::Hello(FarAccount { has_agent: true, .. }));
    io::stdout().write_all(&wire::encode(&greeting, usize::MAX)?)?;
    let (outbox, writer) = Outbox::open(io::stdout().as_fd().try_clone_to_owned()?, &FromFar::Beat)?;
    let _ = match host(paths, has_agent, &mut inbox, &outbox) {
        Err(Stop::Wire(WireError::Closed | WireError::Silent)) => return Ok(()),
        Err(Stop::Start(StartError::AlreadyRunning)) => outbox.send(&FromFar::Busy),
        Err(Stop::Moved) => outbox.send(&FromFar::Moved),
        Err(stop) => outbox.send(&FromFar::Failed(stop.to_string())),
    };
    outbox.close();
    briefly_until(|| writer.is_finished());
    Ok(())
}

fn host(paths: Paths, mut has_agent: bool, inbox: &mut Inbox, outbox: &Outbox) -> Result<Infallible, Stop> {
    let (terms, reported_until) = loop {
        if let ToFar::Start { terms, reported_until } = wire::decode(&inbox.line()?)? {
            break (terms, reported_until);
        }
    };
    inbox.greeted();
    let (desktop, (on_event, reports)) = (DesktopFile::new(&paths), reports::channel());
    let gate = Gate::open(paths.clone(), Some(DesktopFile::new(&paths)), on_event)?;
    let run = || -> Result<Infallible, Stop> {
        desktop.write(*terms)?;
        let _linked = desktop.link()?;
        gate.add_thread().map_err(StartError::Thread)?;
        outbox.send(&FromFar::Ready)?;
        reports.start(&gate, outbox, reported_until).map_err(StartError::Thread)?;
        loop {
            // `sayso connect` records the folders that the person's shell has.
            if Paths::from_env()? != paths {
                return Err(Stop::Moved);
            }
            if !has_agent && any_connected(&Machine::new(&paths)) {
                has_agent = true;
                outbox.send(&FromFar::AgentConnected)?;
            }
            match wire::decode(&inbox.line()?)? {
                ToFar::Beat | ToFar::Start { .. } => {}
                ToFar::Terms(terms) => gate.take_terms(&desktop, *terms)?,
                ToFar::Errand { number, errand } => gate.take_errand(number, errand, outbox),
                ToFar::Release => {
                    desktop.forget()?;
                    return Err(WireError::Closed.into());
                }
            }
        }
    };
    let stopped = run();
    let calls: Vec<_> = gate.state().queue.iter().map(|shown| Arc::downgrade(&shown.call)).collect();
    gate.stop_because(CUT);
    briefly_until(|| calls.iter().all(|call| call.strong_count() == 0));
    stopped
}

impl Gate {
    fn take_terms(&self, desktop: &DesktopFile, terms: Terms) -> Result<(), sayso_store::Error> {
        let turn = lock(&self.0.answering);
        desktop.write(terms)?;
        drop(turn);
        self.refresh();
        Ok(())
    }

    /// Answers keep their order among the terms. What may take long gets a thread.
    fn take_errand(&self, number: u64, errand: Errand, outbox: &Outbox) {
        let is_slow = matches!(errand, Errand::Preview { .. } | Errand::Undo(_));
        let (gate, outbox) = (self.clone(), outbox.clone());
        let run = move || {
            if outbox.send(&FromFar::Done { number, result: gate.run_errand(errand) }).is_err() {
                let problem = format!("the reply is larger than the link's limit of {MAX_MESSAGE_MIB} MiB");
                let _ = outbox.send(&FromFar::Done { number, result: Err(NotDone::Failed(problem)) });
            }
        };
        if is_slow {
            // Without a thread, the desktop's patience runs out.
            let _ = std::thread::Builder::new().stack_size(crate::host::socket::STACK_BYTES).spawn(run);
        } else {
            run();
        }
    }

    fn run_errand(&self, errand: Errand) -> Result<Value, NotDone> {
        Ok(match errand {
            Errand::Answer { id, answer } => self.answer(id, answer).map(|()| Value::Null)?,
            Errand::Stoppers { id, always } => json!(self.stoppers(id, &always)?),
            Errand::Preview { id, always } => {
                let started = Instant::now();
                self.recorder().flush();
                json!(self.preview_always(id, &always, |_| {
                    if started.elapsed() < PREVIEW_LIMIT {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                })?)
            }
            Errand::Revoke { id } => {
                self.revoke(id);
                Value::Null
            }
            Errand::Undo(errand) => {
                errand.run(self.paths()).map_err(|error| NotDone::Failed(error.to_string()))?
            }
        })
    }
}
