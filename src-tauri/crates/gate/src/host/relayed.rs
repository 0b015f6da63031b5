//! Does the work of `sayso hook` for a `sayso-hook`, as long as nobody has to be asked.
//!
//! The caller gains nothing by this that it could not get by running `sayso hook` itself. Its variables are dropped
//! with the reply.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;

use sayso_agents::{Machine, Reply};
use sayso_policy::Request;
use sayso_store::Paths;
use sayso_wire::Firing;

use super::{Event, Gate};
use crate::checker::CheckedCall;
use crate::ending::Closed;
use crate::hook::{self, Judge};
use crate::keeping::has_run_with;
use crate::{Outcome, wire};

struct AtOnce<'a> {
    gate: &'a Gate,
    /// Recorded only if the whole call is answered here, since `sayso hook` asks all of it again.
    closed: Vec<(Arc<CheckedCall>, Request, Closed)>,
}

/// The classifier or the person has a say.
struct MustWait;

impl Judge for AtOnce<'_> {
    type Declined = MustWait;

    fn ask(&mut self, request: &Request) -> Result<Outcome, MustWait> {
        let (judged, keeping) = self.gate.judge_and_keep(request);
        let ending = judged.ending.ok_or(MustWait)?;
        let (outcome, closed) =
            judged.case.close(self.gate.paths(), request, ending, keeping.unwrap_or_default());
        self.closed.push((judged.case, request.clone(), closed));
        Ok(outcome)
    }

    fn new_prompt(&self, session: &str) {
        self.gate.end_grants(|grant| grant.is_for_session(session));
    }
}

impl Gate {
    pub(super) fn take_firing(&self, caller: UnixStream, firing: Firing) {
        let mut judge = AtOnce { gate: self, closed: Vec::new() };
        let reply = self.reply_to(firing, &mut judge);
        let _ = wire::send(&caller, &reply);
        drop(caller);
        for (case, request, closed) in judge.closed.into_iter().filter(|_| reply.is_some()) {
            self.0.recorder.record(case.record(request, closed));
        }
    }

    fn reply_to(
        &self,
        Firing { agent, ended, payload, process }: Firing,
        judge: &mut AtOnce,
    ) -> Option<Reply> {
        let agent = agent.parse().ok().filter(|_| process.view == self.0.file_view)?;
        let payload = sayso_store::decode_text(payload.as_bytes(), Path::new("the payload")).ok()?;
        let machine = Machine::relayed(self.paths(), process);
        let theirs = || Paths::with_variables(self.paths().home(), |name| machine.variable(name)).settings();
        if self.other_settings(theirs).is_some() {
            return None;
        }
        if !ended {
            return hook::answer(&machine, agent, &payload, judge).ok();
        }
        if has_run_with(self.paths(), self.settings(), &sayso_agents::take_running(&machine, &payload)) {
            self.emit(Event::Activity);
        }
        Some(Reply::default())
    }
}
