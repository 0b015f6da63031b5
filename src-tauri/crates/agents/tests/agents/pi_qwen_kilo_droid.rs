//! pi, Qwen Code, Kilo and Droid.

use sayso_agents::Agent::{Droid, Kilo, Pi, Qwen};
use sayso_agents::{Event, ImportSource, plan_disconnect, preview_import, status};
use sayso_policy::{AgentMode, Settings, Verdict};
use serde_json::{Value, json};

use crate::connect::connect;
use crate::home::{Home, lines, with};

#[test]
fn each_tool_is_judged_by_what_it_touches() {
    let home = Home::new();
    for (agent, tool, input, expected) in [
        (Pi, "read", json!({ "path": "a" }), "read_file a"),
        (Pi, "find", json!({ "pattern": "/etc/*" }), "list_dir /etc"),
        (Pi, "edit", json!({ "path": "a", "edits": [{ "oldText": "x", "newText": "y" }] }), "write_file a"),
        (Qwen, "monitor", json!({ "command": "tail a" }), "bash tail a"),
        (Qwen, "grep_search", json!({ "pattern": "x", "path": "/etc" }), "search_files /etc"),
        (Qwen, "agent", json!({ "subagent_type": "codex" }), "agent "),
        (Kilo, "background_process", json!({ "action": "start", "command": "make" }), "bash make"),
        (Kilo, "background_process", json!({ "action": "restart" }), "background_process "),
        (Droid, "Glob", json!({ "patterns": ["*.rs", "/etc/*"] }), "list_dir ., list_dir /etc"),
        (Droid, "LS", json!({ "directory_path": "/etc" }), "list_dir /etc"),
        (Droid, "notes___save", json!({}), "mcp__notes__save "),
    ] {
        let requests = home.call(agent, &home.payload(agent, tool, input)).requests;
        let each = requests
            .into_iter()
            .map(|it| format!("{} {}", it.tool, it.command.or(it.path).unwrap_or_default()));
        assert_eq!(each.collect::<Vec<_>>().join(", "), expected);
    }
}

#[test]
fn a_path_that_the_agent_would_change_is_denied() {
    let home = Home::new();
    for (agent, tool, input) in [
        (Pi, "read", json!({ "path": "file:///etc/passwd" })),
        (Pi, "read", json!({ "path": "my\u{a0}secrets/key" })),
        (Qwen, "read_file", json!({ "file_path": "/my\\ secrets/key" })),
        (Qwen, "write_file", json!({ "file_path": "/project/.envrc " })),
    ] {
        let event = home.event(agent, &home.payload(agent, tool, input));
        assert!(matches!(event, Event::Settled(reply) if reply.stdout.contains("is ambiguous")));
    }
}

#[test]
fn the_agents_mode_is_passed_on() {
    let home = Home::new();
    for (agent, mode, expected) in [
        (Qwen, "auto_edit", AgentMode::AcceptEdits),
        (Qwen, "plan", AgentMode::Plan),
        (Qwen, "yolo", AgentMode::Unasked),
        (Droid, "off", AgentMode::Normal),
        (Droid, "spec", AgentMode::Plan),
        (Droid, "auto-high", AgentMode::Unasked),
    ] {
        let payload = with(home.shell(agent, "ls"), json!({ "permission_mode": mode }));
        assert_eq!(home.call(agent, &payload).requests[0].agent_mode, expected);
    }
}

fn with_rules() -> Home {
    let home = Home::new();
    let permissions = json!({ "allow": ["Bash(npm test)"], "ask": ["Shell(git push:*)"],
        "deny": ["Read(//etc/keys/**)", "Edit(/dist/**)", "WebFetch(bad.test)", "mcp__db"] });
    home.write(".qwen/settings.json", json!({ "permissions": permissions }));
    home.write("project/.kilo/kilo.jsonc", json!({ "permission": { "bash": { "rm *": "deny" } } }));
    let rule =
        json!({ "id": "ship", "decision": "block", "match": { "prefix": [["npm", "pnpm"], "publish"] } });
    let settings = json!({ "commandAllowlist": ["make"], "commandDenylist": ["git --force"], "permissionRules": { "rules": [rule] } });
    home.write(".factory/settings.json", settings);
    home
}

