//! Subcommands that explain a decision or host the gate.

use crate::Outcome;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Outcome {
        match self {}
    }
}
