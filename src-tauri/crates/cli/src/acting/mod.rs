//! Subcommands that ask the gate and then act.

mod caller;
mod exec;
mod fetch;
mod mcp;
mod run;
mod sandbox;
mod self_test;

pub use exec::helper;

use crate::Outcome;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Ask the gate about a command, then run it in this folder
    #[command(after_help = run::EXAMPLES)]
    Run(run::Args),
    /// Ask the gate about a URL, then print what is there
    #[command(after_help = fetch::EXAMPLES)]
    Fetch(fetch::Args),
    /// Serve gated bash, fetch and run_skill_script tools to an MCP client, on standard input and output
    #[command(after_help = mcp::EXAMPLES)]
    Mcp(mcp::Args),
    /// List or stop what confined commands have left running in the background
    #[command(subcommand)]
    Sandbox(sandbox::Command),
    /// Check the sandbox, the keyring and the app on this machine, and print a report
    #[command(after_help = self_test::EXAMPLES)]
    SelfTest(self_test::Args),
    #[command(hide = true)]
    Exec(exec::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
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