#[test]
fn their_rules_are_imported() {
    let home = with_rules();
    let imported = |agent| {
        let (source, project) = (ImportSource::Agent { agent }, home.path("project"));
        lines(&preview_import(&home.machine, &source, Some(&project), &Settings::default()).unwrap().rules)
            .join("; ")
    };
    assert_eq!(imported(Pi), "");
    assert_eq!(imported(Kilo), "deny command rm * @");
    assert_eq!(
        imported(Droid),
        "allow command make; ask command git --force; deny command npm publish; deny command pnpm publish"
    );
    assert_eq!(
        imported(Qwen),
        "allow command npm test; ask command git push *; deny read /etc/keys/**; deny write dist/**; \
         deny domain bad.test; deny domain *.bad.test; deny tool mcp__db__*"
    );
}

#[test]
fn their_deny_and_ask_rules_hold_on_each_call() {
    let home = with_rules();
    for (agent, line, expected) in [
        (Qwen, "ls && git push", Some(Verdict::Ask)),
        (Qwen, "git pushed", None),
        (Kilo, "rm a", Some(Verdict::Deny)),
        (Droid, "git push --force origin", Some(Verdict::Ask)),
        (Droid, "sh -c 'env X=1 pnpm publish'", Some(Verdict::Deny)),
        (Droid, "npm run publish; git push", None),
        (Droid, "npm PUBLISH; bin/npm publish; ls | xargs npm publish", None),
    ] {
        let found = home.call(agent, &home.shell(agent, line)).requests[0].agent_match.clone();
        assert_eq!(found.map(|rule| rule.action), expected, "{line}");
    }
}

#[test]
fn qwens_rule_for_a_whole_tool_holds_for_the_files_of_the_calls_that_it_covers_there() {
    let home = Home::new();
    let edit = home.payload(Qwen, "edit", json!({ "file_path": "/a", "old_string": "b", "new_string": "c" }));
    let grep = home.payload(Qwen, "grep_search", json!({ "pattern": "a" }));
    for (tool, payload, rule, expected) in [
        ("Read", home.shell(Qwen, "cat a"), "ask read **", true),
        ("Read", grep, "ask read **", true),
        ("Write", home.shell(Qwen, "touch a"), "ask write **", true),
        ("Write", edit, "ask write **", false),
    ] {
        home.write(".qwen/settings.json", json!({ "permissions": { "ask": [tool] } }));
        let rules = lines(&home.call(Qwen, &payload).requests[0].agent_rules);
        assert_eq!(rules.contains(&rule.to_owned()), expected, "{tool} {payload}");
    }
}

#[test]
fn doctor_notices_a_setting_that_switches_the_hook_off() {
    for (agent, file, settings) in [
        (Pi, ".pi/agent/settings.json", json!({ "extensions": ["-extensions/sayso.js"] })),
        (Qwen, "project/.qwen/settings.json", json!({ "disableAllHooks": true })),
        (Droid, "project/.factory/hooks.json", json!({ "hooksDisabled": true })),
    ] {
        let home = Home::new();
        connect(&home, agent);
        let is_ok =
            || status(&home.machine, agent, Some(&home.path("project"))).checks.iter().all(|check| check.ok);
        assert!(is_ok());
        home.write(file, settings);
        assert!(!is_ok(), "{file}");
    }
}

#[test]
fn droids_hooks_go_where_they_hide_none_of_the_persons() {
    let home = Home::new();
    let theirs = json!([{ "hooks": [{ "type": "command", "command": "lint" }] }]);
    let files = [
        (".factory/hooks.json", json!({ "PreToolUse": theirs })),
        (".factory/settings.json", json!({ "hooks": { "Stop": theirs } })),
    ];
    files.iter().for_each(|(name, content)| drop(home.write(name, content)));
    let read = || files.clone().map(|(name, _)| serde_json::from_str::<Value>(&home.read(name)).unwrap());
    connect(&home, Droid);
    let [apart, settings] = read();
    let counts = |events: &Value| {
        events
            .as_object()
            .unwrap()
            .iter()
            .map(|(event, groups)| format!("{event} {}", groups.as_array().unwrap().len()))
            .collect::<Vec<_>>()
    };
    assert_eq!(counts(&apart), ["PreToolUse 2"]);
    assert_eq!(counts(&settings["hooks"]), ["Stop 2", "UserPromptSubmit 1", "PostToolUse 1"]);
    assert!(status(&home.machine, Droid, None).connected);
    plan_disconnect(&home.machine, Droid).unwrap().apply().unwrap();
    assert_eq!(read(), files.clone().map(|(_, content)| content));
}
