//! One call's way through the gate: decided, then remembered or classified, then put to the person.

use std::io::{ErrorKind, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use sayso_policy::{Choice, Request, Verdict};

use super::approvals::{CallKey, Standing};
use super::{Event, Gate};
use crate::approval_basis::{ApprovalBasis, ScriptBytes};
use crate::checker::CheckedCall;
use crate::classifier::{self, Consulted};
use crate::ending::Ending;
use crate::keeping::Keeping;
use crate::mask::Redactor;
use crate::prompt::Drafter;
use crate::wire::{self, Reply};
use crate::{Answer, Outcome, Prompt, now_ms};

pub(super) const MAX_WAITING: usize = 1000;
/// A question is handed over this long before its caller gives up, since its files have to be kept first.
const HANDOVER: Duration = Duration::from_secs(5);
pub(super) const QUITTING: &str = "Sayso quit before anyone answered";

/// A call that waits for the person.
pub(super) struct WaitingCall {
    pub(super) request: Request,
    caller: UnixStream,
    consulted: Consulted,
    expires: Instant,
    /// It expires because the agent waits no longer, so the agent's own prompt may take over.
    is_hurried: bool,
    /// It is shown whatever the rules say, and leaves no trace.
    pub(super) is_trial: bool,
    can_keep: bool,
    /// Set by whoever takes the call out of the queue.
    ended: OnceLock<(Ending, Closing)>,
}

enum Closing {
    Done(Outcome),
    /// Keeping its files may take a while, so that is left to the call's own thread.
    Due(Arc<CheckedCall>),
}

/// A call as the person is shown it.
pub(super) struct Shown {
    pub(super) call: Arc<WaitingCall>,
    pub(super) prompt: Arc<Prompt>,
    pub(super) case: Arc<CheckedCall>,
    pub(super) basis: ApprovalBasis,
    /// What the prompt's choices stand for.
    pub(super) choices: Vec<Choice>,
}

/// A call decided with all that this session knows.
pub(super) struct SessionDecision {
    pub(super) case: Arc<CheckedCall>,
    pub(super) sources: Vec<ScriptBytes>,
    /// `None` if it needs the person.
    pub(super) ending: Option<Ending>,
}

impl WaitingCall {
    pub(super) fn trial(request: Request, caller: UnixStream, expires: Instant) -> Self {
        Self {
            request,
            caller,
            consulted: None,
            expires,
            is_hurried: false,
            is_trial: true,
            can_keep: true,
            ended: OnceLock::new(),
        }
    }

    /// Sleeps until the call is ended, its caller goes or its time is up.
    fn sleep(&self) -> Ending {
        while let Some(left) =
            self.expires.checked_duration_since(Instant::now()).filter(|left| !left.is_zero())
        {
            let read = self.caller.set_read_timeout(Some(left)).and_then(|()| (&self.caller).read(&mut [0]));
            match read.map_err(|error| error.kind()) {
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                Ok(_) | Err(_) => return Ending::Withdrawn,
            }
        }
        Ending::TimedOut
    }
}

impl Gate {
    pub(super) fn take_question(&self, caller: UnixStream, request: Request, patience: Option<Duration>) {
        let deadline = patience.and_then(|patience| Instant::now().checked_add(patience));
        let mut revision = self.state().revision;
        let (mut judged, keeping) = self.judge_and_keep(&request);
        let can_keep = keeping.is_some();
        let mut consulted = None;
        if judged.ending.is_none() {
            consulted = self.0.classifier.consult(self.paths(), &request, &judged.case, deadline);
        }
        if consulted.is_some() {
            // The model took its time, and a rule may have come since.
            revision = self.state().revision;
            judged = self.judge(&request, &consulted, can_keep);
        }
        if let Some(ending) = judged.ending.take().or(request.unattended.then_some(Ending::Unattended)) {
            let (outcome, closed) =
                judged.case.close(self.paths(), &request, ending, keeping.unwrap_or_default());
            let _ = wire::send(&caller, &Reply::Outcome(outcome));
            drop(caller);
            return self.0.recorder.record(judged.case.record(request, closed));
        }
        let expires = expiry(&judged.case);
        let is_hurried = deadline.is_some_and(|deadline| deadline < expires);
        let margin =
            if is_hurried && judged.case.agent_will_ask(&request) { HANDOVER } else { Duration::ZERO };
        let expires = deadline
            .and_then(|deadline| deadline.checked_sub(margin))
            .map_or(expires, |last| last.min(expires));
        let call = Arc::new(WaitingCall {
            request,
            caller,
            consulted,
            expires,
            is_hurried,
            is_trial: false,
            can_keep,
            ended: OnceLock::new(),
        });
        let _ = wire::send(&call.caller, &Reply::Waiting);
        let (_, outcome) = self.wait(&call, judged, revision);
        let _ = wire::send(&call.caller, &Reply::Outcome(outcome));
    }

    /// Judges a new call, and keeps its files if the engine allows it. `None` if Undo has failed for it.
    pub(super) fn judge_and_keep(&self, request: &Request) -> (SessionDecision, Option<Keeping>) {
        let (judged, without_undo) = (self.judge(request, &None, true), || self.judge(request, &None, false));
        match judged.case.keep_if_allowed(self.paths(), || without_undo().case.decision.verdict) {
            Some(keeping) => (judged, Some(keeping)),
            None => (without_undo(), None),
        }
    }

    fn judge(&self, request: &Request, consulted: &Consulted, can_keep: bool) -> SessionDecision {
        let case = Arc::new(
            self.0.checker.judge(request, can_keep, |project| self.state().approvals.edits_allowed(project)),
        );
        if case.decision.verdict != Verdict::Ask {
            return SessionDecision { case, sources: Vec::new(), ending: Some(Ending::Decided) };
        }
        let sources = ScriptBytes::read_all(&case.decision);
        let ending = match (self.standing(request, &case, &sources), consulted) {
            (Standing::Holds, _) => Some(Ending::Remembered),
            (Standing::Declined, _) => Some(Ending::Answered(Answer::Skip { note: None })),
            _ if self.is_granted(request, &case) => Some(Ending::Granted),
            _ if case.follows(request) => Some(Ending::Followed),
            (_, Some(Ok(label))) if label.is_safe() && classifier::has_a_say(&case) => {
                Some(Ending::Classified(label.clone()))
            }
            _ => None,
        };
        SessionDecision { case, sources, ending }
    }

    pub(super) fn judge_again(&self, call: &WaitingCall) -> SessionDecision {
        self.judge(&call.request, &call.consulted, call.can_keep)
    }

    fn standing(&self, request: &Request, case: &CheckedCall, sources: &[ScriptBytes]) -> Standing {
        if !case.decision.cacheable {
            return Standing::Absent;
        }
        let key = CallKey::of(request, case);
        let standing = self.state().approvals.standing(&key, case, sources);
        if standing == Standing::Lapsed {
            self.emit(Event::Approvals);
        }
        standing
    }

    /// Puts a call to the person. `revision` is the state's from before it was judged.
    pub(super) fn wait(
        &self,
        call: &Arc<WaitingCall>,
        judged: SessionDecision,
        revision: u64,
    ) -> (Ending, Outcome) {
        let shown = self.show(call, judged);
        let mut state = self.state();
        let obstacle = if self.0.socket.is_stopped() {
            Some(QUITTING.to_owned())
        } else {
            (state.queue.len() >= MAX_WAITING)
                .then(|| format!("{MAX_WAITING} calls are waiting, which is the limit"))
        };
        state.queue.extend(obstacle.is_none().then(|| Arc::clone(&shown)));
        let missed_an_answer = state.revision != revision;
        drop(state);
        if let Some(obstacle) = obstacle {
            self.end(call, &shown.case, Ending::Failed(obstacle));
        } else {
            if missed_an_answer {
                self.reconsider(&shown);
            }
            drop(shown);
            self.emit(Event::Waiting);
            let ending = call.sleep();
            let unanswered = self.state().take(|shown| Arc::ptr_eq(&shown.call, call));
            if let Some(shown) = unanswered {
                let hands_over = matches!(ending, Ending::TimedOut)
                    && call.is_hurried
                    && shown.case.agent_will_ask(&call.request);
                self.end(call, &shown.case, if hands_over { Ending::HandedOver } else { ending });
                self.emit(Event::Waiting);
            }
        }
        match call.ended.wait() {
            (ending, Closing::Done(outcome)) => (ending.clone(), outcome.clone()),
            (ending, Closing::Due(case)) => (ending.clone(), self.close(call, case, ending)),
        }
    }

    pub(super) fn show(
        &self,
        call: &Arc<WaitingCall>,
        SessionDecision { case, sources, .. }: SessionDecision,
    ) -> Arc<Shown> {
        let left = call.expires.saturating_duration_since(Instant::now());
        let expires_at = now_ms() + u64::try_from(left.as_millis()).unwrap_or_default();
        let mask = Redactor::of(self.paths(), &case.scene.project, &call.request);
        let id = self.state().next_id();
        let drafter = Drafter { home: self.paths().home(), mask: &mask };
        let prompt = Prompt {
            expires_at,
            ..drafter.draft(self.paths(), id, &call.request, &case, &sources, &call.consulted)
        };
        let basis = ApprovalBasis::new(&case.decision, &sources);
        let choices = mask.choices(&case.decision).cloned().collect();
        Arc::new(Shown { call: Arc::clone(call), prompt: Arc::new(prompt), case, basis, choices })
    }

    fn close(&self, call: &WaitingCall, case: &CheckedCall, ending: &Ending) -> Outcome {
        let (outcome, closed) = case.close(self.paths(), &call.request, ending.clone(), Keeping::Needless);
        if !call.is_trial {
            self.0.recorder.record(case.record(call.request.clone(), closed));
        }
        outcome
    }

    /// For whoever has taken `call` out of the queue. Its own thread tells the caller, who may stall.
    pub(super) fn end(&self, call: &WaitingCall, case: &Arc<CheckedCall>, ending: Ending) {
        let closing = if case.decision.stake.is_empty() || !ending.may_approve() {
            Closing::Done(self.close(call, case, &ending))
        } else {
            Closing::Due(Arc::clone(case))
        };
        let _ = call.ended.set((ending, closing));
        let _ = call.caller.shutdown(Shutdown::Read);
    }
}

pub(super) fn expiry(case: &CheckedCall) -> Instant {
    Instant::now() + Duration::from_secs(case.policy.settings().ask_timeout_seconds.into())
}
