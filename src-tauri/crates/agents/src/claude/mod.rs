//! Claude Code.

mod hook;
mod matcher;
mod places;
pub(crate) mod reply;
mod rules;

use std::path::{Path, PathBuf};

pub(crate) use hook::requests;
use sayso_policy::ShellKeeps;

use crate::adapter::Declared;
use crate::adapter::{Adapter, Showing};
use crate::hook::{Fields, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::{Content, Wiring, standard_events};
use crate::{Agent, Check, Event, Machine, config};

pub(crate) struct Claude;

/// One settings file.
struct Layer<'a> {
    path: PathBuf,
    project: Option<&'a Path>,
}

impl Claude {
    /// From the weakest to the strongest.
    fn layers<'a>(&self, machine: &Machine, project: Option<&'a Path>) -> Vec<Layer<'a>> {
        let everywhere = |path| Layer { path, project: None };
        let mut layers = vec![everywhere(self.folder(machine).join("settings.json"))];
        for folder in project.map(config::down_to).unwrap_or_default() {
            let files =
                ["settings.json", "settings.local.json"].map(|name| folder.join(".claude").join(name));
            layers.extend(files.map(|path| Layer { path, project: Some(folder) }));
        }
        let shared = project.and_then(main_checkout).map(|main| main.join(".claude/settings.local.json"));
        layers.extend(shared.map(|path| Layer { path, project }));
        let managed = machine.system_folder("etc/claude-code", "Library/Application Support/ClaudeCode");
        layers.push(everywhere(managed.join("managed-settings.json")));
        layers.extend(
            config::files_in(&managed.join("managed-settings.d"), "json").into_iter().map(everywhere),
        );
        layers.push(everywhere(self.folder(machine).join("remote-settings.json")));
        layers
    }
}

/// For a linked worktree, which may share the local settings of the checkout that it came from.
fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let top = *config::down_to(folder).first()?;
    let own = sayso_store::git::folder(top)?;
    let records = own.parent().filter(|records| records.ends_with(".git/worktrees"))?;
    records.ancestors().nth(2).map(Path::to_owned)
}

impl Adapter for Claude {
    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.path_in("CLAUDE_CONFIG_DIR").unwrap_or_else(|| machine.home().join(".claude"))
    }

    fn places(&self) -> &'static Declared {
        &places::PLACES
    }

    fn dialect(&self) -> ReplyFormat {
        reply::PRE_TOOL_USE
    }

    fn shell_keeps(&self) -> ShellKeeps {
        ShellKeeps::FolderAndProfile
    }

    fn showing(&self) -> Option<Showing> {
        Some(crate::hook::reply::with_system_message)
    }

    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable> {
        hook::read(machine, payload)
    }

    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules {
        let mut own = OwnRules::default();
        rules::from_files(&mut own, machine, project);
        own.strictest_last();
        own
    }

    fn wiring(&self, machine: &Machine, program: &str) -> Wiring {
        vec![(
            self.folder(machine).join("settings.json"),
            Content::Hooks(standard_events(program, Agent::Claude)),
        )]
    }

    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check> {
        let files: Vec<PathBuf> = self.layers(machine, project).into_iter().map(|layer| layer.path).collect();
        let obstacle = |key: &str| {
            let (path, value) = config::strongest(&files, &format!("/{key}"))?;
            (value == true).then(|| Check::switched_off(&path, key))
        };
        let path = self.folder(machine).join("settings.json");
        let text = sayso_store::read_text(&path).ok().flatten().unwrap_or_default();
        let switches = ["disableAllHooks", "allowManagedHooksOnly"].into_iter().filter_map(obstacle);
        switches.chain(Check::unless_plain_json(Agent::Claude, &path, &text)).collect()
    }

    fn oldest_version(&self) -> Option<(&'static str, &'static str)> {
        Some(("2.1.295", "runs the call if the hook is missing or killed"))
    }

    fn limits(&self) -> &'static [&'static str] {
        &[
            "A skill's inline !`command` and a file mentioned with @ reach no hook.",
            "Started with --bare or --safe-mode, or with a value in settings.json that it rejects, it runs no hooks.",
            "While its own sandbox is on, commands get neither env vars nor Sayso's sandbox.",
            "Cursor and Devin run this hook too. That is untested, and there commands get neither env vars nor the sandbox.",
        ]
    }
}
