//! Starts exactly what was judged: nothing in the environment may give a line another meaning.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::Pid;
use sayso_policy::Platform;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::quote::{join, quote};
use crate::wire::Variable;

/// macOS has bash 3.2 in `/bin`, so a newer one goes first there.
const SHELLS: [&str; 3] = Platform::HOST.pick(
    ["/bin/bash", "/usr/bin/bash", "/run/current-system/sw/bin/bash"],
    ["/opt/homebrew/bin/bash", "/usr/local/bin/bash", "/bin/bash"],
);

/// Each makes bash run other code first, or read a line differently.
const SHELL_SETTINGS: &[&str] =
    &["BASH_ENV", "BASHOPTS", "BASH_COMPAT", "SHELLOPTS", "CDPATH", "GLOBIGNORE", "POSIXLY_CORRECT", "PS4"];

/// What an agent's shell runs to tell its kind, and then its functions, aliases and options.
pub(crate) const DESCRIBE_SHELL: &str = r#"echo "$ZSH_VERSION"; typeset -f; alias -L || alias -p; shopt -p"#;

/// A command's input, output and errors.
pub(crate) type Streams = [OwnedFd; 3];

/// The shell that an agent would have run the line in. By default it is bash, with the functions that are exported.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AgentShell {
    is_zsh: bool,
    pub(crate) definitions: String,
}

impl AgentShell {
    pub(crate) fn described(text: &str) -> Self {
        let (version, definitions) = text.split_once('\n').unwrap_or_default();
        let is_zsh = !version.is_empty();
        // A function may have been read while `extglob` was on.
        let first = if is_zsh { "" } else { "shopt -s extglob\n" };
        Self { is_zsh, definitions: format!("{first}{definitions}") }
    }
}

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
        // zsh takes no descriptor above 9 in a redirect.
        let report = format!("set -- $?; set +eux; builtin pwd >/dev/fd/{fd}");
        Self::Line(format!("eval -- {}; {{ {report}; }} 2>/dev/null; exit $1", quote(&self.line())))
    }

    /// The same line, after the definitions that it reads from the descriptor `fd`.
    pub(crate) fn after_prelude(&self, fd: RawFd) -> Self {
        Self::Line(format!("eval \"$(</dev/fd/{fd})\" 2>/dev/null; eval -- {}", quote(&self.line())))
    }

    pub(crate) fn command(&self, env: &[Variable], shell: Option<&AgentShell>) -> Command {
        let mut command = match self {
            Self::Line(line) if shell.is_some_and(|shell| shell.is_zsh) => {
                let own = std::env::var_os("SHELL").filter(|own| Path::new(own).ends_with("zsh"));
                let mut command = Command::new(own.unwrap_or_else(|| "zsh".into()));
                command.args(["-f", "-c", "--", line, "zsh"]);
                command
            }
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
        for name in names.filter(|name| is_shell_setting(name) || (shell.is_none() && is_function(name))) {
            command.env_remove(name);
        }
        command
    }
}

fn is_function(name: &OsStr) -> bool {
    [&b"BASH_FUNC_"[..], b"__BASH_FUNC"].iter().any(|start| name.as_encoded_bytes().starts_with(start))
}

fn is_shell_setting(name: &OsStr) -> bool {
    SHELL_SETTINGS.iter().any(|setting| name == *setting)
}

/// Starts it in the process group `group`, or with 0 in one of its own.
pub(crate) fn spawn(
    mut command: Command,
    [stdin, stdout, stderr]: Streams,
    group: i32,
) -> Result<Pid, Error> {
    let child = command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(group).spawn();
    child.map(|child| Pid::from_child(&child)).map_err(|error| failure(&command, &error))
}

/// Returns only if this process could not become the command.
pub(crate) fn become_it(mut command: Command) -> Error {
    let error = command.exec();
    failure(&command, &error)
}

fn failure(command: &Command, error: &io::Error) -> Error {
    let cause = match error.kind() {
        ErrorKind::ArgumentListTooLong => "the command is longer than the system allows".to_owned(),
        _ => error.to_string(),
    };
    Error::Start {
        program: command.get_program().to_string_lossy().into_owned(),
        found: error.kind() != ErrorKind::NotFound,
        cause,
    }
}
