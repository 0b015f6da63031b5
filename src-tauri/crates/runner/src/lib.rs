//! Acts on an approval: runs the command, confines it, fetches the URL.

mod address;
mod background;
mod desktop;
mod error;
mod exits;
pub mod fetch;
mod keeper;
mod login;
mod mask;
mod os;
mod process;
mod program;
mod proxy;
mod quote;
mod sandbox;
pub mod self_test;
pub mod ticket;
mod tokens;
mod wire;

use std::path::PathBuf;

pub use background::{Background, background, stop_background};
pub use desktop::Desktop;
pub use error::Error;
pub use exits::{broker, go_out};
pub use keeper::keep;
pub use login::login_path;
pub use process::{Afterwards, Control, Ended, Job, Running, exit_like};
pub use program::{AgentShell, Program};
#[cfg(target_os = "linux")]
pub use sandbox::hold;
pub use sandbox::{SandboxDescription, SandboxGroup, describe};
use sayso_policy::Request;
use sayso_policy::permit::Permit;
pub use ticket::{Issuer, rewrite};

/// Puts a question of a confined command's to the gate, and gives its refusal.
pub type Ask = std::sync::Arc<dyn Fn(Request) -> Result<(), String> + Send + Sync>;

/// What the gate said about a command that it approved.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ApprovedCommand {
    /// The project's main folder, then its linked worktrees. Empty when there is no project.
    pub roots: Vec<PathBuf>,
    /// It runs in the sandbox, and may touch this.
    pub permit: Option<Box<Permit>>,
    pub has_env: bool,
}

fn sayso_program() -> std::io::Result<PathBuf> {
    sayso_wire::program_beside("sayso")
}
