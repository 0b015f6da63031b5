//! Says in plain words what the sandbox confines, from the lists that it is built from.

use std::path::{Path, PathBuf};

use sayso_policy::places::AgentPlaces;
use sayso_policy::{Disk, Network, RuleKind, Settings, Verdict};
use sayso_store::{Paths, RealDisk};
use serde::Serialize;
use ts_rs::TS;

use super::plan::{Folders, caches, zones};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct SandboxDescription {
    pub writable: Vec<SandboxGroup>,
    pub read_only: Vec<SandboxGroup>,
    pub hidden: Vec<SandboxGroup>,
    pub network: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct SandboxGroup {
    pub what: String,
    /// Empty where the words say it all.
    pub paths: Vec<String>,
}

#[must_use]
pub fn describe(
    paths: &Paths,
    settings: &Settings,
    agents: &AgentPlaces,
    project: Option<&Path>,
) -> SandboxDescription {
    let home = paths.home();
    let group = |what: &str, paths: Vec<String>| Some(SandboxGroup { what: what.to_owned(), paths });
    let if_any = |what: &str, paths: Vec<String>| if paths.is_empty() { None } else { group(what, paths) };
    let existing = |places: Vec<PathBuf>| -> Vec<String> {
        let short =
            |path: PathBuf| path.strip_prefix(home).map_or(path.clone(), |rest| Path::new("~").join(rest));
        places
            .into_iter()
            .filter(|path| path.exists())
            .map(|path| short(path).display().to_string())
            .collect()
    };
    let in_home =
        |names: &mut dyn Iterator<Item = &str>| existing(names.map(|name| home.join(name)).collect());
    let team = project.and_then(|project| RealDisk::default().team_rules(project)?.ok()).unwrap_or_default();
    let denied = |kind: RuleKind| {
        let applies = |only: &PathBuf| project.is_none_or(|project| project == only);
        let rules = settings
            .rules
            .iter()
            .chain(&team)
            .filter(|rule| rule.action == Verdict::Deny && rule.kind == kind);
        rules
            .filter(|rule| rule.project.as_ref().is_none_or(applies))
            .map(|rule| rule.pattern.clone())
            .collect()
    };
    let in_no_agent_folder = |name: &&str| {
        !agents.project_folders.iter().any(|folder| name != folder && Path::new(name).starts_with(folder))
    };
    let in_project = agents.project_protected().filter(in_no_agent_folder);
    let variables = std::env::vars_os().collect();
    let folders = Folders::new(paths, &variables);

    let writable = [
        group("The project", existing(project.into_iter().map(Path::to_owned).collect())),
        group("Temporary space", existing(zones::temporary(&folders))),
        if_any("Allowed paths outside the project", settings.allowed_outside_paths.clone()),
        group("Package caches", existing(caches::all(&folders).map(|(cache, _)| cache).collect())),
    ];
    let read_only = [
        group(
            "Git's hooks and settings, and the agents' configuration",
            in_project.map(str::to_owned).collect(),
        ),
        group("Files in your home folder that run later", in_home(&mut agents.home_runs_later())),
        if_any("Paths that your rules or team rules deny writing", denied(RuleKind::Write)),
        group("The system, your toolchains and your tools' settings, without their tokens", Vec::new()),
    ];
    let hidden = [
        group("Other projects, your own folders and other disks", Vec::new()),
        group("Your SSH keys, cloud logins and other credentials", in_home(&mut agents.home_credentials())),
        group(
            "The project's private keys, and its env files until you allow a build to read them",
            Vec::new(),
        ),
        if_any("Paths that your rules or team rules deny reading", denied(RuleKind::Read)),
        group(
            "Sayso's own settings, activity and socket",
            existing(paths.own().into_iter().filter(|own| own.is_dir()).collect()),
        ),
        group("The keyring, the display, and other programs' sockets, such as Docker's", Vec::new()),
    ];
    let network = match settings.sandbox.network {
        Network::Off => "Commands have no network. Their own test servers on localhost work.",
        Network::Ask => {
            "Commands reach the hosts that your domain rules allow. Any other host asks first, and so does each of your own servers on localhost."
        }
        Network::On => "Commands can reach any host. Domain rules apply only to hosts that a command names.",
    };
    SandboxDescription {
        writable: writable.into_iter().flatten().collect(),
        read_only: read_only.into_iter().flatten().collect(),
        hidden: hidden.into_iter().flatten().collect(),
        network: network.to_owned(),
    }
}
