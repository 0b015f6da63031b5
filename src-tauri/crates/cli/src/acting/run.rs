//! `sayso run`.

use std::io::{IsTerminal, Write};

use sayso_policy::{Request, SandboxUse};
use sayso_runner::{Afterwards, Ended, Job, Program, exit_like};

use super::caller::{Caller, approval, asking, failure, granted, refusal};
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = "\
Examples:
  sayso run -c 'npm test 2>&1 | tail'
  sayso run -- cargo build --release
  sayso run --unattended -- make deploy

The exit status is the command's own, or 126 if it was not approved.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A line for bash
    #[arg(short = 'c', value_name = "LINE", allow_hyphen_values = true)]
    #[arg(conflicts_with = "words", required_unless_present = "words")]
    line: Option<String>,
    /// A program and its arguments, run with no shell
    #[arg(value_name = "PROGRAM", trailing_var_arg = true)]
    words: Vec<String>,
    /// Run it outside the sandbox. This always needs approval
    #[arg(long)]
    outside: bool,
    #[command(flatten)]
    caller: Caller,
}

pub fn run(args: Args) -> CommandResult {
    let (paths, context) = args.caller.context()?;
    let program = args.line.map_or(Program::Words(args.words), Program::Line);
    let sandbox = if args.outside { SandboxUse::Outside } else { SandboxUse::Inside };
    let request = Request { command: Some(program.line()), sandbox, ..context };
    let grant = granted(sayso_gate::ask_noting(&paths, &request, None, &note_waiting)).map_err(refusal)?;
    let kept = grant.kept;
    let job = Job {
        paths: &paths,
        program,
        request: &request,
        approval: &approval(grant),
        env: &[],
        reports_folder: false,
        shell: None,
        ask: asking(&paths),
    };
    let ended = carry_out(job, if kept.is_some() { Afterwards::More } else { Afterwards::Nothing });
    sayso_gate::finish(&paths, kept);
    Ok(exit_like(ended?.status))
}

pub fn note_waiting() {
    if std::io::stderr().is_terminal() {
        eprintln!("sayso: waiting for approval");
    }
}

/// Runs an approved request's command on this process's streams.
pub fn carry_out(job: Job, afterwards: Afterwards) -> Result<Ended, Failure> {
    let ended = job.run(afterwards).map_err(|error| failure(&error))?;
    if let Some(note) = &ended.note {
        let _ = writeln!(std::io::stderr(), "{note}");
    }
    Ok(ended)
}
