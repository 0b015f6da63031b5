//! The agents that Sayso knows, by name.

use std::sync::LazyLock;

use sayso_policy::UnknownKeyword;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
}

impl std::str::FromStr for Agent {
    type Err = UnknownKeyword;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        static IDS: LazyLock<[&str; Agent::ALL.len()]> = LazyLock::new(|| Agent::ALL.map(Agent::id));
        let found = Self::ALL.into_iter().find(|agent| agent.id().eq_ignore_ascii_case(word));
        found.ok_or_else(|| UnknownKeyword { found: word.to_owned(), choices: &*IDS })
    }
}
