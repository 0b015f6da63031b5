//! Qwen Code. It grew from Gemini CLI, and took Claude Code's hooks and permissions.

mod hook;
mod places;
mod reply;
mod rules;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::adapter::Declared;
use crate::hook::{AGENT_TIMEOUT_SECONDS, Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::hooks_file::{STATUS, WAITING};
use crate::wiring::{Content, ENDED_TIMEOUT_SECONDS, Wiring, closed_command, command, ended_command};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Qwen;

const HOOK_NAME: &str = "sayso";
/// It gives up on a hook after a minute, whatever the hook's own timeout.
const PATIENCE: Duration = Duration::from_secs(55);

impl Qwen {
    /// From the weakest to the strongest, each with its project.
    fn settings<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<(PathBuf, Option<&'a Path>)> {
        let usual = || {
            machine
                .system_folder("etc/qwen-code", "Library/Application Support/QwenCode")
                .join("settings.json")
        };
        let system = machine.path_in("QWEN_CODE_SYSTEM_SETTINGS_PATH").unwrap_or_else(usual);
        let defaults = machine.path_in("QWEN_CODE_SYSTEM_DEFAULTS_PATH");
        let defaults = defaults.unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        let mut files = vec![(defaults, None), (self.folder(machine).join("settings.json"), None)];
        let project = project.filter(|&project| project != machine.home());
        files.extend(project.map(|folder| (folder.join(".qwen/settings.json"), project)));
        files.push((system, None));
        files
    }
}

impl Adapter for Qwen {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("QWEN_HOME").unwrap_or_else(|| machine.home().join(".qwen"))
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
        rules::read(OwnRules::default(), machine, project, None).0
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        // It reads a timeout of 1000 or more as milliseconds, as its earlier versions read any.
        let handler = |command: String, seconds: u64| json!({ "name": HOOK_NAME, "type": "command", "command": command, "timeout": seconds * 1000 });
        let mut closed = handler(closed_command(program, Agent::Qwen), AGENT_TIMEOUT_SECONDS);
        if let Some(fields) = closed.as_object_mut() {
            fields.extend(
                [("onFailure", "block"), (STATUS, WAITING)]
                    .map(|(key, value)| (key.to_owned(), value.into())),
            );
        }
        let open = handler(command(program, Agent::Qwen), 10);
        let ended = handler(ended_command(program, Agent::Qwen), ENDED_TIMEOUT_SECONDS);
        let ended = json!({ "matcher": "run_shell_command|write_file|edit|mcp__.*", "hooks": [ended] });
        let events = vec![
            ("PreToolUse", json!({ "matcher": "*", "hooks": [closed] })),
            ("PermissionRequest", json!({ "matcher": "*", "hooks": [open] })),
            ("UserPromptSubmit", json!({ "hooks": [open] })),
            ("PostToolUse", ended.clone()),
            ("PostToolUseFailure", ended),
        ];
        vec![(self.folder(machine).join("settings.json"), Content::Hooks(events))]
    }

    fn patience(&self) -> Duration {
        PATIENCE
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let files: Vec<PathBuf> = self.settings(machine, project).into_iter().map(|(path, _)| path).collect();
        let off = config::strongest(&files, "/disableAllHooks").filter(|(_, value)| value == true);
        let mut checks: Vec<Check> =
            off.map(|(path, _)| Check::switched_off(&path, "disableAllHooks")).into_iter().collect();
        for path in &files {
            let disabled = config::setting(path, "/hooks/disabled").unwrap_or_default();
            if disabled.as_array().is_some_and(|names| names.contains(&Value::from(HOOK_NAME))) {
                checks.push(Check::switched_off(path, "hooks.disabled"));
            }
        }
        let variables = ["QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"];
        checks.extend(
            variables.iter().filter_map(|variable| Check::unless_unset(machine, variable, Agent::Qwen)),
        );
        checks
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "It waits only a minute for a hook, so a question that is not answered in 50 seconds moves to its own prompt.",
            "Started with --bare or --safe-mode, it runs no hooks. Sayso cannot tell if /hooks disable has turned its hook off.",
            "While its own sandbox is on, commands get neither env vars nor Sayso's sandbox.",
        ]
    }
}
