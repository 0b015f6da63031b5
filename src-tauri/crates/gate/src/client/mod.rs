//! Asks the gate: the running one, or else the same code in this process.
//!
//! Only a decision approves a call. A host that dies, freezes or is replaced while it has the
//! question ends in a refusal, whatever the rules would have said.

mod connection;
mod launch;
mod line;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use connection::connect;
pub use connection::{flush_activity, is_running, new_prompt, running, signal};
pub use launch::app as app_to_start;
use line::{HangUp, Line};
use sayso_policy::{Request, Verdict};
use sayso_store::Paths;

use crate::classifier::Classifier;
use crate::ending::Ending;
use crate::keeping::Keeping;
use crate::{Checker, Outcome, WireError};

/// Blocks until the call is settled, or `deadline` passes.
pub fn ask(paths: &Paths, request: &Request, deadline: Option<Instant>) -> Outcome {
    ask_noting(paths, request, deadline, &|| {})
}

/// As [`ask`], and calls `waiting` if the call starts to wait for a person.
pub fn ask_noting(
    paths: &Paths,
    request: &Request,
    deadline: Option<Instant>,
    waiting: &dyn Fn(),
) -> Outcome {
    Caller { paths, deadline, waiting, line: None }.ask(request)
}

/// As [`ask`], on a tokio runtime. Dropping the future withdraws the request.
pub async fn ask_async(paths: Paths, request: Request, deadline: Option<Instant>) -> Outcome {
    let line = Arc::new(Line::default());
    let _hang_up = HangUp(Arc::clone(&line));
    let ask = move || Caller { paths: &paths, deadline, waiting: &|| {}, line: Some(&line) }.ask(&request);
    tokio::task::spawn_blocking(ask).await.unwrap_or_else(Outcome::failed)
}

struct Caller<'a> {
    paths: &'a Paths,
    deadline: Option<Instant>,
    waiting: &'a dyn Fn(),
    line: Option<&'a Line>,
}

impl Caller<'_> {
    fn ask(&self, request: &Request) -> Outcome {
        let moved = sayso_agents::Machine::new(self.paths).moved();
        let told = (!moved.is_empty()).then(|| Request { moved, ..request.clone() });
        let request = told.as_ref().unwrap_or(request);
        let answered = match connect(&self.paths.socket(), self.step()) {
            Ok(Some(stream)) => self.ask_host(&stream, request),
            Ok(None) => return self.decide_here(request, None),
            // An agent's own sandbox may forbid the socket.
            Err(barred @ WireError::Io(_)) => return self.decide_here(request, Some(barred)),
            Err(error) => Err(error),
        };
        match answered {
            Ok(outcome) => outcome,
            Err(other @ (WireError::OtherVersion | WireError::OtherMachine)) => {
                self.decide_here(request, Some(other))
            }
            Err(error) => Outcome::failed(error),
        }
    }

    /// `obstacle` is why a gate that may be running cannot be asked.
    fn decide_here(&self, request: &Request, obstacle: Option<WireError>) -> Outcome {
        let checker = Checker::new(self.paths.clone());
        let judge = |can_keep| checker.judge(request, can_keep, |_| false);
        let case = judge(true);
        let (case, keeping) = match case.keep_if_allowed(self.paths, || judge(false).decision.verdict) {
            Some(keeping) => (case, keeping),
            None => (judge(false), Keeping::Needless),
        };
        let ending = match (case.decision.verdict, obstacle) {
            (Verdict::Allow | Verdict::Deny, _) => Ending::Decided,
            (Verdict::Ask, _) if case.follows(request) => Ending::Followed,
            (Verdict::Ask, Some(obstacle)) if !request.unattended => Ending::Failed(obstacle.to_string()),
            (Verdict::Ask, _) => match launch::app().filter(|_| !request.unattended) {
                Some(app) => match launch::start(self, &app) {
                    Ok(stream) => return self.ask_host(&stream, request).unwrap_or_else(Outcome::failed),
                    Err(error) => Ending::Failed(error.to_string()),
                },
                None => match Classifier::default().consult(self.paths, request, &case, self.deadline) {
                    Some(Ok(label)) if label.is_safe() => Ending::Classified(label),
                    Some(_) | None => case.with_no_screen(request),
                },
            },
        };
        let (outcome, closed) = case.close(self.paths, request, ending, keeping);
        // Activity is a record, not a condition: a full disk must not stop the agent.
        let _ = sayso_store::spool(self.paths, &case.record(request.clone(), closed));
        outcome
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
