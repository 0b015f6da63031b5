//! `sayso remote`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use sayso_gate::{FarAccount, LinkProblem, LinkState, RemoteStatus, Signal};
use sayso_store::{DesktopFile, Error, Paths, Remote, Remotes};

use crate::stored::output::{self, DIM};
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = "Examples:
  sayso remote add build                       runs `ssh build sayso …`
  sayso remote add web -- docker exec -i -u node web
  sayso remote list
  sayso remote remove build";

/// Longer than the gate gives a machine to answer.
const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(50);

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Link a machine that has the same version of `sayso`
    Add {
        /// A host that `ssh` knows. It names the machine in the popup
        name: String,
        /// What runs a program there, in place of `ssh NAME`
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Show each machine, and whether it is linked
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End a machine's link
    Remove { name: String },
    /// On a machine that was linked: drop the rules that its desktop left here
    Forget,
    /// The far end of a link, which the desktop starts
    #[command(hide = true)]
    Host,
}

impl Command {
    pub fn run(self) -> CommandResult {
        let paths = Paths::from_env()?;
        let said = match self {
            Self::Add { name, command } => add(&paths, &Remote { name, command })?,
            Self::List { json } => return list(&paths, json),
            Self::Remove { name } => remove(&paths, &name)?,
            Self::Forget => forget(&paths)?,
            Self::Host if io::stdin().is_terminal() => {
                return Err(Failure::new(
                    "`sayso remote host` is for a desktop to start, and needs no terminal",
                )
                .help("on the desktop, run `sayso remote add NAME`"));
            }
            Self::Host => return Ok(sayso_gate::host_for_desktop(paths).map(|()| ExitCode::SUCCESS)?),
        };
        writeln!(io::stdout(), "{said}")?;
        Ok(ExitCode::SUCCESS)
    }
}

fn add(paths: &Paths, remote: &Remote) -> Result<String, Failure> {
    Remotes::new(paths).add(remote.clone()).map_err(failure)?;
    let name = &remote.name;
    let down = |LinkProblem { message, help }| {
        Failure::new(format!("{name} is added, but not linked yet: {message}")).help(help)
    };
    if !sayso_gate::signal(paths, Signal::RemotesChanged)? {
        let account = sayso_gate::try_remote(paths, remote).map_err(down)?;
        let warning = warning(name, &account);
        return Ok(format!(
            "Added {name} as {account}. It is linked whenever the app or `sayso serve` runs.{warning}"
        ));
    }
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        match statuses(paths)?.into_iter().find(|status| status.name == *name) {
            Some(RemoteStatus { problem: Some(problem), .. }) => return Err(down(problem)),
            Some(RemoteStatus { account: Some(account), .. }) => return Ok(linked(name, &account)),
            Some(RemoteStatus { state: LinkState::Connecting, .. }) => std::thread::sleep(POLL),
            _ => break,
        }
    }
    Ok(format!("Added {name}. `sayso remote list` shows when it is linked."))
}

pub fn linked(name: &str, account: &FarAccount) -> String {
    format!("Linked {name} as {account}.{}", warning(name, account))
}

/// Lines to add to a message, or nothing.
fn warning(name: &str, account: &FarAccount) -> String {
    let lines = |LinkProblem { message, help }| format!("\nwarning: {message}\nhelp: {help}");
    account.warning(name).map(lines).unwrap_or_default()
}

fn remove(paths: &Paths, name: &str) -> Result<String, Failure> {
    let is_it_linked = |status: &RemoteStatus| status.name == name && status.state == LinkState::Linked;
    let was_linked = statuses(paths).is_ok_and(|all| all.iter().any(is_it_linked));
    Remotes::new(paths).remove(name).map_err(failure)?;
    sayso_gate::signal(paths, Signal::RemotesChanged)?;
    let left = " It was not linked, so it may still be held to the rules that it got. `sayso remote forget` on it drops them.";
    Ok(format!("Removed {name}.{}", if was_linked { "" } else { left }))
}

fn forget(paths: &Paths) -> Result<String, Failure> {
    let desktop = DesktopFile::new(paths);
    if desktop.is_linked() {
        return Err(
            Failure::new("a desktop has this machine linked").help("run `sayso remote remove NAME` there")
        );
    }
    desktop.forget().map_err(failure)?;
    Ok("Only this machine's own settings hold here.".to_owned())
}

fn list(paths: &Paths, json: bool) -> CommandResult {
    let (all, mut out) = (statuses(paths)?, output::stdout());
    if json {
        output::json(&all, &mut out)?;
    } else if all.is_empty() {
        output::note("No remotes. `sayso remote add NAME` links one.");
    } else {
        let width = all.iter().map(|status| status.name.len()).max().unwrap_or_default();
        for RemoteStatus { name, command, state, problem, account, warning } in &all {
            let account = account.as_ref().map(|account| format!("as {account}  ")).unwrap_or_default();
            writeln!(out, "{name:width$}  {:10}  {account}{DIM}{command}{DIM:#}", word(*state))?;
            if let Some(LinkProblem { message, help }) = problem.as_ref().or(warning.as_ref()) {
                writeln!(out, "  {message}\n  help: {help}")?;
            }
        }
        if all.iter().any(|status| status.state == LinkState::Idle) {
            writeln!(out, "Machines are linked while the app or `sayso serve` runs.")?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn statuses(paths: &Paths) -> Result<Vec<RemoteStatus>, Failure> {
    let linked = sayso_gate::running(paths)?.map(|running| running.remotes).unwrap_or_default();
    RemoteStatus::of_all(paths, &linked).map_err(failure)
}

pub fn word(state: LinkState) -> &'static str {
    match state {
        LinkState::Idle => "not linked",
        LinkState::Connecting => "connecting",
        LinkState::Linked => "linked",
        LinkState::Down => "down",
    }
}

fn failure(error: Error) -> Failure {
    error.help().into_iter().fold(Failure::new(error.to_string()), Failure::help)
}
