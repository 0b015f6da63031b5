//! Calls that the recordings do not have.

use sayso_agents::Agent::{self, Claude, Codex, Copilot, Gemini, Opencode};
use sayso_agents::{Event, read_event};
use sayso_policy::{AgentMode, CellEdit, Change, SandboxUse};
use serde_json::{Value, json};

use crate::home::{Home, said, with};

/// Each request as its tool, then its path or URLs, then its glob.
fn brief(home: &Home, agent: Agent, tool: &str, input: Value) -> String {
    let requests = home.call(agent, &home.payload(agent, tool, input)).requests.into_iter().map(|request| {
        let words = [Some(request.tool.into()), request.command, request.path, request.url, request.glob];
        words.into_iter().flatten().chain(request.more_urls).collect::<Vec<_>>().join(" ")
    });
    requests.collect::<Vec<_>>().join("; ")
}

#[test]
fn a_listing_is_judged_where_its_pattern_points() {
    let home = Home::new();
    for (pattern, path, expected) in [
        ("**/*.rs", None, "."),
        ("src/**/*.rs", None, "src"),
        ("*.rs", Some("src"), "src"),
        ("../other/*", Some("src"), "src/../other"),
        ("/etc/*.conf", Some("src"), "/etc"),
        ("~/.ssh/*", Some("src"), "~/.ssh"),
        ("*/../../*", None, "/"),
        ("{src,../..}/*", None, "/"),
        ("{src,/etc}/*", None, "/"),
        ("app/[...slug]/*", None, "app"),
    ] {
        let input = json!({ "pattern": pattern, "path": path });
        assert_eq!(brief(&home, Claude, "Glob", input), format!("list_dir {expected}"), "{pattern}");
    }
}

