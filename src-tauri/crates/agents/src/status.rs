//! Whether an agent's calls really reach Sayso, as `sayso doctor` and the Agents page tell it.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use sayso_store::shown;
use serde::Serialize;
use ts_rs::TS;

use crate::hook::seen;
use crate::machine::is_executable;
use crate::wiring::{Content, program_in};
use crate::{Agent, Check, Machine, OwnPrompt, Skipped, config, connect, places};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct AgentStatus {
    pub agent: Agent,
    pub name: String,
    pub installed: bool,
    pub connected: bool,
    pub health: Health,
    /// When its hook last ran, in Unix seconds.
    #[ts(type = "number | null")]
    pub last_call: Option<u64>,
    pub checks: Vec<Check>,
    /// What Sayso cannot see or do there.
    pub limits: Vec<String>,
    /// Present if the agent asks again after Sayso, unless the person removes that.
    pub own_prompt: Option<OwnPromptStatus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Absent,
    Disconnected,
    /// Connected, but a check failed.
    Broken,
    Live,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct OwnPromptStatus {
    pub removed: bool,
    pub warning: String,
}

/// Whether some agent of this account has Sayso's hook. It checks no more than that, so it is quick.
#[must_use]
pub fn any_connected(machine: &Machine) -> bool {
    let has_hook = |agent: Agent| {
        let wiring = agent.adapter().wiring(machine, "sayso");
        let text = wiring.first().and_then(|(path, _)| config::read_exactly(path).ok()?);
        text.is_some_and(|text| program_in(&text, agent).is_some())
    };
    Agent::ALL.into_iter().any(has_hook) || places::any_connected_elsewhere(machine.paths())
}

/// With a `project`, also whether its settings switch the hook off.
#[must_use]
pub fn status(machine: &Machine, agent: Agent, project: Option<&Path>) -> AgentStatus {
    let adapter = agent.adapter();
    let wiring = adapter.wiring(machine, "sayso");
    let mut checks = Vec::new();
    let mut limits: Vec<String> = adapter.limits().iter().map(|&limit| limit.to_owned()).collect();
    let mut connected = false;
    if let Some((path, _)) = wiring.first() {
        match config::read_exactly(path).map(|text| program_in(&text?, agent)) {
            Ok(Some(program)) => {
                connected = true;
                checks = hook_checks(machine, agent, path, &program);
                if connect::only_lacks_ending(machine, agent, &program) {
                    let id = agent.id();
                    limits.insert(
                        0,
                        format!(
                            "Undo is not told when its calls end, until you run `sayso connect {id}` again."
                        ),
                    );
                }
                checks.extend(adapter.obstacles(machine, project));
                let own = adapter.rules(machine, project);
                checks.extend(own.errors.iter().map(Check::unreadable));
                limits.extend(own.hindering().map(|Skipped { rule, reason }| {
                    format!("Commands that its rule `{rule}` could match get neither env vars nor Sayso's sandbox: {reason}.")
                }));
                checks.dedup();
            }
            Ok(None) => {}
            Err(error) => checks.push(Check::unreadable(&error)),
        }
    }
    let own_prompt = wiring.iter().find_map(|(path, content)| match content {
        Content::NoPrompt { warning, .. } => {
            Some(OwnPromptStatus { removed: path.exists(), warning: (*warning).to_owned() })
        }
        _ => None,
    });
    if !connected && own_prompt.as_ref().is_some_and(|prompt| prompt.removed) {
        let text = "Its own prompt is removed and the hook is gone, so nothing asks.";
        checks.push(Check::failed(
            text,
            format!("Run `sayso connect {0}` or `sayso disconnect {0}`.", agent.id()),
        ));
    }
    let installed = !machine.on_path(agent.id()).is_empty() || adapter.folder(machine).is_dir();
    let health = match (checks.iter().all(|check| check.ok), connected, installed) {
        (false, ..) => Health::Broken,
        (true, true, _) => Health::Live,
        (true, false, true) => Health::Disconnected,
        (true, false, false) => Health::Absent,
    };
    let seen = seen::last_call(machine, agent);
    AgentStatus {
        agent,
        name: agent.name().to_owned(),
        installed,
        connected,
        health,
        last_call: seen.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map(|since| since.as_secs()),
        checks,
        limits,
        own_prompt,
    }
}

fn hook_checks(machine: &Machine, agent: Agent, path: &Path, program: &str) -> Vec<Check> {
    let reconnect = format!("Run `sayso connect {}`.", agent.id());
    if !is_executable(Path::new(program)) {
        let text =
            format!("The hook runs {}, which is not the path of a program.", shown(Path::new(program)));
        return vec![Check::failed(text, reconnect)];
    }
    let pending = match connect::plan(machine, agent, Some((program, OwnPrompt::Unchanged))) {
        Ok(_) if connect::only_lacks_ending(machine, agent, program) => Vec::new(),
        Ok(plan) => plan.changes,
        Err(error) => return vec![Check::unreadable(&error)],
    };
    let check = |(file, content): (PathBuf, Content)| {
        let stale = pending.iter().any(|change| change.path == file);
        match (content, stale) {
            (Content::CodexTrust, false) => Some(Check::passed("Codex trusts the hook.".to_owned())),
            (Content::CodexTrust, true) => Some(Check::failed(
                "Codex does not trust the hook, or has it turned off, and skips it.",
                &reconnect,
            )),
            (_, true) => {
                Some(Check::failed(format!("{} is not as Sayso wrote it.", shown(&file)), &reconnect))
            }
            (_, false) => (file == path).then(|| Check::passed(format!("The hook is in {}.", shown(path)))),
        }
    };
    agent.adapter().wiring(machine, program).into_iter().filter_map(check).collect()
}
