//! Subcommands that ask the gate and then act.

mod caller;
mod exec;
mod fetch;
mod mcp;
mod run;
mod sandbox;
mod self_test;

pub use exec::helper;

use crate::CommandResult;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run a command in this folder, if your rules allow it or you approve it
    #[command(after_help = run::EXAMPLES)]
    Run(run::Args),
    /// Print a URL's content, if your rules allow it or you approve it
    #[command(after_help = fetch::EXAMPLES)]
    Fetch(fetch::Args),
    /// Give an MCP client shell, fetch and skill script tools that follow your rules
    #[command(after_help = mcp::EXAMPLES)]
    Mcp(mcp::Args),
    /// List or stop what sandboxed commands have left running in the background
    #[command(subcommand)]
    Sandbox(sandbox::Command),
    /// Check the sandbox, the keyring and the app on this machine, and print a report
    #[command(after_help = self_test::EXAMPLES)]
    SelfTest(self_test::Args),
    #[command(hide = true)]
    Exec(exec::Args),
}

impl Command {
    pub fn run(self) -> CommandResult {
        match self {
            Self::Run(args) => run::run(args),
            Self::Fetch(args) => fetch::run(args),
            Self::Mcp(args) => mcp::run(args),
            Self::Sandbox(command) => command.run(),
            Self::SelfTest(args) => self_test::run(args),
            Self::Exec(args) => exec::run(args),
        }
    }
}
