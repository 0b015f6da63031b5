//! The hidden `sayso exec`, which only Sayso itself calls: in a line that a hook has rewritten, and to
//! start its helper processes. The guards refuse it in an agent's own command.

use std::path::PathBuf;
use std::process::ExitCode;

use sayso_runner::{Program, exit_like, ticket};
use sayso_store::Paths;

use super::caller::failure;
use super::run::carry_out;
use crate::Outcome;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(required_unless_present_any = ["keep", "tidy"])]
    ticket: Option<String>,
    #[arg(last = true)]
    command: Option<String>,
    /// Print what the agent's shell must do after the ticket's command ended with this status
    #[arg(long, value_name = "STATUS")]
    after: Option<u8>,
    /// Be a command's keeper
    #[arg(long, exclusive = true)]
    keep: bool,
    /// Remove these placeholders at the end of standard input
    #[arg(long, exclusive = true, num_args = 1..)]
    tidy: Vec<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let Some(id) = args.ticket else {
        if args.keep {
            sayso_runner::keep()?
        } else {
            sayso_runner::tidy(&args.tidy)?
        }
        return Ok(ExitCode::SUCCESS);
    };
    let paths = Paths::from_env();
    if let Some(status) = args.after {
        println!("{}", ticket::epilogue(paths.ok().as_ref(), &id, status));
        return Ok(ExitCode::SUCCESS);
    }
    let (paths, command) = (paths?, args.command.unwrap_or_default());
    let (request, approval, desktop) =
        ticket::redeem(&paths, &id, &command, &std::env::current_dir()?).map_err(|error| failure(&error))?;
    let reports_folder = ticket::may_change_folder(&command);
    let ended =
        carry_out(&paths, request, Program::Line(command), &approval, &desktop.adopt(), reports_folder)?;
    if let Some(Err(error)) = ended.folder.map(|folder| ticket::note_folder(&paths, &id, &folder)) {
        eprintln!("sayso: the command's change of folder is lost: {error}");
    }
    Ok(exit_like(ended.status))
}
