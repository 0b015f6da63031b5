//! What can go wrong with stored things, in the person's terms.

use std::io;
use std::path::{Path, PathBuf};

use sayso_policy::{EditError, InputError, Platform, RememberError, visible};

/// No message holds a secret's value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot find the home folder")]
    NoHome,
    #[error("cannot read {}: {cause}", shown(path))]
    Read { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}", shown(path))]
    Write { path: PathBuf, cause: String },
    #[error("cannot write {}: the disk is full", shown(path))]
    DiskFull { path: PathBuf },
    #[error("cannot write {}: it is read-only", shown(path))]
    ReadOnly { path: PathBuf },
    #[error("{}, line {line}: {}", shown(path), visible(problem))]
    Broken { path: PathBuf, line: usize, problem: String },
    /// The settings file, which was there before.
    #[error("{} is missing", shown(path))]
    Missing { path: PathBuf },
    #[error("{} is from a newer Sayso: it has version {found}, and this one reads {known}", shown(path))]
    Newer { path: PathBuf, found: u64, known: u32 },
    #[error("{} is being changed by another program", shown(path))]
    Busy { path: PathBuf },
    /// The caller acted on something that is no longer as they saw it.
    #[error("{what} changed in the meantime")]
    Stale { what: &'static str },
    /// What the caller gave cannot be stored.
    #[error("{}", visible(problem))]
    Invalid { problem: String, help: String },
    #[error("the keyring is locked")]
    KeyringLocked,
    #[error("cannot use the keyring: it did not answer; it may be waiting to be unlocked")]
    KeyringSilent,
    #[error("cannot use the keyring: {cause}")]
    Keyring { cause: String },
    #[error("cannot use the activity database: {cause}")]
    Database { cause: String },
}

/// A path as a message shows it.
#[must_use]
pub fn shown(path: &Path) -> String {
    visible(&path.to_string_lossy()).into_owned()
}

impl Error {
    /// For a window to branch on.
    #[must_use]
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoHome => "no_home",
            Self::Read { .. } => "read",
            Self::Write { .. } => "write",
            Self::DiskFull { .. } => "disk_full",
            Self::ReadOnly { .. } => "read_only",
            Self::Broken { .. } => "broken",
            Self::Missing { .. } => "missing",
            Self::Newer { .. } => "newer",
            Self::Busy { .. } => "busy",
            Self::Stale { .. } => "stale",
            Self::Invalid { .. } => "invalid",
            Self::KeyringLocked => "keyring_locked",
            Self::Keyring { .. } | Self::KeyringSilent => "keyring",
            Self::Database { .. } => "database",
        }
    }

    /// The remedy.
    #[must_use]
    pub fn help(&self) -> Option<&str> {
        Some(match self {
            Self::NoHome => "set HOME",
            Self::DiskFull { .. } => "free some space and try again",
            Self::ReadOnly { .. } => "make it and its folder writable, or edit it where it is managed",
            Self::Broken { .. } => "correct that line in an editor; Sayso has left the file as it is",
            Self::Missing { .. } => {
                "`sayso config restore` brings the last good settings back, and with `--defaults` starts afresh"
            }
            Self::Newer { .. } => "upgrade Sayso; this one has left it as it is",
            Self::Busy { .. } => "try again in a moment",
            Self::Stale { .. } => "look at it again, then repeat the change",
            Self::Invalid { help, .. } => help,
            Self::KeyringLocked => "unlock it and try again",
            Self::Keyring { .. } | Self::KeyringSilent if Platform::HOST.is_mac() => {
                "let Sayso use the login keychain"
            }
            Self::Keyring { .. } | Self::KeyringSilent => {
                "start GNOME Keyring, KWallet or another Secret Service; Sayso never keeps values in plain text"
            }
            Self::Read { .. } | Self::Write { .. } | Self::Database { .. } => return None,
        })
    }

    pub fn invalid(problem: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Invalid { problem: problem.into(), help: help.into() }
    }

    pub(crate) fn broken(path: &Path, line: usize, problem: impl Into<String>) -> Self {
        Self::Broken { path: path.to_owned(), line, problem: problem.into() }
    }

    pub fn reading(path: &Path, error: &io::Error) -> Self {
        Self::Read { path: path.to_owned(), cause: cause(error) }
    }

    pub fn writing(path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let path = path.to_owned();
        match error.kind() {
            StorageFull | QuotaExceeded => Self::DiskFull { path },
            PermissionDenied | ReadOnlyFilesystem => Self::ReadOnly { path },
            _ => Self::Write { path, cause: cause(error) },
        }
    }
}

impl From<InputError> for Error {
    fn from(InputError { problem, help }: InputError) -> Self {
        Self::Invalid { problem, help }
    }
}

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Input(error) => error.into(),
            EditError::Stale => Self::Stale { what: "the rule list" },
            EditError::Remember(error) => {
                let help = match &error {
                    RememberError::Pattern(error) => error.help,
                    RememberError::DoesNotCover => "write a pattern that matches the call",
                    RememberError::Overrides { .. } => "write a narrower pattern",
                };
                Self::invalid(error.to_string(), help)
            }
        }
    }
}

fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(text.clone(), |(words, _)| words.to_lowercase())
}
