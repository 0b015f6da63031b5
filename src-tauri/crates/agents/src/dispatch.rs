//! Finds the adapter for an agent, and for a payload.

use std::time::Duration;

use sayso_policy::ShellKeeps;
use serde_json::Value;

use crate::adapter::{Adapter, Showing};
use crate::hook::{Fields, Unreadable, pass, seen};
use crate::{
    Agent, Event, Machine, Reply, claude, codex, copilot, droid, gemini, guests, kilo, opencode, pi, qwen,
};

impl Agent {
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

/// Whatever cannot be read comes out as the agent's own form of Deny.
#[must_use]
pub fn read_event(machine: &Machine, agent: Agent, payload: &str) -> Event {
    let read = || {
        if payload.trim().is_empty() {
            return Err(Unreadable("it is empty".to_owned()));
        }
        let payload: Value = serde_json::from_str(payload).map_err(|error| Unreadable(error.to_string()))?;
        let fields = Fields::of(&payload)?;
        seen::note_call(machine, agent);
        let mut event = read_payload(machine, agent, fields)?;
        if let Event::Call(call) = &mut event {
            call.note_origin(agent, fields);
        }
        Ok(event)
    };
    let event =
        read().unwrap_or_else(|unreadable| Event::Settled(unreadable.refusal(agent.adapter().dialect())));
    if matches!(event, Event::NewPrompt { .. }) {
        pass::sweep(machine);
    }
    event
}

/// Other programs run the hooks of Claude Code and Copilot, with payloads of their own.
fn read_payload(machine: &Machine, agent: Agent, payload: Fields) -> Result<Event, Unreadable> {
    if matches!(agent, Agent::Claude | Agent::Copilot)
        && let Some(event) = guests::read(machine, payload)
    {
        return Ok(event);
    }
    if agent == Agent::Claude && copilot::sent(payload) {
        return copilot::read_borrowed(machine, payload);
    }
    agent.adapter().read(machine, payload)
}
