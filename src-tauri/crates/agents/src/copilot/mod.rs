//! GitHub Copilot CLI.

mod hook;
mod matcher;
mod places;
mod reply;
mod rules;

use std::path::{Path, PathBuf};

pub(crate) use hook::{read_borrowed, sent};
use sayso_policy::ShellKeeps;
use serde_json::json;

use crate::adapter::Adapter;
use crate::adapter::Declared;
use crate::hook::{AGENT_TIMEOUT_SECONDS, Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::{Content, ENDED_TIMEOUT_SECONDS, Wiring, command, ended_command};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Copilot;

impl Copilot {
    fn hooks_file(&self, machine: &Machine) -> PathBuf {
        self.folder(machine).join("hooks/sayso.json")
    }

    /// From the weakest to the strongest, each with its project.
    fn settings<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<(PathBuf, Option<&'a Path>)> {
        let mut files =
            Vec::from(["config.json", "settings.json"].map(|name| (self.folder(machine).join(name), None)));
        for folder in project.map(config::down_to).unwrap_or_default() {
            let names = ["settings.json", "settings.local.json"];
            files.extend(names.map(|name| (folder.join(".github/copilot").join(name), project)));
        }
        files
    }
}

impl Adapter for Copilot {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("COPILOT_HOME").unwrap_or_else(|| machine.home().join(".copilot"))
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> ReplyFormat {
        reply::PRE_TOOL_USE
    }

    fn shell_keeps(&self) -> ShellKeeps {
        ShellKeeps::Folder
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        let mut own = OwnRules::default();
        rules::from_approvals(&mut own, machine);
        rules::from_settings(&mut own, machine, project);
        own.strictest_last();
        own
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        let handler = |seconds| json!([{ "type": "command", "bash": command(program, Agent::Copilot), "timeoutSec": seconds }]);
        let ended = ended_command(program, Agent::Copilot);
        let ended = json!([{ "type": "command", "bash": ended, "timeoutSec": ENDED_TIMEOUT_SECONDS }]);
        let hooks = json!({
            "preToolUse": handler(AGENT_TIMEOUT_SECONDS),
            "permissionRequest": handler(10),
            "userPromptSubmitted": handler(10),
            "postToolUse": ended,
            "postToolUseFailure": ended,
        });
        vec![(
            self.hooks_file(machine),
            Content::Whole(format!("{:#}\n", json!({ "version": 1, "hooks": hooks }))),
        )]
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let files: Vec<PathBuf> = self.settings(machine, project).into_iter().map(|(path, _)| path).collect();
        let off = config::strongest(&files, "/disableAllHooks").filter(|(_, value)| value == true);
        off.map(|(path, _)| Check::switched_off(&path, "disableAllHooks")).into_iter().collect()
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "To read a file outside the folders that it may use, it asks again after Sayso has approved.",
            "Its fetch tool has not been tested, and it may ask again about a URL.",
            "While its own sandbox is on, commands get neither env vars nor Sayso's sandbox.",
            "It does not tell a hook the folder of a shell that it uses again, so Sayso assumes the session's.",
        ]
    }
}
