//! Codex CLI.

mod hook;
mod matcher;
mod places;
mod reply;
mod rules;
mod starlark;
mod trust;
mod turn;

use std::path::{Path, PathBuf};

pub(crate) use trust::{HooksChange, retrust};

use crate::adapter::Declared;
use crate::adapter::{Adapter, Showing};
use crate::hook::{Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::{Content, Wiring, standard_events};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Codex;

fn system_folder(machine: &Machine) -> PathBuf {
    machine.system_folder("etc/codex", "etc/codex")
}

impl Codex {
    /// Its folders of settings, from the weakest to the strongest, each with its project.
    fn layers<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<(PathBuf, Option<&'a Path>)> {
        let mut layers = vec![(system_folder(machine), None), (self.folder(machine), None)];
        let folders = project.map(config::down_to).unwrap_or_default().into_iter();
        layers.extend(
            folders.filter(|&folder| folder != machine.home()).map(|folder| (folder.join(".codex"), project)),
        );
        layers
    }
}

impl Adapter for Codex {
    fn folder(&self, machine: &Machine) -> PathBuf {
        let moved = machine.path_in("CODEX_HOME").map(|folder| folder.canonicalize().unwrap_or(folder));
        moved.unwrap_or_else(|| machine.home().join(".codex"))
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> ReplyFormat {
        reply::PRE_TOOL_USE
    }

    fn showing(&self) -> Option<Showing> {
        Some(crate::hook::reply::with_system_message)
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        rules::read(OwnRules::default(), machine, project)
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        let folder = self.folder(machine);
        let hooks = Content::Hooks(standard_events(program, Agent::Codex));
        vec![(folder.join("hooks.json"), hooks), (folder.join("config.toml"), Content::CodexTrust)]
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let mut files: Vec<PathBuf> =
            self.layers(machine, project).into_iter().map(|(folder, _)| folder.join("config.toml")).collect();
        files.push(system_folder(machine).join("requirements.toml"));
        let obstacle = |keys: &[&str], bad: bool| {
            let (path, value) = files.iter().rev().find_map(|path| {
                let file = config::read_toml(path).ok()??;
                Some((path, keys.iter().try_fold(file.as_item(), |item, key| item.get(key))?.as_bool()?))
            })?;
            (value == bad).then(|| Check::switched_off(path, &keys.join(".")))
        };
        let switches = [
            obstacle(&["features", "hooks"], false),
            obstacle(&["features", "codex_hooks"], false),
            obstacle(&["allow_managed_hooks_only"], true),
        ];
        let path = self.folder(machine).join("hooks.json");
        let text = config::read_exactly(&path).ok().flatten().unwrap_or_default();
        let file = config::parse_json(&text, &path).unwrap_or_default();
        let mut keys = file.as_object().into_iter().flat_map(|file| file.keys());
        let unknown = keys.find(|key| !["hooks", "description"].contains(&key.as_str()));
        let ignored = [
            Check::unless_plain_json(Agent::Codex, &path, &text),
            unknown.map(|key| Check::switched_off(&path, &sayso_policy::visible(key))),
        ];
        switches.into_iter().chain(ignored).flatten().collect()
    }

    fn oldest_version(&self) -> Option<(&'static str, &'static str)> {
        Some(("0.154.0", "may name the wrong folder for a command"))
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "What it types into a running command (write_stdin) reaches no hook.",
            "With --ephemeral, or from a Code Mode script, Sayso cannot see which shell a command is for.",
            "Its web search runs at the provider and reaches no hook.",
            "Its own sandbox hides no file, so it counts in place of Sayso's only for reads and edits. Commands in it get no env vars.",
            "It has no tool that loads a skill, so a tool_policy binds it only when the prompt starts with $skill.",
        ]
    }
}
