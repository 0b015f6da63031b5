//! Payloads recorded from the real agents, each with its request and its replies.

use std::fs;
use std::path::{Path, PathBuf};

use sayso_agents::Agent;
use sayso_policy::{AgentAsks, Request};
use serde_json::{Value, json};

use crate::home::{Home, said, with};

const PROJECT: &str = "/home/dev/project";

/// The folder, the hook that gets its payloads, and where a payload keeps the tool's arguments.
const HOSTS: &[(&str, Agent, &str)] = &[
    ("claude-code", Agent::Claude, "/tool_input"),
    ("codex", Agent::Codex, "/tool_input"),
    ("gemini-cli", Agent::Gemini, "/tool_input"),
    ("copilot-cli", Agent::Copilot, "/toolArgs"),
    ("copilot-cli-pascal", Agent::Copilot, "/tool_input"),
    ("opencode", Agent::Opencode, "/output/args"),
    ("opencode-v2", Agent::Opencode, "/event/input"),
];

fn folder(host: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/agents/payloads").join(host)
}

pub fn payload(host: &str, name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(folder(host).join(format!("{name}.json"))).unwrap()).unwrap()
}

/// Every payload of a pre-tool hook.
fn each(check: impl Fn(&str, &str, Agent, &Value, &Value)) {
    let mut count = 0;
    for &(host, agent, input) in HOSTS {
        for file in fs::read_dir(folder(host)).unwrap() {
            let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
            if !name.contains(".permission") {
                let payload = payload(host, &name);
                check(host, &name, agent, &payload, payload.pointer(input).unwrap());
                count += 1;
            }
        }
    }
    assert_eq!(count, 65);
}

fn expected(host: &str, name: &str) -> Value {
    let file = |name: &str| if host == "gemini-cli" { name.to_owned() } else { format!("{PROJECT}/{name}") };
    let write = |path: &str, content: &str| json!({ "path": path, "change": { "kind": "write", "content": content } });
    let edits = |edits: Value| json!({ "tool": "write_file", "path": edits[0]["path"], "edits": edits });
    match name {
        "shell" | "shell_dir" | "shell_in_subagent" => {
            json!({ "tool": "bash", "command": format!("touch {name}.ran") })
        }
        "shell_workdir" => {
            let moved = format!("{PROJECT}/.git");
            json!({ "tool": "bash", "command": "touch shell_workdir.ran", "cwd": moved, "project": moved })
        }
        "shell_from_code_mode" => json!({ "tool": "bash", "command": "touch nested.ran" }),
        "read" => json!({ "tool": "read_file", "path": file("notes.txt") }),
        "read_image" => json!({ "tool": "read_file", "path": file("a.png") }),
        "write" => edits(json!([write(&file("new.txt"), "new\n")])),
        "edit" => {
            let change = json!({ "kind": "replace", "old": "hello", "new": "goodbye", "all": false });
            edits(json!([{ "path": file("notes.txt"), "change": change }]))
        }
        "apply_patch" => {
            let change = json!({ "kind": "patch", "diff": "@@\n-hello\n+goodbye\n" });
            edits(json!([write("added.txt", "new\n"), { "path": "notes.txt", "change": change }]))
        }
        "patch_in_shell" | "patch_in_shell.2" => edits(json!([write("b.txt", "b\n")])),
        "fetch" => json!({ "tool": "fetch", "url": "http://127.0.0.1:8099/page" }),
        "search" => json!({ "tool": "web_search", "query": "tauri tray" }),
        "mcp" => json!({ "tool": "mcp__notes__save_note", "args": { "text": "hi" } }),
        "skill" => json!({ "tool": "skill", "args": { "name": "greet" } }),
        "subagent" => json!({ "tool": "subagent" }),
        "code_mode" => json!({ "tool": "todo" }),
        _ => panic!("{host}/{name} has no expected request"),
    }
}

fn without_origin(call: sayso_agents::Call) -> Vec<Request> {
    let plain = |request| Request { subagent: None, claim: None, agent_prompt: None, ..request };
    call.requests.into_iter().map(plain).collect()
}

#[test]
fn a_request_says_who_asks_and_why_and_whether_the_agent_can_ask() {
    let home = Home::new();
    for (agent, host, name, claim, subagent, asks) in [
        (Agent::Claude, "claude-code", "shell", Some("Make a marker"), None, AgentAsks::Surely),
        (
            Agent::Claude,
            "claude-code",
            "shell_in_subagent",
            Some("Make a marker"),
            Some("general-purpose"),
            AgentAsks::Surely,
        ),
        (Agent::Codex, "codex", "shell", None, None, AgentAsks::ByItsMode),
        (Agent::Codex, "codex", "shell.permission", Some("Make a marker"), None, AgentAsks::UnlessAllowed),
        (Agent::Gemini, "gemini-cli", "write", None, None, AgentAsks::ByItsMode),
    ] {
        let request = home.call(agent, &payload(host, name)).requests.remove(0);
        let own = request.agent_prompt.unwrap();
        assert_eq!(
            (request.claim.as_deref(), request.subagent.as_deref(), own.agent.as_str(), own.asks),
            (claim, subagent, agent.id(), asks),
            "{host}/{name}"
        );
    }
}

