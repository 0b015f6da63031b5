//! How a call ended, as its caller is told.

use std::path::PathBuf;

use sayso_policy::permit::Permit;
use serde::{Deserialize, Serialize};

#[must_use]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved(Grant),
    /// Only for a request with an `agent_prompt`. The grant holds if the agent then runs the call.
    LeftToAgent {
        grant: Grant,
        /// Why it asks, if the agent must be made to ask.
        question: Option<String>,
    },
    Refused(Refusal),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The project's main folder.
    pub project: Option<PathBuf>,
    /// The project's main folder, then its linked worktrees.
    pub roots: Vec<PathBuf>,
    /// The command must run in the sandbox, where it may touch this.
    pub permit: Option<Box<Permit>>,
    /// The project has env vars to give a command.
    pub has_env: bool,
    /// A person approved it, now or earlier in this session.
    pub by_person: bool,
    /// For [`crate::finish`], once the call has ended.
    pub kept: Option<u64>,
    /// In place of `kept`, for a call that may go on after its caller thinks that it has ended.
    #[serde(default)]
    pub lingering: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// For the agent: why, and what to do now.
    pub message: String,
    /// Nobody answered in time.
    pub timed_out: bool,
}

const ANOTHER_WAY: &str = "Do not repeat it or disguise it: try another way, or ask the person.";

impl Outcome {
    fn refused(message: String) -> Self {
        Self::Refused(Refusal { message, timed_out: false })
    }

    pub(crate) fn denied(reasons: &[String]) -> Self {
        let told: String = reasons.iter().flat_map(|reason| [reason.trim_end_matches('.'), ". "]).collect();
        Self::refused(format!("Sayso refused this call. {told}{ANOTHER_WAY}"))
    }

    pub(crate) fn grant_mut(&mut self) -> Option<&mut Grant> {
        match self {
            Self::Approved(grant) | Self::LeftToAgent { grant, .. } => Some(grant),
            Self::Refused(_) => None,
        }
    }

    pub(crate) fn skipped(note: Option<&str>) -> Self {
        let note = note.map(str::trim).filter(|note| !note.is_empty());
        let note = note.map(|note| format!(" Their note: {note}")).unwrap_or_default();
        Self::refused(format!(
            "The person skipped this call in Sayso, so it did not run. {ANOTHER_WAY}{note}"
        ))
    }

    pub(crate) fn timed_out() -> Self {
        let message = "The request for approval in Sayso timed out, so this call was skipped and did not run. \
            Try another way, or wait until the person is back.";
        Self::Refused(Refusal { message: message.to_owned(), timed_out: true })
    }

    /// Sayso itself could not settle the call.
    pub(crate) fn failed(problem: impl std::fmt::Display) -> Self {
        Self::refused(format!(
            "Sayso could not approve this call, so it did not run: {problem}. Tell the person."
        ))
    }
}
