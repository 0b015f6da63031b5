//! Subcommands that agents call, or that wire them up.

mod connect;
mod doctor;
mod hook;
mod import;
mod report;
mod status;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use hook::{hook, hook_ended};
use sayso_agents::{Agent, AgentError, Machine};
use sayso_gate::Project;
use sayso_store::{Paths, SettingsFile};

use crate::stored::output;
use crate::{CommandResult, Failure};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Send an agent's calls through Sayso
    #[command(after_help = connect::EXAMPLES)]
    Connect(connect::Connect),
    /// Undo `connect`
    #[command(after_help = "Examples:\n  sayso disconnect claude")]
    Disconnect(connect::Disconnect),
    /// Copy an agent's own rules into Sayso
    #[command(after_help = import::EXAMPLES)]
    Import(import::Import),
    /// Say what is running, connected, waiting and wrong
    #[command(after_help = status::EXAMPLES)]
    Status(status::Status),
    /// Check that each agent's calls reach Sayso
    #[command(after_help = doctor::EXAMPLES)]
    Doctor(doctor::Doctor),
    /// Judge the call on standard input, as an agent's hook; `connect` sets this up
    #[command(after_help = "Examples:\n  sayso hook claude < payload.json")]
    Hook {
        #[arg(value_parser = agent())]
        agent: Agent,
        /// Report that the call has ended, so that Undo knows which changes it made
        #[arg(long)]
        ended: bool,
    },
}

impl Command {
    pub fn run(self) -> CommandResult {
        let machine = || Ok::<_, Failure>(Machine::new(&Paths::from_env().map_err(failure)?));
        match self {
            Self::Connect(command) => command.run(&machine()?),
            Self::Disconnect(command) => command.run(&machine()?),
            Self::Import(command) => command.run(&machine()?),
            Self::Status(command) => command.run(&machine()?),
            Self::Doctor(command) => command.run(&machine()?),
            Self::Hook { ended: true, .. } => Ok(hook_ended()),
            Self::Hook { agent, .. } => Ok(hook(agent.id())),
        }
    }
}

fn agent() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.map(Agent::id)).try_map(|id| id.parse())
}

#[derive(Debug, clap::Args)]
struct Consent {
    /// Show what would change, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Do not ask first; it asks only in a terminal
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
}

impl Consent {
    /// Whether to make the changes that `out` has shown.
    fn given(&self, out: &mut impl Write) -> io::Result<bool> {
        out.flush()?;
        let mut given = !self.dry_run;
        if given && !self.yes && io::stdin().is_terminal() {
            write!(io::stderr(), "Go ahead? [Y/n] ")?;
            let mut answer = String::new();
            io::stdin().read_line(&mut answer)?;
            given = !answer.is_empty() && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes");
        }
        if !given {
            output::note("Nothing was changed.");
        }
        Ok(given)
    }
}

/// The project that holds the current folder, as the gate will see it.
fn project(paths: &Paths) -> Option<Project> {
    let policy = SettingsFile::new(paths).load().policy;
    Some(Project::find(paths, &policy.settings().projects, &here()?)).filter(|found| found.main().is_some())
}

fn here() -> Option<PathBuf> {
    std::env::current_dir().ok()
}

fn failure(error: impl Into<AgentError>) -> Failure {
    let error = error.into();
    let failure = Failure::new(error.to_string());
    match error.help() {
        Some(help) => failure.help(help),
        None => failure,
    }
}
