//! pi. It has no command hooks, rules or prompt, so an extension of ours runs `sayso hook`.

mod hook;
mod places;
mod reply;

use std::path::{Path, PathBuf};

use crate::adapter::Adapter;
use crate::adapter::Declared;
use crate::hook::{Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::rules::matcher::Wild;
use crate::wiring::{Wiring, plugin};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Pi;

const EXTENSION: &str = "extensions/sayso.js";

impl Adapter for Pi {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("PI_CODING_AGENT_DIR").unwrap_or_else(|| machine.home().join(".pi/agent"))
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> ReplyFormat {
        reply::TO_EXTENSION
    }

    fn read(&self, _machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(payload)
    }

    fn rules(&self, _machine: &Machine, _project: Option<&Path>) -> OwnRules {
        OwnRules::default()
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        vec![(self.folder(machine).join(EXTENSION), plugin(include_str!("extension.js"), program, Agent::Pi))]
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let folders = [self.folder(machine)].into_iter().chain(project.map(|project| project.join(".pi")));
        let leaves_it_out = |entry: &str| {
            let pattern =
                entry.strip_prefix(['-', '!']).map(|pattern| Wild::stars(pattern.trim_start_matches("./")));
            let path = self.folder(machine).join(EXTENSION);
            let path = path.to_string_lossy();
            let names = ["sayso.js", EXTENSION, &path];
            pattern.is_some_and(|pattern| names.iter().any(|name| Wild::matches(&pattern, name)))
        };
        let check = |path: PathBuf| {
            let listed = config::setting(&path, "/extensions")?;
            let is_off = listed.as_array()?.iter().filter_map(|entry| entry.as_str()).any(leaves_it_out);
            is_off.then(|| Check::switched_off(&path, "extensions"))
        };
        folders.map(|folder| folder.join("settings.json")).filter_map(check).collect()
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "Started with --no-extensions, it runs calls without Sayso, and nothing else asks.",
            "What its other extensions do by themselves reaches no hook, and one that loads later can change a call.",
            "It has no tool that loads a skill, so a tool_policy binds it only when the prompt starts with /skill:name.",
        ]
    }
}
