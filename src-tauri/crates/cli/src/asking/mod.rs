//! Subcommands that explain a decision or host the gate.

mod check;
pub(crate) mod remote;
mod serve;

pub(crate) use serve::screen::file as print_change;

use crate::CommandResult;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Explain what Sayso would decide about a command, without running it
    #[command(after_help = check::EXAMPLES)]
    Check(check::Args),
    /// Ask for approvals in this terminal instead of a popup, for example over SSH
    #[command(after_help = serve::EXAMPLES)]
    Serve,
    /// Link other machines, so that their agents ask here
    #[command(subcommand, after_help = remote::EXAMPLES)]
    Remote(remote::Command),
}

impl Command {
    pub fn run(self) -> CommandResult {
        match self {
            Self::Check(args) => args.run(),
            Self::Serve => serve::run(),
            Self::Remote(command) => command.run(),
        }
    }
}
