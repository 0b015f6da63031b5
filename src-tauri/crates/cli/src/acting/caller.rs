//! What the ways in have in common: the options that describe the caller, and the gate's answer.

use std::path::PathBuf;
use std::sync::Arc;

use sayso_gate::{Grant, Outcome};
use sayso_policy::Request;
use sayso_runner::{ApprovedCommand, Ask};
use sayso_store::Paths;

use crate::Failure;

/// As a shell gives for a command that it may not run.
pub const NOT_APPROVED: u8 = 126;

#[derive(Clone, Debug, clap::Args)]
pub struct Caller {
    /// Never ask: a call that needs approval is refused, or allowed if the `unattended` setting says so
    #[arg(long)]
    unattended: bool,
    /// Apply the tool policy of the skill in this folder
    #[arg(long, value_name = "DIR")]
    skill: Option<PathBuf>,
}

impl Caller {
    /// Sayso's folders, and what every request from this process starts from.
    pub fn context(self) -> Result<(Paths, Request), Failure> {
        let paths = Paths::from_env().map_err(|error| failure(&error.into()))?;
        let cwd = std::env::current_dir().map_err(|error| {
            Failure::new(format!("cannot find the current folder: {error}")).status(NOT_APPROVED)
        })?;
        let skill = self.skill.map(|folder| cwd.join(folder));
        Ok((paths, Request { skill, unattended: self.unattended, ..Request::new("bash", cwd) }))
    }
}

/// The grant, or what to tell the agent.
pub fn granted(outcome: Outcome) -> Result<Grant, String> {
    match outcome {
        Outcome::Approved(grant) => Ok(grant),
        Outcome::LeftToAgent { .. } => Err("Sayso left this call to an agent, and none is there.".to_owned()),
        Outcome::Refused(refusal) => Err(refusal.message),
    }
}

pub fn approval(grant: Grant) -> ApprovedCommand {
    ApprovedCommand { roots: grant.roots, permit: grant.permit, has_env: grant.has_env }
}

/// For the questions that a confined command raises as it runs.
pub fn asking(paths: &Paths) -> Ask {
    let paths = paths.clone();
    Arc::new(move |request| granted(sayso_gate::ask(&paths, &request, None)).map(drop))
}

pub fn fetching(context: &Request, url: impl Into<String>) -> Request {
    Request { tool: "fetch".into(), url: Some(url.into()), ..context.clone() }
}

pub fn refusal(message: String) -> Failure {
    Failure::new(message).status(NOT_APPROVED)
}

pub fn failure(error: &sayso_runner::Error) -> Failure {
    let failure = Failure::new(error.to_string()).status(error.status());
    match error.help() {
        Some(help) => failure.help(help),
        None => failure,
    }
}
