//! opencode 1 and 2. Neither has command hooks, so a plugin of ours runs `sayso hook`.

mod hook;
mod matcher;
mod places;
pub(crate) mod reply;
mod rules;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::Adapter;
use crate::connect::{Content, Wiring};
use crate::hook::{Dialect, Fields, Unreadable};
use crate::places::Declared;
use crate::rules::OwnRules;
use crate::{Check, Event, Machine};

pub(crate) struct Opencode;

const PLUGIN: &str = include_str!("plugin.js");

impl Adapter for Opencode {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("XDG_CONFIG_HOME").unwrap_or_else(|| machine.home().join(".config")).join("opencode")
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> Dialect {
        reply::TO_PLUGIN
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        rules::read(machine, project)
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        let plugin = PLUGIN.replacen("SAYSO = \"sayso\"", &format!("SAYSO = {}", Value::from(program)), 1);
        vec![(self.folder(machine).join("plugins/sayso.js"), Content::Whole(plugin))]
    }

    fn obstacles(&self, machine: &Machine, _project: Option<&Path>) -> Vec<Check> {
        let pure = machine.variable("OPENCODE_PURE").filter(|value| value != "0" && value != "false");
        pure.map(|_| Check::failed("OPENCODE_PURE is set, so opencode loads no plugins.", "Unset it."))
            .into_iter()
            .collect()
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "Started with --pure, or if the plugin does not load, it runs calls without Sayso.",
            "`opencode run` in version 1 refuses what its own rules would ask about, even after Sayso has approved.",
            "A subagent has a session of its own, so the active skill's tool_policy does not bind it.",
            "A Code Mode script in version 2 can fetch with no hook, so any but a single tool call asks as the tool `execute`.",
        ]
    }
}
