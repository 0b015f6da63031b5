//! The hidden `sayso exec`, which only Sayso itself calls: in a line that a hook has rewritten, and to
//! start its helper processes. The guards refuse it in an agent's own command.

use std::process::ExitCode;
use std::sync::Arc;

use sayso_policy::Request;
use sayso_runner::ticket::{self, Redeemed};
use sayso_runner::{Afterwards, Job, Program, exit_like};
use sayso_store::Paths;

use super::caller::{asking, failure, granted};
use super::run::carry_out;
use crate::CommandResult;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(required_unless_present = "out")]
    ticket: Option<String>,
    #[arg(last = true)]
    words: Vec<String>,
    /// Print what the agent's shell must do after the ticket's command ended with this status
    #[arg(long, value_name = "STATUS")]
    after: Option<u8>,
    /// Have the broker at this descriptor run the command that is at this place in the line
    #[arg(long, num_args = 2)]
    out: Vec<usize>,
}

/// Becomes a command's keeper, the holder of a project's namespaces, the broker of a line's exits, or the self-test's probe.
pub fn helper(name: &str) -> Option<CommandResult> {
    let ended = match name {
        "--keep" => sayso_runner::keep(Arc::new(ask_with_no_caller)),
        #[cfg(target_os = "linux")]
        "--room" => sayso_runner::hold(),
        "--broker" => sayso_runner::broker(),
        "--probe" => sayso_runner::self_test::probe(),
        _ => return None,
    };
    Some(ended.map(|()| ExitCode::SUCCESS).map_err(Into::into))
}

/// A keeper is in the sandbox's user namespace, so it must not be the one to start the app.
fn ask_with_no_caller(request: Request) -> Result<(), String> {
    let paths = Paths::from_env().map_err(|error| error.to_string())?;
    let unattended = request.unattended || !sayso_gate::is_running(&paths).unwrap_or(false);
    granted(sayso_gate::ask(&paths, &Request { unattended, ..request }, None)).map(drop)
}

pub fn run(args: Args) -> CommandResult {
    if let [door, at] = args.out[..] {
        let ended = sayso_runner::go_out(i32::try_from(door).unwrap_or(i32::MAX), at, args.words);
        return Ok(exit_like(ended.map_err(|error| failure(&error))?));
    }
    let (id, paths) = (args.ticket.unwrap_or_default(), Paths::from_env());
    if let Some(status) = args.after {
        println!("{}", ticket::epilogue(paths.ok().as_ref(), &id, status));
        return Ok(ExitCode::SUCCESS);
    }
    let (paths, command) = (paths?, args.words.join(" "));
    let Redeemed { request, approval, desktop, shell } =
        ticket::redeem(&paths, &id, &command, &std::env::current_dir()?).map_err(|error| failure(&error))?;
    let job = Job {
        paths: &paths,
        reports_folder: ticket::may_change_folder(&command),
        program: Program::Line(command),
        request: &request,
        approval: &approval,
        env: &desktop.adopt(),
        shell: Some(shell),
        ask: asking(&paths),
    };
    let ended = carry_out(job, Afterwards::Nothing)?;
    if let Some(Err(error)) = ended.folder.map(|folder| ticket::note_folder(&paths, &id, &folder)) {
        eprintln!("sayso: the command's change of folder is lost: {error}");
    }
    Ok(exit_like(ended.status))
}
