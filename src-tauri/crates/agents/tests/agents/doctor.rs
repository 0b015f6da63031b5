use std::fs;

use sayso_agents::{Agent, Health, OwnPrompt, plan_connect, status};
use serde_json::json;

use crate::connect::connect;
use crate::home::Home;

fn faults(home: &Home, agent: Agent) -> Vec<String> {
    let status = status(&home.machine, agent, Some(&home.path("project")));
    let faults: Vec<String> =
        status.checks.into_iter().filter(|check| !check.ok).map(|check| check.text).collect();
    assert_eq!(status.health, if faults.is_empty() { Health::Live } else { Health::Broken });
    faults
}

fn connected(agent: Agent) -> Home {
    let home = Home::new();
    home.write(
        ".gemini/trustedFolders.json",
        json!({ home.path("project").to_str().unwrap(): "TRUST_FOLDER" }),
    );
    connect(&home, agent);
    assert_eq!(faults(&home, agent), [""; 0]);
    home
}

#[test]
fn it_follows_an_agent_from_absent_to_its_first_call() {
    let home = Home::new();
    let seen = || status(&home.machine, Agent::Claude, None);
    assert_eq!(seen().health, Health::Absent);
    home.write(".claude/settings.json", "{}");
    assert_eq!(seen().health, Health::Disconnected);
    connect(&home, Agent::Claude);
    assert_eq!((seen().health, seen().last_call), (Health::Live, None));
    home.call(Agent::Claude, &home.shell(Agent::Claude, "ls"));
    assert!(seen().last_call.is_some());
}

#[test]
fn it_names_what_keeps_a_hook_from_running() {
    for (agent, file, text, fault) in [
        (Agent::Claude, "project/.claude/settings.json", r#"{"disableAllHooks": true}"#, "`disableAllHooks`"),
        (Agent::Claude, "project/.claude/settings.local.json", "{", "line 1"),
        (Agent::Codex, "project/.codex/config.toml", "[features]\nhooks = false", "`features.hooks`"),
        (Agent::Codex, ".codex/config.toml", "", "does not trust the hook"),
        (
            Agent::Gemini,
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "`hooksConfig.enabled`",
        ),
        (
            Agent::Gemini,
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["sayso"]}}"#,
            "`hooksConfig.disabled`",
        ),
        (Agent::Gemini, ".gemini/trustedFolders.json", "{}", "does not trust"),
        (
            Agent::Copilot,
            "project/.github/copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "`disableAllHooks`",
        ),
    ] {
        let home = connected(agent);
        home.write(file, text);
        assert!(matches!(faults(&home, agent).as_slice(), [only] if only.contains(fault)), "{file}");
    }
}

#[test]
fn it_notices_a_weakened_hook_and_a_missing_binary() {
    let home = connected(Agent::Claude);
    home.write(".claude/settings.json", home.read(".claude/settings.json").replace("block", "continue"));
    assert!(faults(&home, Agent::Claude)[0].contains("not as Sayso wrote it"));
    for agent in Agent::ALL {
        let home = connected(agent);
        fs::remove_file(home.path("bin/sayso")).unwrap();
        assert!(faults(&home, agent)[0].contains("not the path of a program"));
    }
}

#[test]
fn it_notices_gemini_wide_open_with_no_hook() {
    let home = Home::new();
    plan_connect(&home.machine, Agent::Gemini, OwnPrompt::Remove).unwrap().apply().unwrap();
    home.write(".gemini/settings.json", "{}");
    assert!(faults(&home, Agent::Gemini)[0].contains("nothing asks"));
}

#[test]
fn it_notices_a_file_that_the_agent_silently_ignores() {
    for (agent, file, start) in [
        (Agent::Claude, ".claude/settings.json", "{ // mine\n"),
        (Agent::Codex, ".codex/hooks.json", "\u{feff}{"),
        (Agent::Codex, ".codex/hooks.json", "{ \"version\": 1,"),
    ] {
        let home = connected(agent);
        home.write(file, home.read(file).replacen('{', start, 1));
        assert!(matches!(faults(&home, agent).as_slice(), [only] if only.contains(file)), "{start}");
    }
}
