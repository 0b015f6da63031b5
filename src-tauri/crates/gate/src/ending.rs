//! The ways a call can end, and what its caller and the activity are told of each.

use std::path::Path;

use sayso_policy::{Request, Verdict};
use sayso_store::{DecidedBy, Paths, Record};

use crate::checker::Case;
use crate::keeping::Keeping;
use crate::mask::Mask;
use crate::{Answer, Classification, Grant, Outcome, skills};

#[derive(Clone, Debug)]
pub(crate) enum Ending {
    /// The engine allowed or denied it.
    Decided,
    /// A session approval answered it.
    Remembered,
    Classified(Classification),
    /// It asks, and nobody can be asked.
    Unattended,
    Answered(Answer),
    TimedOut,
    Withdrawn,
    /// It asks, and a fault kept it from the person.
    Failed(String),
}

impl Ending {
    pub(crate) fn may_approve(&self) -> bool {
        !matches!(
            self,
            Self::Answered(Answer::Skip { .. }) | Self::TimedOut | Self::Withdrawn | Self::Failed(_)
        )
    }
}

impl Case {
    /// What the caller and the activity are told. An approved call's files are kept now, unless they already are.
    pub(crate) fn close(
        &self,
        paths: &Paths,
        request: &Request,
        ending: &Ending,
        keeping: Keeping,
    ) -> (Outcome, Record) {
        let mut outcome = self.outcome(paths, request, ending);
        // A skill that the call loads is active from here on.
        if let Outcome::Approved(_) = outcome
            && let Err(error) = skills::activate(paths, request, &self.scene)
        {
            outcome = Outcome::failed(format!("the skill's tool policy cannot be put in force: {error}"));
        }
        let mut record = self.record(request, ending, &outcome);
        if let Outcome::Approved(_) = outcome {
            let keeping = if matches!(keeping, Keeping::Needless) { self.keep(paths) } else { keeping };
            keeping.note(self.decision.stake.lingers, &mut outcome, &mut record);
        }
        (outcome, record)
    }

    fn outcome(&self, paths: &Paths, request: &Request, ending: &Ending) -> Outcome {
        let by_verdict = |verdict, reasons: &[String]| match verdict {
            Verdict::Allow => self.approved(false),
            Verdict::Ask | Verdict::Deny => {
                let mask = Mask::for_decision(paths, &self.scene.project, request, &self.decision);
                Outcome::denied(&reasons.iter().map(|reason| mask.sentence(reason)).collect::<Vec<_>>())
            }
        };
        match ending {
            Ending::Decided => by_verdict(self.decision.verdict, &self.decision.reasons),
            Ending::Unattended => {
                let decision = self.decision.clone().without_a_person(self.policy.settings().unattended);
                by_verdict(decision.verdict, &decision.reasons)
            }
            Ending::Remembered => self.approved(true),
            Ending::Classified(_) => self.approved(false),
            Ending::Answered(Answer::Skip { note }) => Outcome::skipped(note.as_deref()),
            Ending::Answered(Answer::Allow | Answer::AllowOnce | Answer::AllowEdits | Answer::Always(_)) => {
                self.approved(true)
            }
            Ending::TimedOut => Outcome::timed_out(),
            Ending::Withdrawn => Outcome::failed("the request was withdrawn"),
            Ending::Failed(problem) => Outcome::failed(problem),
        }
    }

    fn approved(&self, by_person: bool) -> Outcome {
        Outcome::Approved(Grant {
            project: self.scene.project.main().map(Path::to_owned),
            roots: self.scene.project.roots().to_vec(),
            permit: self.decision.permit.clone().map(|permit| Box::new(permit.granted(by_person))),
            has_env: self.scene.has_env,
            by_person,
            kept: None,
        })
    }

    fn record(&self, request: &Request, ending: &Ending, outcome: &Outcome) -> Record {
        let (decided_by, note) = match ending {
            Ending::Decided => (DecidedBy::of(&self.decision), None),
            Ending::Remembered => (DecidedBy::Session, None),
            Ending::Classified(label) => (DecidedBy::Classifier, Some(label.reason.clone())),
            Ending::Unattended => (DecidedBy::Unattended, None),
            Ending::Answered(Answer::Allow | Answer::AllowEdits) => (DecidedBy::Allow, None),
            Ending::Answered(Answer::AllowOnce) => (DecidedBy::AllowOnce, None),
            Ending::Answered(Answer::Always(_)) => (DecidedBy::AlwaysAllow, None),
            Ending::Answered(Answer::Skip { note }) => (DecidedBy::Skip, note.clone()),
            Ending::TimedOut => (DecidedBy::TimedOut, None),
            Ending::Withdrawn => (DecidedBy::Withdrawn, None),
            Ending::Failed(problem) => (DecidedBy::Withdrawn, Some(problem.clone())),
        };
        Record {
            request: request.clone(),
            project: self.scene.project.main().map(Path::to_owned),
            decision: self.decision.clone(),
            verdict: if matches!(outcome, Outcome::Approved(_)) { Verdict::Allow } else { Verdict::Deny },
            decided_by,
            note: note.filter(|note| !note.trim().is_empty()),
            kept: None,
        }
    }
}