#[test]
fn tools_get_our_names() {
    let home = Home::new();
    home.write(".copilot/mcp-config.json", json!({ "mcpServers": { "my-notes": {} } }));
    home.write("project/opencode.json", json!({ "mcp": { "my_notes": {} } }));
    let script = |code: &str| json!({ "code": code });
    for (agent, tool, input, expected) in [
        (Claude, "Grep", json!({ "pattern": "x", "glob": "*.{ts,tsx}" }), "search_files . *.{ts,tsx}"),
        (
            Claude,
            "Grep",
            json!({ "pattern": "x", "glob": "*.ts,.env" }),
            "search_files . *.ts,.env; search_files . *.ts; search_files . .env",
        ),
        (
            Claude,
            "Grep",
            json!({ "pattern": "x", "glob": "!*.md *.{ts,js},.env" }),
            "search_files .; search_files . *.{ts,js}; search_files . .env",
        ),
        (Claude, "Grep", json!({ "pattern": "x", "glob": "!*.ts" }), "search_files ."),
        (Claude, "Monitor", json!({ "command": "tail -f log" }), "bash tail -f log"),
        (Claude, "Monitor", json!({ "ws": { "url": "wss://a.test" } }), "fetch wss://a.test"),
        (
            Claude,
            "NotebookEdit",
            json!({ "notebook_path": "/a.ipynb", "new_source": "x" }),
            "write_file /a.ipynb",
        ),
        (Claude, "TodoWrite", json!({}), "todo"),
        (Claude, "Agent", json!({ "isolation": "remote" }), "Agent"),
        (Claude, "CronCreate", json!({}), "CronCreate"),
        (Codex, "update_plan", json!({}), "todo"),
        (
            Gemini,
            "grep_search",
            json!({ "pattern": "x", "dir_path": "src", "include_pattern": "*.rs" }),
            "search_files src *.rs",
        ),
        (
            Gemini,
            "read_many_files",
            json!({ "include": ["docs/**/*.md", "../x"] }),
            "search_files docs *.md; search_files ../x",
        ),
        (
            Gemini,
            "web_fetch",
            json!({ "prompt": "Diff https://a.test/1\nand http://b.test" }),
            "fetch https://a.test/1 http://b.test",
        ),
        (Gemini, "git_log", json!({}), "custom__git_log"),
        (
            Copilot,
            "grep",
            json!({ "pattern": "x", "paths": ["src", "/etc"] }),
            "search_files src; search_files /etc",
        ),
        (Copilot, "grep", json!({ "pattern": "x", "paths": [] }), "search_files ."),
        (Copilot, "bash", json!(r#"{"command":"ls"}"#), "bash ls"),
        (Copilot, "my-notes-save", json!({}), "mcp__my-notes__save"),
        (Opencode, "my_notes_save", json!({}), "mcp__my_notes__save"),
        (Opencode, "git_status", json!({}), "mcp__git__status"),
        (Opencode, "batch", json!({ "tool_calls": [] }), "batch"),
        (Gemini, "mcp_browser_shell", json!({}), "mcp__browser__shell"),
        (Opencode, "view", json!({}), "custom__view"),
        (Opencode, "execute", script("await tools.a.b({x: ['y', 1]});"), "todo"),
        (Opencode, "execute", script("return await fetch('http://a.test')"), "execute"),
        (Opencode, "execute", script("tools.a.b({x: fetch('http://a.test')})"), "execute"),
        (Opencode, "execute", script("tools.a.b({}); fetch('http://a.test')"), "execute"),
        (Opencode, "execute", script("tools.a.b({x: fetch})"), "execute"),
    ] {
        assert_eq!(brief(&home, agent, tool, input), expected, "{tool}");
    }
}

#[test]
fn a_notebook_edit_names_its_cell_and_what_happens_to_it() {
    let home = Home::new();
    let input =
        json!({ "notebook_path": "/a.ipynb", "cell_id": "c1", "edit_mode": "delete", "new_source": "" });
    let call = home.call(Claude, &home.payload(Claude, "NotebookEdit", input));
    let deletion = Change::Cell { id: Some("c1".into()), edit: CellEdit::Delete, source: String::new() };
    assert_eq!(call.requests[0].edits[0].change, deletion);
}

#[test]
fn a_move_names_both_ends_and_a_padded_header_counts() {
    let home = Home::new();
    let patch = "*** Begin Patch\r\n*** Update File: a\r\n*** Move to: ../b\r\n@@\r\n+x\r\n  *** Delete File: c \r\n*** End Patch";
    let call = home.call(Codex, &home.payload(Codex, "apply_patch", json!({ "command": patch })));
    let edits: Vec<_> =
        call.requests[0].edits.iter().map(|edit| (edit.path.as_str(), edit.change.clone())).collect();
    assert_eq!(
        edits,
        [("a", Change::Delete), ("../b", Change::Patch { diff: "@@\n+x\n".into() }), ("c", Change::Delete)]
    );
}

#[test]
fn a_shell_line_is_a_patch_only_if_it_can_do_nothing_else() {
    let home = Home::new();
    let body = "*** Begin Patch\n*** Add File: a\n+$(id)\n*** End Patch";
    for line in [
        format!("apply_patch <<EOF\n{body}\nEOF"),
        format!("apply_patch <<'EOF'; id\n{body}\nEOF"),
        format!("apply_patch <<'EOF'\n{body}\nEOF\nid\nEOF"),
        format!("apply_patch <<'E';id;'F'\n{body}\nE';id;'F"),
    ] {
        assert_eq!(home.call(Codex, &home.shell(Codex, &line)).requests[0].command, Some(line));
    }
}

#[test]
fn what_cannot_be_read_is_denied() {
    let home = Home::new();
    for agent in Agent::ALL {
        let shell = home.shell(agent, "COMMAND").to_string();
        let mut payloads =
            ["", " \n", "null", "[]", "{}", "{\"cwd\":", &"[".repeat(100_000)].map(str::to_owned).to_vec();
        payloads.extend(["7", "null", "[\"ls\"]"].map(|command| shell.replace("\"COMMAND\"", command)));
        payloads.push(shell.replace(home.path("project").to_str().unwrap(), "relative"));
        for payload in payloads {
            let Event::Settled(reply) = read_event(&home.machine, agent, &payload) else {
                panic!("{payload}")
            };
            let message =
                reply.stdout.split('"').find(|text| text.starts_with("Sayso cannot read this call")).unwrap();
            assert_eq!(reply, agent.refusal(message));
        }
    }
}

#[test]
fn a_path_that_gemini_would_change_is_denied_or_pinned() {
    let home = Home::new();
    for path in ["%2eenv", "@.env", ".e\0nv", "file:///etc/passwd"] {
        let payload = home.payload(Gemini, "read_file", json!({ "file_path": path }));
        assert_eq!(home.settled(Gemini, &payload)["decision"], "deny");
    }
    let edit = json!({ "file_path": "config", "old_string": "a", "new_string": "b" });
    let reply = home.approve(home.call(Gemini, &home.payload(Gemini, "replace", edit.clone())), false);
    assert_eq!(
        reply["hookSpecificOutput"]["tool_input"],
        with(edit, json!({ "file_path": home.path("project/config") }))
    );
}

#[test]
fn the_agents_own_questions_are_left_to_it() {
    let home = Home::new();
    for (agent, tool) in [
        (Claude, "ExitPlanMode"),
        (Claude, "AskUserQuestion"),
        (Codex, "request_user_input"),
        (Gemini, "ask_user"),
        (Copilot, "ask_user"),
    ] {
        assert_eq!(home.settled(agent, &home.payload(agent, tool, json!({}))), Value::Null);
    }
    assert_eq!(
        home.settled(Opencode, &home.payload(Opencode, "question", json!({}))),
        json!({ "decision": "defer" })
    );
}

#[test]
fn a_new_prompt_names_its_session() {
    let home = Home::new();
    let named =
        |event: &str| json!({ "hook_event_name": event, "session_id": "s", "prompt": "go", "cwd": "/" });
    for (agent, payload) in [
        (Claude, named("UserPromptSubmit")),
        (Codex, named("UserPromptSubmit")),
        (Gemini, named("BeforeAgent")),
        (Copilot, json!({ "sessionId": "s", "prompt": "go" })),
        (Opencode, json!({ "prompted": "s" })),
    ] {
        assert!(
            matches!(home.event(agent, &payload), Event::NewPrompt { session, skill: None } if session == "s")
        );
    }
}

#[test]
fn the_project_stays_where_the_agent_was_started() {
    for (agent, variable) in
        [(Claude, "CLAUDE_PROJECT_DIR"), (Gemini, "GEMINI_PROJECT_DIR"), (Copilot, "COPILOT_PROJECT_DIR")]
    {
        let mut home = Home::new();
        home.machine = home.machine.clone().with_variable(variable, "/started");
        assert_eq!(home.call(agent, &home.shell(agent, "ls")).requests[0].project, Some("/started".into()));
    }
    let home = Home::new();
    let request = &home
        .call(Opencode, &home.payload(Opencode, "bash", json!({ "command": "ls", "workdir": "/srv" })))
        .requests[0];
    assert_eq!((request.cwd.to_str(), request.project.clone()), (Some("/srv"), Some(home.path("project"))));
}

#[test]
fn the_agents_own_mode_is_passed_on() {
    let home = Home::launched(&["copilot", "--plan"]);
    let mode = |agent, more| home.call(agent, &with(home.shell(agent, "ls"), more)).requests[0].agent_mode;
    assert_eq!(mode(Claude, json!({ "permission_mode": "acceptEdits" })), AgentMode::AcceptEdits);
    assert_eq!(mode(Claude, json!({ "permission_mode": "plan" })), AgentMode::Plan);
    assert_eq!(mode(Claude, json!({ "permission_mode": "bypassPermissions" })), AgentMode::Unasked);
    assert_eq!(mode(Opencode, json!({ "agent": "plan" })), AgentMode::Plan);
    assert_eq!(mode(Copilot, json!({})), AgentMode::Plan);
    home.write(
        ".copilot/session-state/s/events.jsonl",
        json!({ "type": "session.mode_changed", "data": { "newMode": "interactive" } }),
    );
    assert_eq!(mode(Copilot, json!({})), AgentMode::Normal);
}

#[test]
fn claude_codes_own_sandbox_hinders_a_rewrite_unless_the_call_leaves_it() {
    let home = Home::new();
    home.write(".claude/settings.json", json!({ "sandbox": { "enabled": true } }));
    let inside = home.call(Claude, &home.shell(Claude, "ls"));
    assert_eq!((inside.requests[0].sandbox, inside.hindrance.is_some()), (SandboxUse::Unable, true));
    let leaving = home.call(
        Claude,
        &home.payload(Claude, "Bash", json!({ "command": "ls", "dangerouslyDisableSandbox": true })),
    );
    assert_eq!(
        (leaving.requests[0].sandbox, leaving.hindrance.is_some()),
        (SandboxUse::OutsideAgents, false)
    );
    assert_eq!(
        said(&inside.approve(&home.machine, false, None, Some("no vars")))["hookSpecificOutput"]["additionalContext"],
        "no vars"
    );
}

#[test]
fn a_browser_shell_is_judged_by_its_command_and_never_rewritten() {
    let home = Home::new();
    let input = json!({ "command": "frob" });
    let call = |agent| home.call(agent, &home.payload(agent, "browser_shell", input.clone()));
    for agent in Agent::ALL {
        assert_eq!(brief(&home, agent, "browser_shell", input.clone()), "browser_shell frob");
        assert!(call(agent).shell().is_none());
    }
    for (permission, binds) in [("browser_shell", true), ("browser_*", true), ("browser_open", false)] {
        home.write("project/opencode.json", json!({ "permission": { permission: "deny" } }));
        assert_eq!(call(Opencode).requests[0].agent_match.is_some(), binds, "{permission}");
    }
}
