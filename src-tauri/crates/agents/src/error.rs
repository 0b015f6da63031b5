//! Why an agent could not be connected, or its rules read.

use std::path::{Path, PathBuf};

use sayso_policy::visible;
use sayso_store::shown;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AgentError {
    #[error(transparent)]
    File(#[from] sayso_store::Error),
    #[error("{}: {}", shown(path), visible(problem))]
    Shape { path: PathBuf, problem: String },
    #[error("there is no file {}", shown(path))]
    Missing { path: PathBuf },
    #[error("the sayso command is not installed at {}", shown(path))]
    NoProgram { path: PathBuf },
    #[error("{} changed in the meantime", shown(path))]
    Changed { path: PathBuf },
}

impl AgentError {
    /// The remedy.
    #[must_use]
    pub fn help(&self) -> Option<&str> {
        match self {
            Self::File(error) => error.help(),
            Self::Shape { .. } => Some("correct it in an editor; Sayso has left the file as it is"),
            Self::Missing { .. } => None,
            Self::NoProgram { .. } => {
                Some("install sayso beside sayso-app, in a folder where both will stay")
            }
            Self::Changed { .. } => Some("try again"),
        }
    }

    pub(crate) fn shape(path: &Path, problem: impl Into<String>) -> Self {
        Self::Shape { path: path.to_owned(), problem: problem.into() }
    }
}
