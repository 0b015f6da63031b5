//! opencode 1 and 2. Neither has command hooks, so a plugin of ours runs `sayso hook`.

mod hook;
mod matcher;
mod places;
pub(crate) mod reply;
mod rules;

use std::path::{Path, PathBuf};

use crate::adapter::Adapter;
use crate::adapter::Declared;
use crate::hook::tools::{Requests, Tools};
use crate::hook::{Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::{Wiring, plugin};
use crate::{Agent, Check, Event, Machine};

/// opencode, or a fork of it.
pub(crate) struct Opencode {
    pub(crate) agent: Agent,
    pub(crate) places: &'static Declared,
    /// Its settings files in each folder, from the weakest to the strongest.
    pub(crate) files: &'static [&'static str],
    /// The tools that it has added. `None` for any other.
    pub(crate) more_tools: fn(&str, Tools) -> Option<Requests>,
    /// Its agents that refuse each command which they do not know for a read.
    pub(crate) reading_agents: &'static [&'static str],
    /// The setting that turns its own sandbox on, as a JSON pointer.
    pub(crate) sandbox: Option<&'static str>,
    pub(crate) limits: &'static [&'static str],
}

pub(crate) const OPENCODE: Opencode = Opencode {
    agent: Agent::Opencode,
    places: &places::PLACES,
    files: &["opencode.json", "opencode.jsonc"],
    more_tools: |_, _| None,
    reading_agents: &[],
    sandbox: None,
    limits: &[
        "Started with --pure, or if the plugin does not load, it runs calls without Sayso.",
        "`opencode run` in version 1 refuses what its own rules would ask about, even after Sayso has approved.",
        "A subagent has a session of its own, so the active skill's tool_policy does not bind it.",
        "A Code Mode script in version 2 can fetch with no hook, so any but a single tool call asks as the tool `execute`.",
    ],
};

impl Opencode {
    /// `CONFIG` gives `OPENCODE_CONFIG`.
    fn variable(&self, name: &str) -> String {
        format!("{}_{name}", self.agent.id().to_uppercase())
    }
}

impl Adapter for Opencode {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine
            .path_in("XDG_CONFIG_HOME")
            .unwrap_or_else(|| machine.home().join(".config"))
            .join(self.agent.id())
    }

    fn places(&self) -> &'static Declared {
        self.places
    }

    fn dialect(&self) -> ReplyFormat {
        reply::TO_PLUGIN
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(self, machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        rules::read(self, machine, project)
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        vec![(
            self.folder(machine).join("plugins/sayso.js"),
            plugin(include_str!("plugin.js"), program, self.agent),
        )]
    }

    fn obstacles(&self, machine: &Machine, _project: Option<&Path>) -> Vec<Check> {
        Check::unless_unset(machine, &self.variable("PURE"), self.agent).into_iter().collect()
    }

    fn limits(&self) -> &'static [&'static str] {
        self.limits
    }
}
