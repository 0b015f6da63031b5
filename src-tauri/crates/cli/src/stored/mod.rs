//! Subcommands for what Sayso keeps.

mod config;
mod env;
mod env_import;
mod input;
mod log;
mod manual;
pub(crate) mod output;
mod rules;
mod team;
mod undo;

use std::io::{self, Write};
use std::process::ExitCode;

use sayso_store::{Error, Paths};

use crate::{CommandResult, Failure};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List and change the rules
    #[command(after_help = rules::EXAMPLES)]
    Rules(rules::Args),
    /// List and change the settings
    #[command(after_help = config::EXAMPLES)]
    Config(config::Args),
    /// List and change a project's env vars, which are kept in the keyring
    #[command(after_help = env::EXAMPLES)]
    Env(env::Args),
    /// Show what was decided, newest first
    #[command(after_help = log::EXAMPLES)]
    Log(log::Args),
    /// Bring back what a call changed or deleted
    #[command(after_help = undo::EXAMPLES)]
    Undo(undo::Args),
    /// Print the completion script for a shell
    #[command(after_help = manual::COMPLETIONS_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = manual::MAN_EXAMPLES)]
    Man,
}

impl Command {
    pub fn run(self) -> CommandResult {
        let mut out = output::stdout();
        let done = self.print_to(&mut out);
        let flushed = out.flush().map_err(Stop::from);
        match done.and(flushed) {
            Ok(()) => Ok(ExitCode::SUCCESS),
            // The reader has had enough, as `head` does.
            Err(Stop::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ExitCode::SUCCESS),
            Err(Stop::Output(error)) => Err(Failure::new(format!("cannot write the output: {error}"))),
            Err(Stop::Store(error)) => {
                let failure = Failure::new(error.to_string());
                Err(match error.help() {
                    Some(help) => failure.help(help),
                    None => failure,
                })
            }
        }
    }

    fn print_to(self, out: &mut impl Write) -> Done {
        match self {
            Self::Rules(args) => args.run(&Paths::from_env()?, out),
            Self::Config(args) => args.run(&Paths::from_env()?, out),
            Self::Env(args) => args.run(&Paths::from_env()?, out),
            Self::Log(args) => args.run(&Paths::from_env()?, out),
            Self::Undo(args) => args.run(&Paths::from_env()?, out),
            Self::Completions { shell } => Ok(manual::completions(shell, out)?),
            Self::Man => Ok(manual::man_page(out)?),
        }
    }
}

type Done = Result<(), Stop>;

#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Store(#[from] Error),
    #[error(transparent)]
    Output(#[from] io::Error),
}
