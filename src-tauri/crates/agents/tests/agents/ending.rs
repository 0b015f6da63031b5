//! The hook after a call.

use sayso_agents::{Agent, Health, Running, note_running, status, take_running};
use serde_json::{Value, json};

use crate::connect::connect;
use crate::home::{Home, with};

fn seven(ends: bool) -> Running {
    let (ending, lingering) = if ends { (vec![7], vec![]) } else { (vec![], vec![7]) };
    Running { ending, lingering }
}

#[test]
fn a_command_has_ended_unless_it_goes_on_in_the_background() {
    let copilot = |text: &str| json!({ "toolResult": { "textResultForLlm": text } });
    let gemini = |text: &str| json!({ "tool_response": { "llmContent": text } });
    for (agent, result, has_ended) in [
        (Agent::Claude, json!({ "tool_response": { "stdout": "backgroundTaskId" } }), true),
        (Agent::Claude, json!({ "tool_response": { "backgroundTaskId": "b1" } }), false),
        (Agent::Gemini, gemini("Output: (empty)"), true),
        (Agent::Gemini, gemini("Command moved to background (PID: 7). Output hidden."), false),
        (Agent::Copilot, copilot("<exited with exit code 0>"), true),
        (Agent::Copilot, copilot("<command with shellId: 0 is still running after 30 seconds.>"), false),
    ] {
        let home = Home::new();
        let call = home.shell(agent, "sh step.sh");
        note_running(&home.machine, &call.to_string(), None, &seven(true));
        let after = with(call, result).to_string();
        assert_eq!(take_running(&home.machine, &after), seven(has_ended), "{after}");
    }
}

#[test]
fn a_command_started_in_the_background_is_never_taken_to_have_ended() {
    let home = Home::new();
    let input = json!({ "command": "sh step.sh", "mode": "async" });
    for input in [input.clone(), input.to_string().into()] {
        let call = home.payload(Agent::Copilot, "bash", input).to_string();
        note_running(&home.machine, &call, None, &seven(true));
        assert_eq!(take_running(&home.machine, &call), seven(false), "{call}");
    }
}

/// Leaves the agent's files as Sayso 0.1 wrote them.
fn connect_as_before(home: &Home, agent: Agent) {
    connect(home, agent);
    let file = match agent {
        Agent::Claude => ".claude/settings.json",
        Agent::Codex => ".codex/hooks.json",
        Agent::Gemini => ".gemini/settings.json",
        Agent::Copilot => ".copilot/hooks/sayso.json",
        Agent::Opencode => {
            let program = format!("SAYSO = {}", json!(home.path("bin/sayso")));
            let plugin = include_str!("earlier/opencode-plugin.txt").replace("SAYSO = \"sayso\"", &program);
            home.write(".config/opencode/plugins/sayso.js", plugin);
            return;
        }
        later => panic!("Sayso 0.1 did not know {later:?}"),
    };
    let mut settings: Value = serde_json::from_str(&home.read(file)).unwrap();
    settings["hooks"].as_object_mut().unwrap().retain(|_, hooks| !hooks.to_string().contains("--ended"));
    let mut config = if agent == Agent::Codex { home.read(".codex/config.toml") } else { String::new() };
    for (event, name) in [("PreToolUse", "pre_tool_use"), ("PermissionRequest", "permission_request")] {
        let Some(handler) = settings.pointer_mut(&format!("/hooks/{event}/0/hooks/0")) else { continue };
        let trust = |handler: &Value| {
            let mut identity = json!({ "event_name": name, "hooks": [handler], "matcher": "*" });
            identity["hooks"][0]["async"] = false.into();
            identity.sort_all_objects();
            sayso_store::digest(identity.to_string().as_bytes())
        };
        let now = trust(handler);
        handler.as_object_mut().unwrap().shift_remove("statusMessage");
        config = config.replace(&now, &trust(handler));
    }
    home.write(file, format!("{settings:#}\n"));
    if agent == Agent::Codex {
        let tables: Vec<_> = config.split("\n[").filter(|table| !table.contains("post_tool_use")).collect();
        assert_ne!(tables.join("\n["), config);
        home.write(".codex/config.toml", tables.join("\n["));
    }
}

#[test]
fn an_agent_connected_without_it_is_live_and_is_told_to_connect_again() {
    for agent in [Agent::Claude, Agent::Codex, Agent::Gemini, Agent::Copilot, Agent::Opencode] {
        let home = Home::new();
        let seen = || {
            let status = status(&home.machine, agent, None);
            (status.health, status.limits.iter().any(|limit| limit.starts_with("Undo is not told")))
        };
        connect_as_before(&home, agent);
        assert_eq!(seen(), (Health::Live, true), "{agent:?}");
        connect(&home, agent);
        assert_eq!(seen(), (Health::Live, false), "{agent:?}");
    }
}
