//! Why a subcommand stopped, as the person is told it.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

pub type CommandResult = Result<ExitCode, Failure>;

#[derive(Debug)]
pub struct Failure {
    message: String,
    help: Option<String>,
    status: u8,
    /// The reader of the output has gone, as `head` does.
    is_unheard: bool,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, status: 1, is_unheard: false }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub fn status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    pub fn report(self) -> ExitCode {
        let help = self.help.map(|help| format!("help: {help}\n")).unwrap_or_default();
        // With stderr closed, the status is all that can be told.
        if !self.is_unheard {
            let _ = write!(std::io::stderr(), "sayso: {}\n{help}", self.message);
        }
        ExitCode::from(self.status)
    }
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let io = (&error as &dyn std::error::Error).downcast_ref::<std::io::Error>();
        let is_unheard = io.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe);
        Self { is_unheard, ..Self::new(error.to_string()) }
    }
}
