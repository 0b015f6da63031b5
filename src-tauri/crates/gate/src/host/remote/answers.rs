//! Takes the person's answer to a linked machine. A rule is made and saved here, from what was shown here.

use std::ops::ControlFlow;
use std::time::Duration;

use sayso_policy::{Rule, remember_after};

use super::far::FarPrompt;
use super::message::Errand;
use crate::host::answering::rules_of;
use crate::{Always, Answer, AnswerError, Gate, Preview, Scope};

/// Longer than a silent link lasts.
const PATIENCE: Duration = Duration::from_secs(30);
/// `sayso serve` waits for a preview before it takes the answer.
const PREVIEW_PATIENCE: Duration = Duration::from_secs(5);

impl FarPrompt {
    /// The rules that `always` stands for, each with the Ask rule that the machine says it answers.
    fn rules(
        &self,
        always: &Always,
        patience: Duration,
    ) -> Result<(Vec<Rule>, Vec<Option<usize>>), AnswerError> {
        let rules = rules_of(&self.prompt, &self.choices, self.project.as_deref(), always)?;
        let errand = Errand::Stoppers { id: self.far_id, always: always.clone() };
        Ok((rules, self.session.send(errand).reply(patience)?))
    }
}

impl Gate {
    pub(in crate::host) fn answer_far(&self, far: &FarPrompt, answer: Answer) -> Result<(), AnswerError> {
        let answered = if matches!(answer, Answer::Skip { .. }) {
            // No machine can keep a prompt on the screen. If it never hears this, the cut refuses the call.
            far.session.send(Errand::Answer { id: far.far_id, answer });
            Ok(())
        } else {
            self.approve_far(far, answer)
        };
        if matches!(answered, Ok(()) | Err(AnswerError::Gone | AnswerError::Changed)) {
            self.remove_far_prompt(&far.session, far.far_id);
        }
        answered
    }

    fn approve_far(&self, far: &FarPrompt, answer: Answer) -> Result<(), AnswerError> {
        let session = &far.session;
        // A Deny that was saved a moment ago gets there before the answer.
        session.send_terms(self).map_err(|_| session.unreachable())?;
        let taught = match &answer {
            Answer::Always(always) if always.scope != Scope::Hour => Some(far.rules(always, PATIENCE)?),
            _ => None,
        };
        // The new rule must not get there first, and settle the call as if nobody had been asked.
        let turn = session.settled_terms(self).map_err(|_| session.unreachable())?;
        if let Some((rules, stoppers)) = taught {
            self.settings().update(|settings| {
                settings.rules = remember_after(&settings.rules, &rules, &stoppers)?;
                Ok::<_, AnswerError>(())
            })?;
        } else if answer == Answer::Follow {
            self.follow(far.agent.ok_or(AnswerError::NotOffered)?.id())?;
        }
        let sent = session.send(Errand::Answer { id: far.far_id, answer });
        drop(turn);
        sent.reply(PATIENCE)
    }

    /// The machine looks through its own past calls. A rule for all projects also bears on this one's.
    pub(in crate::host) fn preview_far(
        &self,
        far: &FarPrompt,
        always: &Always,
        progress: impl FnMut(&Preview) -> ControlFlow<()>,
    ) -> Result<Preview, AnswerError> {
        let errand = Errand::Preview { id: far.far_id, always: always.clone() };
        let there: Preview = far.session.send(errand).reply(PREVIEW_PATIENCE)?;
        if always.scope != Scope::Everywhere {
            return Ok(there);
        }
        let (rules, stoppers) = far.rules(always, PREVIEW_PATIENCE)?;
        let list = remember_after(&self.settings().load().policy.settings().rules, &rules, &stoppers)?;
        let here = self.preview(list, progress)?;
        Ok(Preview {
            checked: here.checked.saturating_add(there.checked),
            total: here.total.saturating_add(there.total),
            changed: here.changed.saturating_add(there.changed),
            skipped_now_allowed: here.skipped_now_allowed.saturating_add(there.skipped_now_allowed),
            calls: [here.calls, there.calls].concat(),
            done: here.done && there.done,
        })
    }
}
