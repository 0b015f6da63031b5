//! Runs an approved command, with the project's env vars and in the sandbox if the gate said so.

mod running;
mod signals;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

pub use running::{Control, Ended, Running};
use sayso_policy::Request;
use sayso_store::{EnvStore, Paths};
pub(crate) use signals::Forwarder;
pub use signals::exit_like;

use crate::tokens::Environment;
use crate::wire::Launch;
use crate::{AgentShell, ApprovedCommand, Ask, Error, Program, program};

pub struct Job<'a> {
    pub paths: &'a Paths,
    pub program: Program,
    /// The call that was approved. It has the folder to run in.
    pub request: &'a Request,
    pub approval: &'a ApprovedCommand,
    /// Variables in which the command differs from this process, apart from the project's.
    pub env: &'a [(String, String)],
    /// Fill in [`Ended::folder`].
    pub reports_folder: bool,
    /// The shell that an agent would have run the line in.
    pub shell: Option<AgentShell>,
    pub ask: Ask,
}

/// What the caller has left to do once the command has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Afterwards {
    Nothing,
    More,
}

impl Job<'_> {
    /// Runs it on this process's own streams and signals. With nothing to mask, confine or report,
    /// this process may become the command.
    pub fn run(self, afterwards: Afterwards) -> Result<Ended, Error> {
        let env = self.variables()?;
        let has_definitions = self.shell.as_ref().is_some_and(|shell| !shell.definitions.is_empty());
        if afterwards == Afterwards::Nothing
            && self.approval.permit.is_none()
            && !self.reports_folder
            && !has_definitions
            && !env.variables.iter().any(|variable| variable.secret)
            && env.tokens.is_empty()
        {
            return Err(program::become_it(self.program.command(&env.variables, self.shell.as_ref())));
        }
        // A confined command never gets the terminal: it could type into it.
        let shares_terminal = self.approval.permit.is_none() && std::fs::File::open("/dev/tty").is_ok();
        let group = shares_terminal.then(|| rustix::process::getpgrp().as_raw_pid());
        let (stdin, stdout, stderr) = (io::stdin(), io::stdout(), io::stderr());
        let mut forwarder = Forwarder::new(shares_terminal);
        let streams = [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()];
        let running = self.launch(env, streams, group, &mut || forwarder.catch())?;
        forwarder.pass_to(running.control());
        running.wait()
    }

    /// Starts it on the given input, output and error streams.
    pub fn start(self, streams: [BorrowedFd; 3]) -> Result<Running, Error> {
        let env = self.variables()?;
        self.launch(env, streams, None, &mut || Ok(()))
    }

    fn variables(&self) -> Result<Environment, Error> {
        let project = self.approval.roots.first().filter(|_| self.approval.has_env);
        let stored = project.map(|project| EnvStore::new(self.paths).values(project)).transpose()?;
        let permit = self.approval.permit.as_deref();
        Ok(Environment::new(self.env, stored.unwrap_or_default(), permit, self.request, &self.ask))
    }

    fn launch(
        self,
        Environment { variables: env, tokens, note }: Environment,
        streams: [BorrowedFd; 3],
        terminal_group: Option<i32>,
        spawned: &mut dyn FnMut() -> io::Result<()>,
    ) -> Result<Running, Error> {
        let Self { paths, program, request, approval, reports_folder, shell, ask, .. } = self;
        let ApprovedCommand { roots, mut permit, .. } = approval.clone();
        if let Some(permit) = &mut permit {
            crate::self_test::require_passed(paths)?;
            crate::sandbox::linked::open_dependencies(permit, request, paths.home(), &roots, &ask);
        }
        let launch = Launch {
            program,
            request: request.clone(),
            paths: paths.clone(),
            roots,
            permit,
            env,
            tokens,
            shell,
            reports_folder,
            terminal_group,
        };
        Running::start(&launch, streams, ask, spawned).map(|running| running.noting(note))
    }
}
