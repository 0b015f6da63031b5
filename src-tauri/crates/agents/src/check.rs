//! One line of what `sayso doctor` finds about an agent.

use std::path::Path;

use sayso_store::shown;
use serde::Serialize;
use ts_rs::TS;

use crate::{Agent, AgentError, Machine};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Check {
    pub ok: bool,
    pub text: String,
    pub fix: Option<String>,
}

impl Check {
    pub(crate) fn passed(text: String) -> Self {
        Self { ok: true, text, fix: None }
    }

    pub(crate) fn failed(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { ok: false, text: text.into(), fix: Some(fix.into()) }
    }

    pub(crate) fn switched_off(path: &Path, key: &str) -> Self {
        Self::failed(format!("`{key}` in {} switches the hook off.", shown(path)), "Remove that setting.")
    }

    /// For a variable that makes the agent start without its hooks.
    pub(crate) fn unless_unset(machine: &Machine, variable: &str, agent: Agent) -> Option<Self> {
        machine.variable(variable).filter(|value| value != "0" && value != "false")?;
        Some(Self::failed(
            format!("{variable} is set, so {} starts without Sayso.", agent.name()),
            "Unset it.",
        ))
    }

    /// For an agent that silently skips the file with the hook unless `text` is plain JSON.
    pub(crate) fn unless_plain_json(agent: Agent, path: &Path, text: &str) -> Option<Self> {
        let error =
            serde_json::from_str::<serde::de::IgnoredAny>(text).err().filter(|_| !text.trim().is_empty())?;
        let (name, path, line) = (agent.name(), shown(path), error.line());
        Some(Self::failed(
            format!("{name} ignores {path}, and the hook in it, because line {line} is not plain JSON."),
            "Remove the comment, trailing comma or byte order mark there.",
        ))
    }

    pub(crate) fn unreadable(error: &AgentError) -> Self {
        Self { ok: false, text: error.to_string(), fix: error.help().map(str::to_owned) }
    }
}
