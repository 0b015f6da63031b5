//! One connection to a machine, as the desktop speaks on it. Nothing in it outlives the connection, so an answer
//! can never reach a later one.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use sayso_policy::Policy;
use sayso_store::Terms;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::line::{Inbox, Outbox};
use super::message::{Errand, FromFar, NotDone, ToFar};
use super::problem::Fault;
use super::{received, terms};
use crate::{AnswerError, Gate, WireError, lock, wire};

type Reply = Result<Value, NotDone>;

/// How often a locked keyring is tried again.
const KEYRING_PAUSE: Duration = Duration::from_secs(10);

/// What the terms that were last sent were made from.
pub(super) struct Basis {
    policy: Arc<Policy>,
    /// When they were made, if the keyring was locked and so more was left out.
    unsure_at: Option<Instant>,
}

pub(super) struct Session {
    pub machine: String,
    outbox: Outbox,
    sent: Mutex<Option<Basis>>,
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
pub(super) type TermsTurn<'a> = MutexGuard<'a, Option<Basis>>;

impl Session {
    pub(super) fn new(machine: &str, outbox: Outbox) -> Self {
        Self { machine: machine.to_owned(), outbox, sent: Mutex::default(), errands: Mutex::default() }
    }

    /// Has the machine start its gate.
    pub(super) fn start(&self, gate: &Gate, inbox: &mut Inbox) -> Result<(), Fault> {
        let (terms, basis) = self.terms(gate);
        let reported_until = gate.activity().received_until(&self.machine).ok().flatten();
        self.outbox.send(&ToFar::Start { terms, reported_until })?;
        *lock(&self.sent) = Some(basis);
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
        let policy = gate.settings().load().policy;
        let holds = |basis: &Basis| {
            Arc::ptr_eq(&basis.policy, &policy)
                && basis.unsure_at.is_none_or(|at| at.elapsed() < KEYRING_PAUSE)
        };
        if !sent.as_ref().is_some_and(holds) {
            let (terms, basis) = self.terms(gate);
            self.outbox.send(&ToFar::Terms(terms))?;
            *sent = Some(basis);
        }
        Ok(sent)
    }

    fn terms(&self, gate: &Gate) -> (Box<Terms>, Basis) {
        let loaded = gate.settings().load();
        let (terms, is_unsure) = terms::for_machine(gate.paths(), &loaded, &self.machine);
        (Box::new(terms), Basis { policy: loaded.policy, unsure_at: is_unsure.then(Instant::now) })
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
