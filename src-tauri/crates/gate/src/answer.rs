//! What a person can say to a waiting call.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    /// Remembered until the gate stops, if the prompt is `cacheable`.
    Allow,
    AllowOnce,
    /// "Allow edits in this project until Sayso quits".
    AllowEdits,
    /// Also allows this session's unmatched calls in this project, until the person's next prompt.
    AllowSession,
    /// Also leaves to this agent, from now on, what no rule or guard covers.
    Follow,
    Always(Always),
    Skip {
        /// Told to the agent.
        #[serde(default)]
        #[ts(optional)]
        note: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Always {
    /// Its place among the prompt's `choices`.
    pub choice: usize,
    /// The choice's patterns as the person edited them, one for each of its rules.
    #[serde(default)]
    #[ts(optional)]
    pub patterns: Option<Vec<String>>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Project,
    Everywhere,
    /// No rule is saved: it is a grant in this project, for an hour.
    Hour,
}

/// The answer did nothing: no rule was saved, and no call was let through.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    #[error("this request is no longer waiting")]
    Gone,
    #[error("the request changed while it waited, so look at it again")]
    Changed,
    #[error("this request does not offer that answer")]
    NotOffered,
    #[error("this folder is in no project, so the rule can only be saved for all")]
    NoProject,
    #[error(transparent)]
    Pattern(#[from] sayso_policy::RememberError),
    #[error("the rule was not saved: {0}")]
    NotSaved(#[from] sayso_store::Error),
    /// A linked machine's words for [`Self::Pattern`].
    #[error("{0}")]
    FarPattern(String),
    #[error("{0}")]
    Failed(String),
}

impl AnswerError {
    /// What a window branches on.
    #[must_use]
    pub fn code(&self) -> &'static str {
        match self {
            Self::Gone => "gone",
            Self::Changed => "changed",
            Self::NotOffered => "not_offered",
            Self::NoProject => "no_project",
            Self::Pattern(_) | Self::FarPattern(_) => "pattern",
            Self::Failed(_) => "failed",
            Self::NotSaved(_) => "not_saved",
        }
    }
}
