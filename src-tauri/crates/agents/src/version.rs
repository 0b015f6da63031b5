//! Asks each connected agent for its version.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::{AgentStatus, Check, Health, Machine};

/// An agent that is written in JavaScript takes seconds to start.
const PATIENCE: Duration = Duration::from_secs(15);
const MAX_BYTES: u64 = 4096;

/// Adds a check to each connected agent whose program is on `PATH`. It starts those programs.
pub fn check_versions(machine: &Machine, agents: &mut [AgentStatus]) {
    thread::scope(|threads| {
        for status in agents.iter_mut().filter(|status| status.connected) {
            let Some(program) = machine.on_path(status.agent.id()).into_iter().next() else { continue };
            threads.spawn(move || match printed(&program).as_deref().and_then(version_in) {
                Some(version) => add_check(status, version),
                None => status.limits.push("It did not say which version it is.".to_owned()),
            });
        }
    });
}

fn add_check(status: &mut AgentStatus, version: &str) {
    let oldest = status.agent.adapter().oldest_version();
    status.checks.push(match oldest.filter(|(oldest, _)| numbers(version) < numbers(oldest)) {
        Some((oldest, fault)) => {
            status.health = Health::Broken;
            Check::failed(format!("Version {version} {fault}."), format!("Update it to {oldest} or later."))
        }
        None => Check::passed(format!("It is version {version}.")),
    });
}

fn printed(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    // Not in the project, whose settings some agents load first.
    command.arg("--version").current_dir("/").stdin(Stdio::null()).stderr(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).spawn().ok()?;
    let (output, (sender, receiver)) = (child.stdout.take()?, mpsc::channel());
    thread::spawn(move || sender.send(std::io::read_to_string(output.take(MAX_BYTES))));
    let text = receiver.recv_timeout(PATIENCE);
    let _ = child.kill().and_then(|()| child.wait());
    text.ok()?.ok()
}

fn version_in(text: &str) -> Option<&str> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|run| run.trim_matches('.'));
    runs.into_iter().find(|run| run.contains('.'))
}

fn numbers(version: &str) -> Vec<u64> {
    version.split('.').map(|number| number.parse().unwrap_or_default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_among_words_and_compared_by_its_numbers() {
        let found = ["2.1.358 (Claude Code)", "codex-cli 0.177.4\n", "GitHub Copilot CLI 1.0.102.", "v2", ""];
        assert_eq!(found.map(version_in), [Some("2.1.358"), Some("0.177.4"), Some("1.0.102"), None, None]);
        assert!(numbers("2.1.99") < numbers("2.1.295") && numbers("2.1.295") < numbers("2.10.0"));
    }
}
