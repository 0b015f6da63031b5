//! The prompts and the session approvals of linked machines, under ids that the desktop gives them.

use std::path::PathBuf;
use std::sync::Arc;

use sayso_agents::Agent;
use sayso_policy::Choice;

use super::message::{Asked, Errand, MAX_APPROVALS};
use super::received::{self, Received};
use super::session::Session;
use crate::host::grants::HOUR_MS;
use crate::host::question::MAX_WAITING;
use crate::{Answer, Approval, Event, Gate, Lasts, Prompt, WireError, now_ms};

/// Of all that one machine has waiting.
const MAX_WAITING_MIB: usize = 64;

#[derive(Default)]
pub(in crate::host) struct Far {
    /// The oldest first.
    prompts: Vec<Arc<FarPrompt>>,
    approvals: Vec<FarApproval>,
}

pub(in crate::host) struct FarPrompt {
    pub(super) session: Arc<Session>,
    pub(super) far_id: u32,
    pub(super) prompt: Arc<Prompt>,
    pub(super) choices: Vec<Choice>,
    pub(super) project: Option<PathBuf>,
    pub(super) agent: Option<Agent>,
    bytes: usize,
}

struct FarApproval {
    session: Arc<Session>,
    far_id: u32,
    listed: Approval,
}

impl Far {
    pub(in crate::host) fn prompts(&self) -> impl Iterator<Item = &Arc<Prompt>> {
        self.prompts.iter().map(|far| &far.prompt)
    }

    pub(in crate::host) fn approvals(&self) -> impl Iterator<Item = &Approval> {
        self.approvals.iter().map(|far| &far.listed)
    }

    /// If the link is cut before the machine hears of it, its approvals end with the link.
    pub(in crate::host) fn revoke(&mut self, wanted: impl Fn(&Approval) -> bool) {
        for far in self.approvals.extract_if(.., |far| wanted(&far.listed)) {
            far.session.send(Errand::Revoke { id: far.far_id });
        }
    }
}

impl Gate {
    pub(in crate::host) fn far_prompt(&self, id: u32) -> Option<Arc<FarPrompt>> {
        self.state().far.prompts.iter().find(|far| far.prompt.id == id).cloned()
    }

    pub(super) fn add_far_prompt(
        &self,
        session: &Arc<Session>,
        asked: Asked,
        bytes: usize,
    ) -> Result<(), WireError> {
        let longest_wait_ms = u64::from(self.settings().load().policy.settings().ask_timeout_seconds) * 1000;
        let (far_id, id) = (asked.prompt.id, self.state().next_id());
        let Received { prompt, choices, project, agent } =
            received::prompt(&session.machine, id, asked, longest_wait_ms)?;
        let mut state = self.state();
        let its_own = state.far.prompts.iter().filter(|far| Arc::ptr_eq(&far.session, session));
        if its_own.clone().any(|far| far.far_id == far_id) {
            return Err(WireError::Garbled("two requests with one id".to_owned()));
        }
        if its_own.clone().count() >= MAX_WAITING
            || its_own.map(|far| far.bytes).sum::<usize>() + bytes > MAX_WAITING_MIB << 20
        {
            let note =
                format!("Nobody saw it: {MAX_WAITING} calls or {MAX_WAITING_MIB} MiB may wait at once.");
            session.send(Errand::Answer { id: far_id, answer: Answer::Skip { note: Some(note) } });
            return Ok(());
        }
        let (session, prompt) = (Arc::clone(session), Arc::new(prompt));
        state.far.prompts.push(Arc::new(FarPrompt {
            session,
            far_id,
            prompt,
            choices,
            project,
            agent,
            bytes,
        }));
        drop(state);
        self.emit(Event::Waiting);
        Ok(())
    }

    pub(super) fn remove_far_prompt(&self, session: &Arc<Session>, far_id: u32) {
        self.remove_far_prompts(|far| Arc::ptr_eq(&far.session, session) && far.far_id == far_id);
    }

    fn remove_far_prompts(&self, wanted: impl Fn(&FarPrompt) -> bool) {
        let removed = self.state().far.prompts.extract_if(.., |far| wanted(far)).count();
        if removed > 0 {
            self.emit(Event::Waiting);
        }
    }

    pub(super) fn set_far_approvals(
        &self,
        session: &Arc<Session>,
        mut sent: Vec<Approval>,
    ) -> Result<(), WireError> {
        sent.truncate(MAX_APPROVALS);
        let sent: Vec<Approval> = received::as_text(sent)?;
        let mut state = self.state();
        let earlier: Vec<_> =
            state.far.approvals.extract_if(.., |far| Arc::ptr_eq(&far.session, session)).collect();
        for approval in sent {
            let far_id = approval.id;
            let known =
                earlier.iter().find(|far| far.far_id == far_id).map(|far| (far.listed.id, far.listed.time));
            let (id, time) = known.unwrap_or_else(|| (state.next_id(), now_ms()));
            // The two clocks may differ.
            let lasts = match approval.lasts {
                Lasts::Until { time: end } => {
                    Lasts::Until { time: time + end.saturating_sub(approval.time).min(HOUR_MS) }
                }
                Lasts::UntilQuit | Lasts::NextPrompt => approval.lasts,
            };
            let listed = Approval { id, time, lasts, machine: Some(session.machine.clone()), ..approval };
            state.far.approvals.push(FarApproval { session: Arc::clone(session), far_id, listed });
        }
        drop(state);
        self.emit(Event::Approvals);
        Ok(())
    }

    /// For when the link is cut.
    pub(super) fn forget_far(&self, session: &Arc<Session>) {
        self.remove_far_prompts(|far| Arc::ptr_eq(&far.session, session));
        let ended =
            self.state().far.approvals.extract_if(.., |far| Arc::ptr_eq(&far.session, session)).count();
        if ended > 0 {
            self.emit(Event::Approvals);
        }
    }
}
