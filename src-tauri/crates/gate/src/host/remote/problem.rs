//! Why a link is down, with the remedy.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::line::{GREETING, MAX_MESSAGE_MIB, SILENCE};
use super::received::line;
use crate::WireError;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// `ssh` often names the cause first, and then says what followed from it.
const SHOWN_LINES: usize = 5;

/// Its text holds no hidden character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LinkProblem {
    pub message: String,
    pub help: String,
}

#[derive(Debug)]
pub(super) enum Fault {
    CannotStart(String, std::io::Error),
    /// The command ended before Sayso spoke. These are the last lines that it printed, fit for a message.
    Ended(String),
    UnknownHostKey,
    ChangedHostKey,
    Login,
    NoSayso,
    NoInput,
    OtherVersion,
    Busy,
    Moved,
    NoGreeting,
    Silent,
    Cut,
    /// The machine sent what no Sayso would.
    Garbled(String),
    Failed(String),
}

impl From<WireError> for Fault {
    fn from(error: WireError) -> Self {
        match error {
            WireError::Silent => Self::Silent,
            WireError::Closed | WireError::OtherUser | WireError::OtherMachine => Self::Cut,
            WireError::OtherVersion => Self::Garbled("a line that is not Sayso's".to_owned()),
            WireError::TooLarge => {
                Self::Garbled(format!("a message over the limit of {MAX_MESSAGE_MIB} MiB"))
            }
            WireError::Garbled(problem) => Self::Garbled(problem),
            WireError::Io(error) => Self::Failed(error.to_string()),
        }
    }
}

impl Fault {
    /// For a command that ended before Sayso spoke. `ssh` has one status for all its faults, so its words must tell.
    pub(super) fn of_command(status: Option<i32>, printed: &str) -> Self {
        let says = |words: &str| printed.contains(words);
        if says("IDENTIFICATION HAS CHANGED") {
            Self::ChangedHostKey
        } else if says("Host key verification failed") {
            Self::UnknownHostKey
        } else if says("Permission denied (") || says("Too many authentication failures") {
            Self::Login
        } else if status == Some(127) || says("executable file not found") || says("sayso: Command not found")
        {
            Self::NoSayso
        } else if says("unrecognized subcommand") {
            Self::OtherVersion
        } else {
            let printed = sayso_policy::redact(printed);
            let lines = printed.lines().map(str::trim).filter(|text| !text.is_empty());
            let last = lines
                .rev()
                .take(SHOWN_LINES)
                .map(line)
                .reduce(|later, earlier| format!("{earlier} / {later}"));
            Self::Ended(last.unwrap_or_else(|| "the command ended, and printed nothing".to_owned()))
        }
    }

    /// `command` runs a program on the machine `name`.
    pub(super) fn explain(&self, name: &str, command: &str) -> LinkProblem {
        let try_it = format!("check that `{command} sayso --version` works without asking anything");
        let by_itself = || "Sayso links it again as soon as it can be reached".to_owned();
        let (message, help) = match self {
            Self::CannotStart(program, error) => (
                format!("cannot start `{}`: {}", line(program), error.kind()),
                "install it, or give its whole path".to_owned(),
            ),
            Self::Ended(printed) => (format!("cannot reach {name}: {printed}"), try_it),
            Self::UnknownHostKey => (
                format!("the host key of {name} is not known"),
                format!("run `{command}` once in a terminal, and check the key that it shows"),
            ),
            Self::ChangedHostKey => (
                format!("the host key of {name} has changed"),
                format!("run `{command}` in a terminal, and find out why before you trust the new key"),
            ),
            Self::Login => (
                format!("{name} wants a password, or a key that is not at hand"),
                "Sayso never types a password: install a key with `ssh-copy-id`, and unlock it with `ssh-add`. If the host takes no key, log in yourself with `ControlMaster`, `ControlPath` and `ControlPersist` set. Then add the machine again"
                    .to_owned(),
            ),
            Self::NoSayso => (
                format!("`sayso` is not installed on {name}, or is not on the PATH there"),
                format!(
                    "install Sayso {VERSION} there, in a folder such as `/usr/local/bin`: a shell that is not interactive \
                     may have a shorter PATH than yours. Then {try_it}"
                ),
            ),
            Self::NoInput => (
                format!("`{command}` passes no input on to {name}"),
                "give `docker exec`, `podman exec` or `kubectl exec` the option `-i`, and do not give `ssh` the option `-n`"
                    .to_owned(),
            ),
            Self::OtherVersion => (
                format!("{name} has a different version of Sayso"),
                format!("install the same version on both machines; this one has {VERSION}"),
            ),
            Self::Busy => (
                format!("Sayso is already running on {name}"),
                "quit the app or `sayso serve` there, or remove it from the other desktop that links it".to_owned(),
            ),
            Self::Moved => (format!("Sayso's folders on {name} have moved"), "Sayso links it again in a moment".to_owned()),
            Self::NoGreeting => (format!("{name} did not answer within {} seconds", GREETING.as_secs()), try_it),
            Self::Silent => (format!("{name} was silent for {} seconds", SILENCE.as_secs()), by_itself()),
            Self::Cut => (format!("the link to {name} was cut"), by_itself()),
            Self::Garbled(problem) => (
                format!("{name} sent what Sayso cannot read: {}", line(problem)),
                format!("check that it has Sayso {VERSION}, and that nothing else prints on its link"),
            ),
            Self::Failed(problem) => {
                (format!("the link to {name} failed: {}", line(problem)), "run `sayso doctor` there".to_owned())
            }
        };
        LinkProblem { message, help }
    }
}
