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
    // The hook runs on every call of an agent's, and building clap's tables would double its time.
    let mut words = std::env::args_os().skip(1);
    if let (Some(command), Some(agent), None) = (words.next(), words.next(), words.next())
        && let Some(agent) = agent.to_str().filter(|agent| command == "hook" && !agent.starts_with('-'))
    {
        return agents::hook(agent);
    }
    let outcome = match Command::parse() {
        Command::Acting(command) => command.run(),
        Command::Asking(command) => command.run(),
        Command::Agents(command) => command.run(),
        Command::Stored(command) => command.run(),
    };
    outcome.unwrap_or_else(Failure::report)
}
