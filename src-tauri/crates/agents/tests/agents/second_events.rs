//! The events with which an agent is about to prompt, and what Codex's transcript adds.

use sayso_agents::Agent::{self, Claude, Codex, Copilot};
use sayso_policy::SandboxUse;
use serde_json::{Value, json};

use crate::home::{Home, said, with};
use crate::recorded::payload;

fn second(first: &Value) -> Value {
    with(first.clone(), json!({ "hook_event_name": "PermissionRequest", "tool_use_id": null }))
}

fn allowed() -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": { "behavior": "allow" } } })
}

#[test]
fn claude_codes_prompt_is_answered_once_and_only_after_a_person() {
    let home = Home::new();
    let first = home.shell(Claude, "git push");
    assert_eq!(home.settled(Claude, &payload("claude-code", "shell.permission")), Value::Null);
    home.approve(home.call(Claude, &first), true);
    assert_eq!(home.settled(Claude, &second(&home.shell(Claude, "git pull"))), Value::Null);
    assert_eq!(home.settled(Claude, &second(&first)), allowed());
    assert_eq!(home.settled(Claude, &second(&first)), Value::Null);

    home.approve(home.call(Claude, &first), true);
    home.approve(home.call(Claude, &first), false);
    assert_eq!(home.settled(Claude, &second(&first)), Value::Null);
}

#[test]
fn copilots_prompt_is_answered_for_each_file_of_an_approved_edit() {
    let home = Home::new();
    let prompts =
        ["apply_patch.permission", "apply_patch.permission.2"].map(|name| payload("copilot-cli", name));
    assert_eq!(home.settled(Copilot, &prompts[0]), Value::Null);
    home.approve(home.call(Copilot, &payload("copilot-cli", "apply_patch")), false);
    for prompt in &prompts {
        assert_eq!(home.settled(Copilot, prompt), json!({ "behavior": "allow" }));
    }
    for other in ["edit", "write", "mcp", "shell"] {
        assert_eq!(
            home.settled(Copilot, &payload("copilot-cli", &format!("{other}.permission"))),
            Value::Null
        );
    }
}

/// A shell call, with a transcript in which much output lies between the turn's start and the call.
fn codex_call(home: &Home, sandbox: &str, policy: &str, arguments: Value) -> Value {
    let context =
        json!({ "cwd": "/started", "approval_policy": policy, "sandbox_policy": { "type": sandbox } });
    let call = json!({ "type": "function_call", "call_id": "c", "arguments": arguments.to_string() });
    let forged = json!({ "type": "turn_context", "payload": { "cwd": "/forged" } });
    let records = [
        json!({ "type": "turn_context", "payload": { "cwd": "/earlier" } }),
        json!({ "type": "turn_context", "payload": context }),
        json!({ "type": "response_item", "payload": { "output": "x".repeat(300_000), "nested": forged } }),
        json!({ "type": "response_item", "payload": call }),
    ];
    let path = home.write("rollout.jsonl", records.map(|record| format!("{record}\n")).concat());
    with(home.shell(Codex, "make"), json!({ "transcript_path": path }))
}

