//! What crosses a link. Each is one line that starts with Sayso's version, as on the socket.

use std::path::PathBuf;

use sayso_policy::Choice;
use sayso_store::{Entry, Terms};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::FarAccount;
use super::undo::UndoErrand;
use crate::{Always, Answer, AnswerError, Approval, Prompt};

/// Of the entries in one message, and of the approvals.
pub(super) const MAX_ENTRIES: usize = 25;
pub(super) const MAX_APPROVALS: usize = 1000;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum ToFar {
    Beat,
    /// The reply to `Hello`.
    Start {
        terms: Box<Terms>,
        /// How far the machine has reported its activity.
        reported_until: Option<i64>,
    },
    Terms(Box<Terms>),
    Errand {
        number: u64,
        errand: Errand,
    },
    /// The person has removed the remote, so the desktop's rules no longer hold there.
    Release,
}

/// Each is replied to with `Done`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Errand {
    Answer { id: u32, answer: Answer },
    Stoppers { id: u32, always: Always },
    Preview { id: u32, always: Always },
    Revoke { id: u32 },
    Undo(UndoErrand),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum FromFar {
    Beat,
    Hello(FarAccount),
    /// In the place of `Hello`: its input had ended before it could read a line.
    NoInput,
    /// The account has got its first agent.
    AgentConnected,
    Ready,
    /// Another gate runs there.
    Busy,
    /// Its folders have moved, so it must be started again.
    Moved,
    Failed(String),
    Asks(Box<Asked>),
    Gone(u32),
    Approvals(Vec<Approval>),
    Activity {
        entries: Vec<Entry>,
        sent_at: i64,
        until: i64,
    },
    Done {
        number: u64,
        result: Result<Value, NotDone>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asked {
    pub prompt: Prompt,
    /// The desktop draws up the prompt's choices anew from these.
    pub choices: Vec<Choice>,
    /// The project's main folder.
    pub project: Option<PathBuf>,
    /// The two clocks may differ.
    pub left_ms: u64,
}

/// Why an errand was not done.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum NotDone {
    Gone,
    Changed,
    Pattern(String),
    Failed(String),
}

impl From<AnswerError> for NotDone {
    fn from(error: AnswerError) -> Self {
        match error {
            AnswerError::Gone => Self::Gone,
            AnswerError::Changed => Self::Changed,
            AnswerError::Pattern(_) => Self::Pattern(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<NotDone> for AnswerError {
    fn from(why: NotDone) -> Self {
        let line = |text: String| super::received::line(&text);
        match why {
            NotDone::Gone => Self::Gone,
            NotDone::Changed => Self::Changed,
            NotDone::Pattern(problem) => Self::FarPattern(line(problem)),
            NotDone::Failed(problem) => Self::Failed(line(problem)),
        }
    }
}