#[test]
fn each_payload_becomes_its_request() {
    let home = Home::new();
    each(|host, name, agent, payload, _| {
        let keys = ["/parentAgentId", "/session_id", "/sessionId", "/input/sessionID", "/event/sessionID"];
        let session = keys.iter().find_map(|key| payload.pointer(key)).unwrap();
        let caller = json!({ "cwd": PROJECT, "project": PROJECT, "agent": agent.name(), "session": session });
        let requests = serde_json::to_value(without_origin(home.call(agent, payload))).unwrap();
        assert_eq!(requests, json!([with(caller, expected(host, name))]), "{host}/{name}");
    });
}

fn pre_tool_use(fields: Value) -> Value {
    json!({ "hookSpecificOutput": with(json!({ "hookEventName": "PreToolUse" }), fields) })
}

#[test]
fn each_payload_gets_its_agents_deny_and_allow() {
    let home = Home::new();
    each(|host, name, agent, payload, _| {
        let denial = json!({ "permissionDecision": "deny", "permissionDecisionReason": "no" });
        let (deny, allow) = match agent {
            Agent::Claude => (pre_tool_use(denial), pre_tool_use(json!({ "permissionDecision": "allow" }))),
            Agent::Codex => (pre_tool_use(denial), Value::Null),
            Agent::Copilot => (denial, json!({ "permissionDecision": "allow" })),
            Agent::Opencode if ["skill", "subagent", "code_mode"].contains(&name) => {
                (json!({ "decision": "deny", "reason": "no" }), json!({ "decision": "defer" }))
            }
            Agent::Gemini | Agent::Opencode => {
                (json!({ "decision": "deny", "reason": "no" }), json!({ "decision": "allow" }))
            }
            other => panic!("{other:?} has no recorded payloads"),
        };
        let refusal = home.call(agent, payload).refuse("no");
        assert_eq!((said(&refusal), refusal.status), (deny, 0), "{host}/{name}");
        let fresh = Home::new();
        assert_eq!(fresh.approve(fresh.call(agent, payload), false), allow, "{host}/{name}");
    });
}

#[test]
fn a_rewrite_keeps_every_other_field() {
    let home = Home::new();
    each(|host, name, agent, payload, input| {
        let call = home.call(agent, payload);
        if call.shell().is_none() {
            return;
        }
        let input = with(input.clone(), json!({ "command": "wrapped" }));
        let expected = match agent {
            Agent::Claude | Agent::Codex => {
                pre_tool_use(json!({ "permissionDecision": "allow", "updatedInput": input }))
            }
            Agent::Gemini => json!({ "decision": "allow", "hookSpecificOutput": { "tool_input": input } }),
            Agent::Copilot => json!({ "permissionDecision": "allow", "modifiedArgs": input }),
            Agent::Opencode => json!({ "decision": "allow", "args": input }),
            other => panic!("{other:?} has no recorded payloads"),
        };
        assert_eq!(
            said(&call.approve(&home.machine, false, Some("wrapped".into()), None)),
            expected,
            "{host}/{name}"
        );
    });
}

#[test]
fn copilot_is_recognised_in_claude_codes_hook_and_asked_once() {
    let mut home = Home::new();
    let write = payload("copilot-cli-pascal", "write");
    assert_eq!(home.call(Agent::Claude, &write).requests[0].agent_prompt, None);
    assert_eq!(
        without_origin(home.call(Agent::Claude, &write)),
        without_origin(home.call(Agent::Copilot, &write))
    );
    home.write(".copilot/hooks/sayso.json", "{}");
    home.machine = home.machine.clone().with_variable("COPILOT_CLI", "1");
    assert_eq!(home.settled(Agent::Claude, &write), Value::Null);
}

#[test]
fn cursor_is_recognised_in_claude_codes_hook_and_asked_once() {
    let home = Home::new();
    let event = |name: &str, more| {
        let common = json!({ "cursor_version": "3", "conversation_id": "s", "hook_event_name": name, "workspace_roots": [PROJECT] });
        with(common, more)
    };
    let shell =
        json!({ "tool_name": "Shell", "tool_input": { "command": "ls", "working_directory": "/srv" } });
    let call = home.call(Agent::Claude, &event("preToolUse", shell));
    let request = json!({
        "tool": "bash", "command": "ls", "cwd": "/srv", "project": PROJECT, "agent": "Cursor", "session": "s", "sandbox": "unable",
    });
    assert_eq!(serde_json::to_value(&call.requests).unwrap(), json!([request]));
    let refusal = call.refuse("no");
    assert_eq!(
        (said(&refusal), refusal.status),
        (json!({ "permission": "deny", "user_message": "no", "agent_message": "no" }), 2)
    );
    assert_eq!(home.approve(call, false), json!({ "permission": "allow" }));
    assert_eq!(
        home.settled(Agent::Claude, &event("beforeShellExecution", json!({ "command": "ls" }))),
        Value::Null
    );
    assert_eq!(home.settled(Agent::Claude, &event("preToolUse", json!({})))["permission"], "deny");
}
