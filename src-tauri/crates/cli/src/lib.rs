//! The `sayso` command.

mod acting;
mod agents;
mod asking;
mod failure;
mod stored;

use std::process::ExitCode;

use clap::Parser;
pub use failure::{Failure, Outcome};

/// Say what your coding agents may do.
#[derive(Debug, Parser)]
#[command(name = "sayso", version)]
enum Command {
    #[command(flatten)]
    Acting(acting::Command),
    #[command(flatten)]
    Asking(asking::Command),
    #[command(flatten)]
    Agents(agents::Command),
    #[command(flatten)]
    Stored(stored::Command),
}

#[must_use]
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Acting(command) => command.run(),
        Command::Asking(command) => command.run(),
        Command::Agents(command) => command.run(),
        Command::Stored(command) => command.run(),
    };
    outcome.unwrap_or_else(Failure::report)
}
