//! The `sayso` command.

mod acting;
mod agents;
mod asking;
mod failure;
mod stored;

use std::process::ExitCode;

use clap::Parser;
pub use failure::{CommandResult, Failure};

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
    // The hook runs on every call of an agent's, and building clap's tables would double its time. The same
    // goes for the helpers of a confined command.
    let mut words = std::env::args_os().skip(1);
    let words: [_; 4] = std::array::from_fn(|_| words.next());
    match words.each_ref().map(|word| word.as_deref().map(|word| word.to_str().unwrap_or_default())) {
        [Some("hook"), Some(agent), None, _] if !agent.starts_with('-') => return agents::hook(agent),
        [Some("hook"), Some(_), Some("--ended"), None] => return agents::hook_ended(),
        [Some("exec"), Some(name), None, _] if let Some(ended) = acting::helper(name) => {
            return ended.unwrap_or_else(Failure::report);
        }
        _ => {}
    }
    let outcome = match Command::parse() {
        Command::Acting(command) => command.run(),
        Command::Asking(command) => command.run(),
        Command::Agents(command) => command.run(),
        Command::Stored(command) => command.run(),
    };
    outcome.unwrap_or_else(Failure::report)
}
