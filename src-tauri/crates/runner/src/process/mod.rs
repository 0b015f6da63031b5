//! Runs an approved command, with the project's env vars and in the sandbox if the gate said so.

mod running;
mod signals;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;

pub use running::{Control, Ended, Running};
use sayso_store::{EnvStore, Paths};
pub use signals::exit_like;

use crate::sandbox::{Confinement, Surroundings};
use crate::wire::{Launch, Variable};
use crate::{Approval, AskHost, Error, Program, program};

pub struct Job<'a> {
    pub paths: &'a Paths,
    pub program: Program,
    pub cwd: &'a Path,
    pub approval: &'a Approval,
    /// Variables in which the command differs from this process, apart from the project's.
    pub env: &'a [(String, String)],
    /// Fill in [`Ended::folder`].
    pub reports_folder: bool,
    pub ask_host: AskHost,
}

impl Job<'_> {
    /// Runs it on this process's own streams and signals. With nothing to mask, confine or report,
    /// this process becomes the command.
    pub fn run(self) -> Result<Ended, Error> {
        let env = self.variables()?;
        if !self.approval.confined && !self.reports_folder && !env.iter().any(|variable| variable.secret) {
            let mut command = self.program.command(&env);
            let error = command.exec();
            let (program, found, cause) = program::failure(&command, &error);
            return Err(Error::Start { program, found, cause });
        }
        // A confined command never gets the terminal: it could type into it.
        let shares_terminal = !self.approval.confined && std::fs::File::open("/dev/tty").is_ok();
        let group = shares_terminal.then(|| rustix::process::getpgrp().as_raw_pid());
        let (stdin, stdout, stderr) = (io::stdin(), io::stdout(), io::stderr());
        let mut forwarder = signals::Forwarder::new(shares_terminal);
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

    fn variables(&self) -> Result<Vec<Variable>, Error> {
        let project = self.approval.roots.first().filter(|_| self.approval.has_env);
        let stored = project.map(|project| EnvStore::new(self.paths).values(project)).transpose()?;
        let own = self.env.iter().cloned().map(|(name, value)| Variable { name, value, secret: false });
        let stored = stored.into_iter().flatten().map(|variable| Variable {
            name: variable.name,
            value: variable.value.expose().to_owned(),
            secret: variable.secret,
        });
        Ok(own.chain(stored).collect())
    }

    fn launch(
        self,
        env: Vec<Variable>,
        streams: [BorrowedFd; 3],
        terminal_group: Option<i32>,
        spawned: &mut dyn FnMut() -> io::Result<()>,
    ) -> Result<Running, Error> {
        let Self { paths, program, cwd, approval, reports_folder, ask_host, .. } = self;
        let line = program.line();
        let mut launch =
            Launch { program, cwd: cwd.to_owned(), env, reports_folder, terminal_group, walls: None };
        let plan = || {
            let plan = || Confinement::new(&Surroundings::load(paths, &approval.roots, cwd)?, &line);
            approval.confined.then(plan).transpose()
        };
        Running::start(&mut launch, streams, &plan, ask_host, spawned)
    }
}
