//! A request that shows a newcomer the popup. Nothing runs, and no answer to it is kept.

use std::os::unix::net::UnixStream;
use std::sync::Arc;

use sayso_policy::{Decision, Policy, Request, Settings, Stake};

use super::question::{SessionDecision, WaitingCall, expiry};
use super::{Event, Gate};
use crate::Answer;
use crate::checker::CheckedCall;
use crate::ending::Ending;

const COMMAND: &str = "git status && npm install left-pad";

impl Gate {
    /// Shows the trial whatever the rules say, and blocks until it is answered. `None` if it is not.
    #[must_use]
    pub fn trial(&self) -> Option<Answer> {
        self.end_trials();
        let folder = self.paths().home().join("trial-project");
        let request = Request { agent: Some("A trial agent".to_owned()), ..Request::bash(COMMAND, folder) };
        let policy = Arc::new(Policy::new(Settings::default()).ok()?);
        let scene = self.0.checker.scene(&policy, &request);
        let decision =
            Decision { stake: Stake::default(), ..self.0.checker.decide(&policy, &request, &scene) };
        let case = Arc::new(CheckedCall { decision, policy, scene });
        let (caller, _kept_open) = UnixStream::pair().ok()?;
        let call = Arc::new(WaitingCall::trial(request, caller, expiry(&case)));
        match self.wait(&call, SessionDecision { case, sources: Vec::new(), ending: None }, 0).0 {
            Ending::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// Takes away the trials that still wait.
    pub fn end_trials(&self) {
        let trials: Vec<_> = self.state().queue.extract_if(.., |shown| shown.call.is_trial).collect();
        for shown in &trials {
            self.end(&shown.call, &shown.case, Ending::Withdrawn);
        }
        if !trials.is_empty() {
            self.emit(Event::Waiting);
        }
    }
}
