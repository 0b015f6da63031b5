//! Factory's Droid.

mod hook;
mod places;
mod reply;
mod rules;

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::adapter::Adapter;
use crate::adapter::Declared;
use crate::hook::{AGENT_TIMEOUT_SECONDS, Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::{Content, ENDED_TIMEOUT_SECONDS, Wiring, closed_command, command, ended_command};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Droid;

const HOOKS_FILE: &str = "hooks.json";

impl Droid {
    /// Its folders of settings, from the weakest to the strongest, each with its project.
    fn layers<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<(PathBuf, Option<&'a Path>)> {
        let mut layers = vec![(self.folder(machine), None)];
        let folders = project.map(config::down_to).unwrap_or_default().into_iter();
        layers.extend(
            folders
                .filter(|&folder| folder != machine.home())
                .map(|folder| (folder.join(".factory"), project)),
        );
        layers.push((machine.system_folder("etc/factory", "Library/Application Support/Factory"), None));
        layers
    }

    fn settings<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<(PathBuf, Option<&'a Path>)> {
        let files = |(folder, scope): (PathBuf, _)| {
            ["settings.json", "settings.local.json"].map(|name| (folder.join(name), scope))
        };
        self.layers(machine, project).into_iter().flat_map(files).collect()
    }
}

/// The folder's file of hooks, in its present place or its earlier one.
fn hooks_file(folder: &Path) -> Option<PathBuf> {
    [folder.join(HOOKS_FILE), folder.join("hooks").join(HOOKS_FILE)].into_iter().find(|path| path.exists())
}

impl Adapter for Droid {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("FACTORY_HOME_OVERRIDE").unwrap_or_else(|| machine.home().to_owned()).join(".factory")
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> ReplyFormat {
        reply::PRE_TOOL_USE
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        rules::read(OwnRules::default(), machine, project).0
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        let handler = |command: String, seconds: u64| json!({ "type": "command", "command": command, "timeout": seconds });
        let closed = handler(closed_command(program, Agent::Droid), AGENT_TIMEOUT_SECONDS);
        let ended = handler(ended_command(program, Agent::Droid), ENDED_TIMEOUT_SECONDS);
        let events = [
            ("PreToolUse", json!({ "matcher": "*", "hooks": [closed] })),
            ("UserPromptSubmit", json!({ "hooks": [handler(command(program, Agent::Droid), 10)] })),
            (
                "PostToolUse",
                json!({ "matcher": "Execute|Create|Edit|MultiEdit|ApplyPatch|.*___.*", "hooks": [ended] }),
            ),
            // It has no event for a tool that has failed, so such a call ends with the turn at the latest.
            ("Stop", json!({ "hooks": [ended] })),
        ];
        // An event in the file of hooks replaces that event in the settings. So each of ours goes where the
        // person's own for that event count, and neither hides the other.
        let folder = self.folder(machine);
        let file = hooks_file(&folder);
        let listed = file.as_deref().and_then(|file| config::setting(file, "")).unwrap_or_default();
        let (apart, in_settings): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|(event, _)| listed.get(event).is_some());
        let settings =
            Some(folder.join("settings.json")).filter(|path| !in_settings.is_empty() || path.exists());
        let mut wiring: Wiring = [(settings, in_settings), (file, apart)]
            .into_iter()
            .filter_map(|(path, events)| Some((path?, Content::Hooks(events))))
            .collect();
        if listed.get("PreToolUse").is_some() {
            wiring.reverse();
        }
        wiring
    }

    fn holds_only_events(&self, file: &Path) -> bool {
        file.ends_with(HOOKS_FILE)
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let mut checks = Vec::new();
        for (folder, _) in self.layers(machine, project) {
            let settings = Some(folder.join("settings.json"));
            let switches = [
                (hooks_file(&folder), "hooksDisabled"),
                (settings.clone(), "hooks.hooksDisabled"),
                (settings, "allowManagedHooksOnly"),
            ];
            for (path, key) in switches {
                let is_on = |path: &PathBuf| {
                    config::setting(path, &format!("/{}", key.replace('.', "/"))).is_some_and(|on| on == true)
                };
                checks.extend(path.filter(is_on).map(|path| Check::switched_off(&path, key)));
            }
        }
        checks
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "It does not report the end of a call that fails, so for Undo that call lasts until the next one, or until the turn ends.",
            "Sayso does not read the rules that an organisation sets online. Their blocks hold, but an approval skips their questions.",
            "While its own sandbox is on, commands get neither env vars nor Sayso's sandbox.",
        ]
    }
}
