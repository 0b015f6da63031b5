//! What a person is shown about a call that can be undone. No string in here holds a secret or a hidden character.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A call that changed or deleted files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct UndoCall {
    #[ts(type = "number")]
    pub id: u64,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub time: i64,
    /// The name of its project's folder.
    pub project: String,
    /// "2 deleted, 1 changed".
    pub files: String,
    /// How many of its files were passed over, and cannot be brought back.
    pub passed_over: usize,
    pub is_undone: bool,
    /// It is itself an undo.
    pub is_undo: bool,
}

/// What undoing a call would do, or has done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct UndoPlan {
    pub call: UndoCall,
    pub files: Vec<UndoFile>,
    /// The first of the files that the call made. Undo leaves them.
    pub made: Vec<String>,
    pub made_count: usize,
    /// What the person should know before they go ahead.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct UndoFile {
    /// From the project's folder.
    pub path: String,
    pub was_deleted: bool,
    pub state: UndoState,
    /// Why it is left as it is.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoState {
    /// It comes back, or has just come back.
    Restores,
    AlreadyBack,
    /// It comes back only if the person says so.
    ChangedLater,
    Stuck,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Undone {
    pub restored: usize,
    /// The files that are not back.
    pub left: Vec<UndoFile>,
    /// Undoing this takes the undo back. Absent if it replaced nothing.
    #[ts(type = "number | null")]
    pub id: Option<u64>,
}
