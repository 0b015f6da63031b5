//! The agents that Sayso knows, and what each one's module provides.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use sayso_policy::{ShellKeeps, UnknownKeyword};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::connect::Wiring;
use crate::hook::{Dialect, Fields, PATIENCE, Unreadable};
use crate::places::Declared;
use crate::rules::OwnRules;
use crate::{Check, Event, Machine, Reply, claude, codex, copilot, droid, gemini, kilo, opencode, pi, qwen};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Opencode,
    Pi,
    Qwen,
    Kilo,
    Droid,
}

impl Agent {
    pub const ALL: [Self; 9] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Copilot,
        Self::Opencode,
        Self::Pi,
        Self::Qwen,
        Self::Kilo,
        Self::Droid,
    ];

    /// Its name on the command line, ours and its own.
    #[must_use]
    pub const fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
            Self::Qwen => "qwen",
            Self::Kilo => "kilo",
            Self::Droid => "droid",
        }
    }

    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
            Self::Qwen => "Qwen Code",
            Self::Kilo => "Kilo",
            Self::Droid => "Droid",
        }
    }

    /// How long the hook waits for the gate, so that it answers before the agent gives up.
    #[must_use]
    pub fn patience(self) -> Duration {
        self.adapter().patience()
    }

    /// For a hook that failed before it knew what it was asked.
    #[must_use]
    pub fn refusal(self, message: &str) -> Reply {
        self.adapter().dialect().deny(message)
    }

    #[must_use]
    pub fn shell_keeps(self) -> ShellKeeps {
        self.adapter().shell_keeps()
    }

    /// How to add a message for the person to a reply, if the agent has a way apart from the model's notice.
    #[must_use]
    pub fn showing(self) -> Option<Showing> {
        self.adapter().showing()
    }

    pub(crate) fn adapter(self) -> &'static dyn Adapter {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::Copilot => &copilot::Copilot,
            Self::Opencode => &opencode::OPENCODE,
            Self::Pi => &pi::Pi,
            Self::Qwen => &qwen::Qwen,
            Self::Kilo => &kilo::KILO,
            Self::Droid => &droid::Droid,
        }
    }
}

impl std::str::FromStr for Agent {
    type Err = UnknownKeyword;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        static IDS: LazyLock<[&str; Agent::ALL.len()]> = LazyLock::new(|| Agent::ALL.map(Agent::id));
        let found = Self::ALL.into_iter().find(|agent| agent.id().eq_ignore_ascii_case(word));
        found.ok_or_else(|| UnknownKeyword { found: word.to_owned(), choices: &*IDS })
    }
}

pub(crate) type Showing = fn(Reply, message: &str) -> Reply;

pub(crate) trait Adapter {
    /// Where it keeps the person's settings.
    fn folder(&self, machine: &Machine) -> PathBuf;
    /// What it keeps where. The guards, the boundary and the sandbox know nothing else of its files.
    fn places(&self) -> &'static Declared;
    /// The words for its event before a tool runs.
    fn dialect(&self) -> Dialect;
    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable>;
    /// The rules in its files: the machine's, the person's and the project's.
    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules;
    /// What connects it to the `sayso` at `program`.
    fn wiring(&self, machine: &Machine, program: &str) -> Wiring;
    /// Whether this file of hooks has its events at the top, and not under `hooks`.
    fn holds_only_events(&self, _file: &Path) -> bool {
        false
    }
    /// How long the hook waits for the gate.
    fn patience(&self) -> Duration {
        PATIENCE
    }
    fn shell_keeps(&self) -> ShellKeeps {
        ShellKeeps::Nothing
    }
    fn showing(&self) -> Option<Showing> {
        None
    }
    /// Whatever in its own settings keeps an installed hook from running.
    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check>;
    /// The first version that is known to be safe with the hook, and what an earlier one does.
    fn oldest_version(&self) -> Option<(&'static str, &'static str)> {
        None
    }
    /// What Sayso cannot see or do there.
    fn limits(&self) -> &'static [&'static str];
}
