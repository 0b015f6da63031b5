//! Speaks the hook protocol of each coding agent, and connects it.
//!
//! There is one folder for each agent, with its payloads, replies, rules and places. None decides anything.

mod agent;
mod claude;
mod codex;
mod config;
mod connect;
mod copilot;
mod droid;
mod error;
mod gemini;
mod guests;
mod hook;
mod kilo;
mod launch;
mod machine;
mod opencode;
mod pi;
mod places;
mod qwen;
mod rules;
mod status;
mod version;

pub use agent::Agent;
pub use connect::{ConnectionPlan, FileAction, FileChange, OwnPrompt, plan_connect, plan_disconnect};
pub use error::AgentError;
pub use hook::{
    Call, Event, Hindrance, PATIENCE, Reply, is_first_notice, note_running, read_event, take_running,
};
pub use machine::Machine;
pub use places::{PlacesCache, agent_places, declared_places};
pub use rules::{ImportPreview, ImportSource, Skipped, preview_import};
pub use status::{AgentStatus, Check, Health, OwnPromptStatus, status};
pub use version::check_versions;
