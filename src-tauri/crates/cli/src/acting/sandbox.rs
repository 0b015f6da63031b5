//! `sayso sandbox`: what sandboxed commands have left running.

use std::io::Write;
use std::process::ExitCode;

use sayso_policy::visible;
use sayso_runner::{background, stop_background};
use sayso_store::Paths;

use crate::{CommandResult, Failure};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List what is running, each with its id
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Stop one, with all that it has started
    Stop {
        #[arg(required_unless_present = "all")]
        id: Option<i32>,
        /// Stop them all
        #[arg(long, conflicts_with = "id")]
        all: bool,
    },
}

impl Command {
    pub fn run(self) -> CommandResult {
        let (paths, mut out) = (Paths::from_env()?, std::io::stdout());
        let running = background(&paths);
        match self {
            Self::List { json: true } => {
                running.iter().try_for_each(|each| writeln!(out, "{}", serde_json::json!(each)))?
            }
            Self::List { .. } if running.is_empty() => {
                writeln!(out, "Nothing is running in the background.")?
            }
            Self::List { .. } => {
                for each in running {
                    let project =
                        each.project.as_deref().and_then(std::path::Path::file_name).unwrap_or_default();
                    writeln!(
                        out,
                        "{:>7}  {}  {}",
                        each.id,
                        visible(&project.to_string_lossy()),
                        each.command.replace('\n', " ")
                    )?;
                }
            }
            Self::Stop { id: Some(id), .. } if !stop_background(&paths, id)? => {
                return Err(Failure::new(format!("nothing with the id {id} is running"))
                    .help("`sayso sandbox list` gives the ids"));
            }
            Self::Stop { id: Some(_), .. } => writeln!(out, "Stopped.")?,
            Self::Stop { id: None, .. } => {
                running.iter().try_for_each(|each| stop_background(&paths, each.id).map(drop))?;
                writeln!(out, "Stopped {}.", running.len())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
