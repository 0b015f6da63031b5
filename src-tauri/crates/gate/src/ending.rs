//! The ways a call can end, and what its caller and the activity are told of each.

use std::path::Path;

use sayso_policy::{AgentAsks, AgentPrompt, Asking, Request, Verdict};
use sayso_store::{DecidedBy, Paths, Record};

use crate::checker::CheckedCall;
use crate::keeping::Keeping;
use crate::mask::Redactor;
use crate::{Always, Answer, Classification, Grant, Outcome, Scope, skills};

#[derive(Clone, Debug)]
pub(crate) enum Ending {
    /// The engine allowed or denied it.
    Decided,
    /// A session approval answered it.
    Remembered,
    /// A grant for a time answered it.
    Granted,
    /// The person follows the agent's mode.
    Followed,
    /// Sayso has no screen to ask on, or the agent waits for it no longer, and the agent will ask.
    HandedOver,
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

/// A call that has its outcome, and is not yet in the activity.
pub(crate) struct Closed {
    ending: Ending,
    verdict: Verdict,
    keeping: Keeping,
}

const WHERE_TO_ASK: &str = "Sayso has no window here. The person can answer such calls by running `sayso serve` in \
    another terminal";

impl CheckedCall {
    /// The agent's own prompt, if the call is one that the agent could be left to decide.
    pub(crate) fn may_follow<'r>(&self, request: &'r Request) -> Option<&'r AgentPrompt> {
        request.agent_prompt.as_ref().filter(|_| self.decision.asking >= Asking::Risky)
    }

    pub(crate) fn follows(&self, request: &Request) -> bool {
        self.may_follow(request).is_some_and(|own| self.policy.settings().follows(&own.agent))
    }

    pub(crate) fn agent_will_ask(&self, request: &Request) -> bool {
        request.agent_prompt.as_ref().is_some_and(|own| match own.asks {
            AgentAsks::Surely => !request.tool.kind().is_from_inside(),
            AgentAsks::UnlessAllowed => self.decision.asking >= Asking::Opens,
            AgentAsks::ByItsMode => false,
        })
    }

    /// The end of a call that asks, where Sayso cannot show a question.
    pub(crate) fn with_no_screen(&self, request: &Request) -> Ending {
        let by_setting = || self.decision.clone().without_a_person(self.policy.settings().unattended).verdict;
        if self.agent_will_ask(request) && !request.unattended && by_setting() != Verdict::Allow {
            Ending::HandedOver
        } else {
            Ending::Unattended
        }
    }

    /// What the caller is told. An approved call's files are kept now, unless they already are.
    pub(crate) fn close(
        &self,
        paths: &Paths,
        request: &Request,
        ending: Ending,
        mut keeping: Keeping,
    ) -> (Outcome, Closed) {
        let mut outcome = self.outcome(paths, request, &ending);
        // A skill that the call loads is active from here on.
        if outcome.grant_mut().is_some()
            && let Err(error) = skills::activate(paths, request, &self.scene)
        {
            outcome = Outcome::failed(format!("the skill's tool policy cannot be put in force: {error}"));
        }
        let verdict = match outcome.grant_mut() {
            Some(grant) => {
                if matches!(keeping, Keeping::Needless) {
                    keeping = self.keep(paths);
                }
                // A call that lingers is never taken to have ended.
                grant.kept = keeping.id().filter(|_| !self.decision.stake.lingers);
                grant.lingering = keeping.id().filter(|_| self.decision.stake.lingers);
                Verdict::Allow
            }
            None => Verdict::Deny,
        };
        (outcome, Closed { ending, verdict, keeping })
    }

    fn outcome(&self, paths: &Paths, request: &Request, ending: &Ending) -> Outcome {
        let masked = |reasons: &[String]| {
            let mask = Redactor::for_decision(paths, &self.scene.project, request, &self.decision);
            reasons.iter().map(|reason| mask.sentence(reason)).collect::<Vec<_>>()
        };
        let approved = |by_person| Outcome::Approved(self.grant(by_person));
        let by_verdict = |verdict, reasons: &[String]| match verdict {
            Verdict::Allow => approved(false),
            Verdict::Ask | Verdict::Deny => Outcome::denied(&masked(reasons)),
        };
        match ending {
            Ending::Decided => by_verdict(self.decision.verdict, &self.decision.reasons),
            Ending::Unattended => {
                let mut decision = self.decision.clone().without_a_person(self.policy.settings().unattended);
                decision.reasons.extend((!request.unattended).then(|| WHERE_TO_ASK.to_owned()));
                let to_follow = self.may_follow(request).filter(|_| !request.unattended).map(|own| {
                    format!(
                        "With `sayso connect {} --follow-mode`, the agent's own mode would decide them",
                        own.agent
                    )
                });
                decision.reasons.extend(to_follow);
                by_verdict(decision.verdict, &decision.reasons)
            }
            Ending::Remembered | Ending::Granted => approved(true),
            Ending::Followed => Outcome::LeftToAgent { grant: self.grant(false), question: None },
            Ending::HandedOver => Outcome::LeftToAgent {
                grant: self.grant(true),
                question: Some(format!("Sayso asks. {}.", masked(&self.decision.reasons).join(". "))),
            },
            Ending::Classified(_) => approved(false),
            Ending::Answered(Answer::Skip { note }) => Outcome::skipped(note.as_deref()),
            Ending::Answered(
                Answer::Allow
                | Answer::AllowOnce
                | Answer::AllowEdits
                | Answer::AllowSession
                | Answer::Follow
                | Answer::Always(_),
            ) => approved(true),
            Ending::TimedOut => Outcome::timed_out(),
            Ending::Withdrawn => Outcome::failed("the request was withdrawn"),
            Ending::Failed(problem) => Outcome::failed(problem),
        }
    }

    fn grant(&self, by_person: bool) -> Grant {
        Grant {
            project: self.scene.project.main().map(Path::to_owned),
            roots: self.scene.project.roots().to_vec(),
            permit: self.decision.permit.clone().map(|permit| Box::new(permit.granted(by_person))),
            has_env: self.scene.has_env,
            by_person,
            kept: None,
            lingering: None,
        }
    }

    /// What the activity is told. This reads the disk, so the caller should have its answer first.
    pub(crate) fn record(&self, request: Request, Closed { ending, verdict, keeping }: Closed) -> Record {
        let (decided_by, note) = match &ending {
            Ending::Decided => (DecidedBy::of(&self.decision), None),
            Ending::Remembered => (DecidedBy::Session, None),
            Ending::Granted => (DecidedBy::Grant, None),
            Ending::Followed | Ending::HandedOver => (DecidedBy::Agent, None),
            Ending::Classified(label) => (DecidedBy::Classifier, Some(label.reason.clone())),
            Ending::Unattended => (DecidedBy::Unattended, None),
            Ending::Answered(
                Answer::Allow
                | Answer::AllowEdits
                | Answer::AllowSession
                | Answer::Follow
                | Answer::Always(Always { scope: Scope::Hour, .. }),
            ) => (DecidedBy::Allow, None),
            Ending::Answered(Answer::AllowOnce) => (DecidedBy::AllowOnce, None),
            Ending::Answered(Answer::Always(_)) => (DecidedBy::AlwaysAllow, None),
            Ending::Answered(Answer::Skip { note }) => (DecidedBy::Skip, note.clone()),
            Ending::TimedOut => (DecidedBy::TimedOut, None),
            Ending::Withdrawn => (DecidedBy::Withdrawn, None),
            Ending::Failed(problem) => (DecidedBy::Withdrawn, Some(problem.clone())),
        };
        let mut record = Record {
            request,
            project: self.scene.project.main().map(Path::to_owned),
            branch: self.scene.project.branch(),
            decision: self.decision.clone(),
            verdict,
            decided_by,
            note: note.filter(|note| !note.trim().is_empty()),
            kept: None,
        };
        if verdict == Verdict::Allow {
            keeping.note(&mut record);
        }
        record
    }
}
