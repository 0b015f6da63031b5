//! One connection to a machine, as the desktop speaks on it. Nothing in it outlives the connection, so an answer
//! can never reach a later one.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use sayso_policy::Policy;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::line::{Inbox, Outbox};
use super::message::{Errand, FromFar, NotDone, ToFar};
use super::problem::Fault;
use super::{received, terms};
use crate::{AnswerError, Gate, WireError, lock, wire};

type Reply = Result<Value, NotDone>;

pub(super) struct Session {
    pub machine: String,
    outbox: Outbox,
    /// What the terms that were last sent were made from.
    sent: Mutex<Option<Arc<Policy>>>,
    errands: Mutex<Errands>,
}

#[derive(Default)]
struct Errands {
    last: u64,
    open: HashMap<u64, Sender<Reply>>,
    is_over: bool,
}

/// An errand that has been sent.
pub(super) struct Sent<'a> {
    session: &'a Session,
    number: u64,
    reply: Receiver<Reply>,
}

/// While it is held, no newer terms are sent.
pub(super) type TermsTurn<'a> = MutexGuard<'a, Option<Arc<Policy>>>;

impl Session {
    pub(super) fn new(machine: &str, outbox: Outbox) -> Self {
        Self { machine: machine.to_owned(), outbox, sent: Mutex::default(), errands: Mutex::default() }
    }

    /// Has the machine start its gate.
    pub(super) fn start(&self, gate: &Gate, inbox: &mut Inbox) -> Result<(), Fault> {
        let loaded = gate.settings().load();
        let terms = Box::new(terms::for_machine(gate.paths(), &loaded, &self.machine));
        let reported_until = gate.activity().received_until(&self.machine).ok().flatten();
        self.outbox.send(&ToFar::Start { terms, reported_until })?;
        *lock(&self.sent) = Some(loaded.policy);
        loop {
            match wire::decode(&inbox.line()?)? {
                FromFar::Beat => {}
                FromFar::Ready => break,
                FromFar::Busy => return Err(Fault::Busy),
                FromFar::Failed(problem) => return Err(Fault::Failed(problem)),
                _ => return Err(Fault::Garbled("a message before its gate had started".to_owned())),
            }
        }
        inbox.greeted();
        Ok(())
    }

    /// Sends the settings, if they have changed.
    pub(super) fn send_terms(&self, gate: &Gate) -> Result<(), WireError> {
        self.settled_terms(gate).map(drop)
    }

    /// As [`Self::send_terms`], for whoever must say more before they change again.
    pub(super) fn settled_terms(&self, gate: &Gate) -> Result<TermsTurn<'_>, WireError> {
        let mut sent = lock(&self.sent);
        let loaded = gate.settings().load();
        if !sent.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, &loaded.policy)) {
            self.outbox.send(&ToFar::Terms(Box::new(terms::for_machine(
                gate.paths(),
                &loaded,
                &self.machine,
            ))))?;
            *sent = Some(loaded.policy);
        }
        Ok(sent)
    }

    pub(super) fn send(&self, errand: Errand) -> Sent<'_> {
        let (sender, reply) = mpsc::channel();
        let mut errands = lock(&self.errands);
        errands.last += 1;
        let number = errands.last;
        if !errands.is_over && self.outbox.send(&ToFar::Errand { number, errand }).is_ok() {
            errands.open.insert(number, sender);
        }
        Sent { session: self, number, reply }
    }

    pub(super) fn done(&self, number: u64, reply: Reply) {
        let _ = lock(&self.errands).open.remove(&number).map(|waiter| waiter.send(reply));
    }

    pub(super) fn end(&self) {
        *lock(&self.errands) = Errands { is_over: true, ..Errands::default() };
    }

    pub(super) fn unreachable(&self) -> AnswerError {
        AnswerError::Failed(format!("{} did not reply, so what it did is not known", self.machine))
    }
}

impl Sent<'_> {
    pub(super) fn reply<T: DeserializeOwned>(self, patience: Duration) -> Result<T, AnswerError> {
        let value = self.reply.recv_timeout(patience).map_err(|_| self.session.unreachable())??;
        received::as_text(value).map_err(|_| self.session.unreachable())
    }
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        lock(&self.session.errands).open.remove(&self.number);
    }
}