#[test]
fn codexs_transcript_gives_the_project_and_the_sandbox() {
    let home = Home::new();
    let escalated = json!({ "sandbox_permissions": "require_escalated" });
    for (sandbox, arguments, expected) in [
        ("danger-full-access", json!({}), SandboxUse::Inside),
        ("workspace-write", json!({}), SandboxUse::InsideAgents),
        ("workspace-write", escalated, SandboxUse::OutsideAgents),
    ] {
        let request = &home.call(Codex, &codex_call(&home, sandbox, "on-request", arguments)).requests[0];
        assert_eq!((request.project.clone(), request.sandbox), (Some("/started".into()), expected));
    }
    let other_shell = codex_call(&home, "read-only", "never", json!({ "shell": "./bash" }));
    assert_eq!(home.settled(Codex, &other_shell)["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn codexs_model_is_told_how_to_reach_saysos_sandbox_where_that_spares_a_question() {
    let home = Home::new();
    let is_told = |sandbox, policy, by_person| {
        let call = home.call(Codex, &codex_call(&home, sandbox, policy, json!({})));
        home.approve(call, by_person).to_string().contains("require_escalated")
    };
    assert!(!is_told("workspace-write", "on-request", true), "Sayso's sandbox is off");
    let settings = home.machine.paths().settings();
    home.write(settings.to_str().unwrap(), json!({ "version": 1, "sandbox": { "enabled": true } }));
    let told = [false, false, true].map(|by_person| is_told("workspace-write", "on-request", by_person));
    assert_eq!(told, [true, false, true]);
    for (sandbox, policy) in
        [("workspace-write", "never"), ("read-only", "on-request"), ("danger-full-access", "on-request")]
    {
        assert!(!is_told(sandbox, policy, true), "{sandbox} {policy}");
    }
}

#[test]
fn leaving_codexs_sandbox_is_asked_unless_the_first_popup_showed_it() {
    let home = Home::new();
    let shown = codex_call(
        &home,
        "workspace-write",
        "on-request",
        json!({ "sandbox_permissions": "require_escalated" }),
    );
    let _ = home.call(Codex, &shown).approve(&home.machine, true, Some("wrapped".into()), None);
    assert_eq!(home.settled(Codex, &second(&home.shell(Codex, "wrapped"))), allowed());

    let untrusted = codex_call(&home, "workspace-write", "untrusted", json!({}));
    assert_eq!(home.call(Codex, &untrusted).requests[0].sandbox, SandboxUse::OutsideAgents);
    home.approve(home.call(Codex, &untrusted), true);
    assert_eq!(home.settled(Codex, &second(&untrusted)), allowed());

    for unshown in [codex_call(&home, "workspace-write", "on-failure", json!({})), home.shell(Codex, "make")]
    {
        home.approve(home.call(Codex, &unshown), true);
        assert_eq!(home.call(Codex, &second(&unshown)).requests[0].sandbox, SandboxUse::OutsideAgents);
    }
    for name in ["shell.permission", "shell_after_rewrite.permission"] {
        let call = home.call(Codex, &payload("codex", name));
        assert_eq!(call.requests[0].sandbox, SandboxUse::OutsideAgents);
        assert_eq!(
            said(&call.refuse("no"))["hookSpecificOutput"]["decision"],
            json!({ "behavior": "deny", "message": "no" })
        );
        assert_eq!(home.approve(call, true), allowed());
    }
}

#[test]
fn a_patch_through_codexs_shell_is_judged_once() {
    let home = Home::new();
    home.approve(home.call(Codex, &payload("codex", "patch_in_shell")), true);
    let again = payload("codex", "patch_in_shell.2");
    assert_eq!(home.settled(Codex, &again), Value::Null);
    assert_eq!(home.settled(Codex, &second(&again)), allowed());
}

#[test]
fn a_patch_leaves_codexs_sandbox_only_on_a_persons_word() {
    let (home, patch) = (Home::new(), payload("codex", "apply_patch"));
    home.approve(home.call(Codex, &patch), false);
    assert_eq!(home.call(Codex, &second(&patch)).requests[0].sandbox, SandboxUse::OutsideAgents);
}

#[test]
fn copilots_prompt_is_answered_for_an_approved_mcp_call() {
    let home = Home::new();
    home.approve(home.call(Copilot, &payload("copilot-cli", "mcp")), false);
    let prompt = payload("copilot-cli", "mcp.permission");
    assert_eq!(
        home.settled(Copilot, &with(prompt.clone(), json!({ "toolInput": { "text": "other" } }))),
        Value::Null
    );
    assert_eq!(home.settled(Copilot, &prompt), json!({ "behavior": "allow" }));
}

#[test]
fn a_question_is_handed_only_to_an_agent_that_is_sure_to_ask_and_leaves_no_pass() {
    let home = Home::new();
    let call = |agent| home.call(agent, &home.shell(agent, "make"));
    let askers = |rewritten| {
        Agent::ALL.into_iter().filter(|&agent| call(agent).can_ask(rewritten)).collect::<Vec<_>>()
    };
    assert_eq!(
        (askers(false), askers(true)),
        (vec![Claude, Copilot, Agent::Pi, Agent::Qwen], vec![Claude, Agent::Pi, Agent::Qwen])
    );

    let _ = call(Claude).approve(&home.machine, true, Some("wrapped".to_owned()), None);
    let asked =
        said(&call(Claude).leave(&home.machine, Some("Why"), Some("wrapped".to_owned()), None).unwrap());
    let output = json!({ "hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": "Why",
        "updatedInput": { "command": "wrapped" } });
    assert_eq!(asked, json!({ "hookSpecificOutput": output }));
    let second = with(home.shell(Claude, "wrapped"), json!({ "hook_event_name": "PermissionRequest" }));
    assert_eq!(home.settled(Claude, &second), Value::Null);
}
