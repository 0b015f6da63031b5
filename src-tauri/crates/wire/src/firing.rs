//! One firing of an agent's hook, as `sayso-hook` hands it to the gate, and what comes back.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// An agent that cannot finish writing may take the hook for broken, so the rest is read and dropped.
pub const MAX_DROPPED_BYTES: u64 = 1 << 30;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Firing {
    pub agent: String,
    /// It is the event after a tool has run.
    pub ended: bool,
    pub payload: String,
    pub process: HookProcess,
}

/// All that `sayso hook` would learn from its own process.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookProcess {
    pub variables: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
    pub parent: u32,
    /// The `sayso` beside it.
    pub sayso: PathBuf,
    /// Its [`file_view`].
    pub view: Option<PathBuf>,
}

/// The variables hold the agent's API keys.
impl std::fmt::Debug for HookProcess {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("HookProcess").field("parent", &self.parent).finish_non_exhaustive()
    }
}

/// Equal in two processes only if a path means the same file to both. A container may share the socket, and
/// still have the agent's rules in an `/etc` of its own.
#[must_use]
pub fn file_view() -> Option<PathBuf> {
    std::fs::read_link("/proc/self/ns/mnt").ok()
}

/// What a hook prints, and how it exits. The default is no opinion.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookReply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl HookReply {
    /// The status that every agent, as `connect` sets it up, takes as a refusal whatever is on stdout.
    #[must_use]
    pub fn blocking(message: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{message}\n"), status: 2 }
    }

    /// For an agent that may not read a refusal on stdout, so that the status says it too.
    #[must_use]
    pub fn also_blocking(self, message: &str) -> Self {
        Self { stdout: self.stdout, ..Self::blocking(message) }
    }

    #[must_use]
    pub fn json(value: &serde_json::Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }

    /// Gives the exit status. A reply that cannot be written blocks.
    #[must_use]
    pub fn print(self) -> u8 {
        let mut out = io::stdout().lock();
        let written = out.write_all(self.stdout.as_bytes()).and_then(|()| out.flush());
        let reply = written.map_or_else(|error| Self::blocking(&cannot_judge(error)), |()| self);
        let _ = io::stderr().write_all(reply.stderr.as_bytes());
        reply.status
    }
}

/// What the agent is told when the hook itself fails.
#[must_use]
pub fn cannot_judge(problem: impl std::fmt::Display) -> String {
    format!("Sayso could not judge this call, so it did not run: {problem}. Tell the person.")
}
