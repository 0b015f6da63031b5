//! Gemini CLI.

mod hook;
mod matcher;
mod places;
mod reply;
mod rules;

use std::path::{Path, PathBuf};

use sayso_store::shown;
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::adapter::Declared;
use crate::hook::{AGENT_TIMEOUT_SECONDS, Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::{Content, ENDED_TIMEOUT_SECONDS, Wiring, closed_command, command, ended_command};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Gemini;

const HOOK_NAME: &str = "sayso";
const OPEN_POLICY_FILE: &str = "policies/sayso.toml";

// It names the tools, since `*` would also answer Gemini's questions, and the modes, to leave Plan.
const OPEN_POLICY: &str = r#"# Written by `sayso connect gemini --remove-own-prompt`, and removed by `sayso disconnect gemini`.
[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch", "activate_skill", "mcp_*"]
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
allowRedirection = true
allowCommandSubstitution = true
"#;

const WARNING: &str = "With its own prompt removed, Gemini CLI runs commands and edits unasked whenever the hook \
    does not run, as in a project that switches hooks off. Of its extensions' policies, only those that \
    Sayso can express still hold.";

fn system_folder(machine: &Machine) -> PathBuf {
    machine.system_folder("etc/gemini-cli", "Library/Application Support/GeminiCli")
}

impl Gemini {
    /// From the weakest to the strongest, each with its project.
    fn settings<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<(PathBuf, Option<&'a Path>)> {
        let system = machine.path_in("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
        let system = system.unwrap_or_else(|| system_folder(machine).join("settings.json"));
        let defaults = machine.path_in("GEMINI_CLI_SYSTEM_DEFAULTS_PATH");
        let defaults = defaults.unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        let mut files = vec![(defaults, None), (self.folder(machine).join("settings.json"), None)];
        let project = project.filter(|&project| project != machine.home());
        files.extend(project.map(|folder| (folder.join(".gemini/settings.json"), project)));
        files.push((system, None));
        files
    }

    /// The entry for the nearest folder decides.
    fn trusts(&self, machine: &Machine, project: &Path) -> bool {
        let listed =
            config::setting(&self.folder(machine).join("trustedFolders.json"), "").unwrap_or_default();
        let covering = listed.as_object().into_iter().flatten().filter(|&(folder, level)| {
            let folder = Path::new(folder);
            project.starts_with(if level == "TRUST_PARENT" {
                folder.parent().unwrap_or(folder)
            } else {
                folder
            })
        });
        covering.max_by_key(|(folder, _)| folder.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST")
    }
}

impl Adapter for Gemini {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("GEMINI_CLI_HOME").unwrap_or_else(|| machine.home().to_owned()).join(".gemini")
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> ReplyFormat {
        reply::BEFORE_TOOL
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        rules::read(machine, project)
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        let command = command(program, Agent::Gemini);
        let guarded = closed_command(program, Agent::Gemini);
        let handler = |command: &str, seconds: u64| json!({ "name": HOOK_NAME, "type": "command", "command": command, "timeout": seconds * 1000 });
        let ended = handler(&ended_command(program, Agent::Gemini), ENDED_TIMEOUT_SECONDS);
        let events = vec![
            ("BeforeTool", json!({ "matcher": ".*", "hooks": [handler(&guarded, AGENT_TIMEOUT_SECONDS)] })),
            ("BeforeAgent", json!({ "hooks": [handler(&format!("{command} || true"), 10)] })),
            (
                "AfterTool",
                json!({ "matcher": "run_shell_command|write_file|replace|mcp_.*", "hooks": [ended] }),
            ),
        ];
        let folder = self.folder(machine);
        let open = Content::NoPrompt { text: OPEN_POLICY.to_owned(), warning: WARNING };
        vec![(folder.join("settings.json"), Content::Hooks(events)), (folder.join(OPEN_POLICY_FILE), open)]
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let files: Vec<PathBuf> = self.settings(machine, project).into_iter().map(|(path, _)| path).collect();
        let off = |pointer| config::strongest(&files, pointer).filter(|(_, value)| value == false);
        let mut checks = Vec::new();
        checks.extend(
            off("/hooksConfig/enabled").map(|(path, _)| Check::switched_off(&path, "hooksConfig.enabled")),
        );
        for path in &files {
            let disabled = config::setting(path, "/hooksConfig/disabled").unwrap_or_default();
            if disabled.as_array().is_some_and(|names| names.contains(&Value::from(HOOK_NAME))) {
                checks.push(Check::switched_off(path, "hooksConfig.disabled"));
            }
        }
        let untrusted = |project: &&Path| {
            off("/security/folderTrust/enabled").is_none() && !self.trusts(machine, project)
        };
        checks.extend(project.filter(untrusted).map(|project| {
            let text = format!("Gemini CLI does not trust {}, so it runs no hook there.", shown(project));
            Check::failed(text, "Start Gemini CLI there and trust the folder.")
        }));
        checks
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "It asks again after Sayso has approved, unless you remove its own prompt.",
            "It runs no hooks in a folder that it does not trust.",
            "It does not tell a hook its mode. Its Plan mode holds, but only after Sayso has asked.",
            "While its own sandbox is on, commands get neither env vars nor Sayso's sandbox.",
        ]
    }
}
