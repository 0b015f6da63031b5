//! Why an approved call could not be carried out.

use std::io;

use sayso_policy::visible;

/// No message holds a secret's value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] sayso_store::Error),
    #[error("this command's ticket {0}")]
    Ticket(&'static str),
    #[error("{}: {}", visible(program), if *found { cause } else { "command not found" })]
    Start { program: String, found: bool, cause: String },
    #[error("the sandbox is on but does not work, so nothing was run: {cause}")]
    Sandbox { cause: String, fix: String },
    #[error("cannot run the command: {0}")]
    Os(#[from] io::Error),
}

impl From<rustix::io::Errno> for Error {
    fn from(errno: rustix::io::Errno) -> Self {
        Self::Os(errno.into())
    }
}

impl Error {
    /// The remedy.
    #[must_use]
    pub fn help(&self) -> Option<&str> {
        match self {
            Self::Store(error) => error.help(),
            Self::Ticket(_) => Some("send the original command again, without `sayso exec`"),
            Self::Sandbox { fix, .. } => Some(fix),
            Self::Start { .. } | Self::Os(_) => None,
        }
    }

    /// The exit status that a shell would give.
    #[must_use]
    pub fn status(&self) -> u8 {
        if matches!(self, Self::Start { found: false, .. }) { 127 } else { 126 }
    }
}
