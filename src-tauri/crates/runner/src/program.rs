//! Starts exactly what was judged: nothing in the environment may give a line another meaning.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::fd::RawFd;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::quote::{join, quote};
use crate::wire::Variable;

/// macOS has bash 3.2 in `/bin`, so a newer one goes first there.
const SHELLS: &[&str] = if cfg!(target_os = "macos") {
    &["/opt/homebrew/bin/bash", "/usr/local/bin/bash", "/bin/bash"]
} else {
    &["/bin/bash", "/usr/bin/bash", "/run/current-system/sw/bin/bash"]
};

/// Each makes bash run other code first, or read a line differently.
const SHELL_SETTINGS: &[&str] =
    &["BASH_ENV", "BASHOPTS", "BASH_COMPAT", "SHELLOPTS", "CDPATH", "GLOBIGNORE", "POSIXLY_CORRECT", "PS4"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Program {
    /// A line for bash.
    Line(String),
    /// A program and its arguments, started with no shell.
    Words(Vec<String>),
}

impl Program {
    /// What the gate is asked about.
    #[must_use]
    pub fn line(&self) -> String {
        match self {
            Self::Line(line) => line.clone(),
            Self::Words(words) => join(words),
        }
    }

    /// The same line, which then writes its shell's folder to the descriptor `fd`.
    pub(crate) fn reporting_folder(&self, fd: RawFd) -> Self {
        let report = "set -- $?; set +eux; builtin pwd";
        let line = self.line();
        Self::Line(format!("eval -- {} {fd}>&-; {{ {report} >&{fd}; }} 2>/dev/null; exit $1", quote(&line)))
    }

    pub(crate) fn command(&self, env: &[Variable]) -> Command {
        let mut command = match self {
            Self::Line(line) => {
                let bash = SHELLS.iter().find(|path| Path::new(path).exists());
                let mut command = Command::new(bash.unwrap_or(&"bash"));
                command.args(["--norc", "--noprofile", "-c", "--", line, "bash"]);
                command
            }
            Self::Words(words) => {
                let mut command = Command::new(words.first().map_or("", String::as_str));
                command.args(words.iter().skip(1));
                command
            }
        };
        command.envs(env.iter().map(|variable| (&variable.name, &variable.value)));
        let names = std::env::vars_os().map(|(name, _)| name).chain(env.iter().map(|set| (&set.name).into()));
        for name in names.filter(|name| is_shell_setting(name)) {
            command.env_remove(name);
        }
        command
    }
}

fn is_shell_setting(name: &OsStr) -> bool {
    let is_function =
        [&b"BASH_FUNC_"[..], b"__BASH_FUNC"].iter().any(|start| name.as_encoded_bytes().starts_with(start));
    is_function || SHELL_SETTINGS.iter().any(|setting| name == *setting)
}

/// The program, whether it was found, and why it did not start.
pub(crate) fn failure(command: &Command, error: &io::Error) -> (String, bool, String) {
    let cause = match error.kind() {
        ErrorKind::ArgumentListTooLong => "the command is longer than the system allows".to_owned(),
        _ => error.to_string(),
    };
    (command.get_program().to_string_lossy().into_owned(), error.kind() != ErrorKind::NotFound, cause)
}
