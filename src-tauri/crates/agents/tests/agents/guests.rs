//! Agents that run another's hook.

use sayso_agents::Agent;
use serde_json::{Value, json};

use crate::home::{Home, said, with};

#[test]
fn a_guests_shell_tool_is_a_command_in_its_folder_and_is_refused_in_its_words() {
    let mut home = Home::new();
    let (project, input) = (home.path("project"), json!({ "command": "git push" }));
    home.machine = home.machine.clone().with_variable("DEVIN_PROJECT_DIR", &project);
    let vscode = json!({ "timestamp": "now", "hook_event_name": "PreToolUse", "cwd": project, "tool_use_id": "c",
        "tool_name": "run_in_terminal", "tool_input": input });
    let camel = json!({ "hookEventName": "PreToolUse", "cwd": project, "toolName": "runTerminalCommand", "toolInput": input });
    let devin = json!({ "hook_event_name": "PreToolUse", "tool_name": "exec", "tool_input": input });
    let cursor = |folder: Value| {
        json!({ "cursor_version": "3", "hook_event_name": "preToolUse", "workspace_roots": [project],
            "tool_name": "Shell", "tool_input": with(input.clone(), folder) })
    };
    let specific = "/hookSpecificOutput/permissionDecision";
    for (hook, payload, name, folder, place, word) in [
        (Agent::Copilot, vscode.clone(), "VS Code", "project", specific, "deny"),
        (Agent::Claude, vscode, "VS Code", "project", specific, "deny"),
        (Agent::Copilot, camel, "VS Code", "project", specific, "deny"),
        (Agent::Claude, devin, "Devin", "project", "/decision", "block"),
        (Agent::Claude, cursor(json!({ "cwd": "src" })), "Cursor", "project/src", "/permission", "deny"),
        (
            Agent::Claude,
            cursor(json!({ "cwd": "", "working_directory": "ui" })),
            "Cursor",
            "project/ui",
            "/permission",
            "deny",
        ),
    ] {
        let call = home.call(hook, &payload);
        let request = call.shell().unwrap();
        let seen = (request.agent.as_deref(), request.command.as_deref(), &request.cwd);
        assert_eq!(seen, (Some(name), Some("git push"), &home.path(folder)));
        let refusal = call.refuse("no");
        assert_eq!((said(&refusal).pointer(place), refusal.status), (Some(&json!(word)), 2), "{name}");
        assert!(call.hindrance.is_some() && !call.can_ask(false), "{name}");
    }
}
