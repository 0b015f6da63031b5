//! Subcommands that explain a decision or host the gate.

mod check;
mod serve;

pub(crate) use serve::screen::file as print_change;

use crate::Outcome;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Explain what would be decided, part by part, and run nothing
    #[command(after_help = check::EXAMPLES)]
    Check(check::Args),
    /// Host the gate in this terminal and ask here, as over SSH
    #[command(after_help = serve::EXAMPLES)]
    Serve,
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Check(args) => args.run(),
            Self::Serve => serve::run(),
        }
    }
}
