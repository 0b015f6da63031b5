//! What crosses the socket: one line from the caller, then lines from the host until it closes.
//!
//! A caller can ask, and nothing else: the agent runs as the same user, so no message answers a
//! prompt or changes a setting, and no reply holds a secret.

use std::borrow::Cow;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use sayso_policy::Request;
use sayso_wire::Firing;
pub use sayso_wire::WireError;
pub(crate) use sayso_wire::{Receiver, check_peer, decode, encode, send};
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Message<'a> {
    Ask {
        request: Box<Cow<'a, Request>>,
        /// How long the caller can wait.
        patience_ms: Option<u64>,
        /// The settings file that the caller would go by with no gate running.
        settings: Option<String>,
        /// The [`identity`] of the request's folder, as the caller sees it.
        folder: Option<(u64, u64)>,
    },
    /// From `sayso-hook`. The reply is what the hook prints, or `null` if `sayso hook` must take the call.
    Hook(Box<Firing>),
    Ping,
    Status,
    /// The person has written to the agent again. This can only take a grant away.
    NewPrompt {
        session: String,
    },
    /// Write out the activity that is still in memory.
    Flush,
    Signal(Signal),
    /// Try this folder and the keyring, for the self-test.
    Examine(std::path::PathBuf),
}

/// A folder's device and inode. A Mac has no containers that share the socket, and may hide folders from the app.
pub(crate) fn identity(folder: &Path) -> Option<(u64, u64)> {
    folder.metadata().ok().filter(|_| cfg!(target_os = "linux")).map(|found| (found.dev(), found.ino()))
}

/// What another of Sayso's processes tells the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    OpenSettings,
    FocusPopup,
    /// A call has ended, and had changed files.
    FilesChanged,
    /// The list of remotes is to be read again, and those that are down tried at once.
    RemotesChanged,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    /// A person is being asked. The outcome follows.
    Waiting,
    Outcome(Outcome),
    Heard,
    /// The request's folder is another one here, so the host cannot judge it.
    Elsewhere,
    Running(Running),
}

/// What `sayso status` is told by a running gate. It holds nothing of any call's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Running {
    /// The name of the program that hosts the gate.
    pub host: String,
    /// Who waits, the oldest first: "Claude Code in webshop".
    pub waiting: Vec<String>,
    pub approvals: usize,
    pub grants: usize,
    /// It asks on a desktop that has linked this machine.
    pub for_desktop: bool,
    /// The file that such a gate takes this machine's own settings from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub far_settings: Option<String>,
    pub remotes: Vec<crate::RemoteStatus>,
}
