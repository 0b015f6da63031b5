//! What an adapter says that connecting its agent must write. `connect` plans it and writes it.

pub(crate) mod hooks_file;
mod plugin;

use std::path::PathBuf;

pub(crate) use hooks_file::{
    ENDED_TIMEOUT_SECONDS, closed_command, command, ended_command, is_ours, program_in, standard_events,
};
pub(crate) use plugin::plugin;
use serde_json::Value;

/// The files that connect an agent. The first holds the hook.
pub(crate) type Wiring = Vec<(PathBuf, Content)>;

pub(crate) enum Content {
    /// One matcher group for each event, among the person's own hooks.
    Hooks(Vec<(&'static str, Value)>),
    /// Codex's approval of the hooks in the first file.
    CodexTrust,
    /// A file that is ours alone.
    Whole(String),
    /// The same, but there only while the agent's own prompt is removed.
    NoPrompt { text: String, warning: &'static str },
}
