//! Acts on an approval: runs the command, confines it, fetches the URL.

mod address;
mod desktop;
mod error;
pub mod fetch;
mod keeper;
mod login;
mod mask;
mod process;
mod program;
mod proxy;
mod quote;
mod sandbox;
pub mod ticket;
mod wire;

use std::path::PathBuf;

pub use desktop::Desktop;
pub use error::Error;
pub use keeper::keep;
pub use login::login_path;
pub use process::{Control, Ended, Job, Running, exit_like};
pub use program::Program;
pub use proxy::AskHost;
pub use sandbox::{SandboxDescription, SandboxGroup, SelfTest, describe, self_test, tidy};
pub use ticket::rewrite;

/// What the gate said about a command that it approved.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Approval {
    /// The project's main folder, then its linked worktrees. Empty when there is no project.
    pub roots: Vec<PathBuf>,
    pub confined: bool,
    pub has_env: bool,
}

/// The `sayso` binary. Going by its folder also finds it from the app, and after an upgrade.
fn sayso_program() -> std::io::Result<PathBuf> {
    Ok(sayso_store::resolve(&std::env::current_exe()?).with_file_name("sayso"))
}
