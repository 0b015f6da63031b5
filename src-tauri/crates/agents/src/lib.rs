//! Speaks the hook protocol of each coding agent, and connects it.
//!
//! There is one folder for each agent, with its payloads, replies, rules and places. None decides anything.
//!
//! Imports point one way. `connect`, `import`, `places` and `status` reach the agents' folders through `dispatch`.
//! Each folder fills in `adapter`, with the help of `wiring`, `hook` and `rules`, which import no agent's folder.

mod adapter;
mod agent;
mod check;
mod claude;
mod codex;
mod config;
mod connect;
mod copilot;
mod dispatch;
mod droid;
mod error;
mod gemini;
mod guests;
mod hook;
mod import;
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
mod wiring;

pub use agent::Agent;
pub use check::Check;
pub use connect::{ConfigAction, ConfigChange, ConnectionPlan, OwnPrompt, plan_connect, plan_disconnect};
pub use dispatch::read_event;
pub use error::AgentError;
pub use hook::{Call, Event, PATIENCE, Reply, Running, is_first_notice, note_running, take_running};
pub use import::{ImportPreview, ImportSource, preview_import};
pub use machine::Machine;
pub use places::{PlacesCache, agent_places, declared_places};
pub use rules::{Hindrance, Skipped};
pub use status::{AgentStatus, Health, OwnPromptStatus, any_connected, status};
pub use version::check_versions;
