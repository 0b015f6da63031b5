use std::fs;
use std::os::unix::fs::symlink;

use sayso_agents::{Agent, AgentError, OwnPrompt, plan_connect, plan_disconnect};
use serde_json::{Value, json};

use crate::home::Home;

const CLAUDE: &str = ".claude/settings.json";

pub fn connect(home: &Home, agent: Agent) {
    plan_connect(&home.machine, agent, OwnPrompt::Unchanged).unwrap().apply().unwrap();
}

fn disconnect(home: &Home, agent: Agent) {
    plan_disconnect(&home.machine, agent).unwrap().apply().unwrap();
}

fn parsed(home: &Home, name: &str) -> Value {
    serde_json::from_str(&home.read(name)).unwrap()
}

#[test]
fn connecting_is_safe_to_repeat_and_disconnecting_leaves_no_file() {
    for agent in Agent::ALL {
        let home = Home::new();
        let plan = plan_connect(&home.machine, agent, OwnPrompt::Remove).unwrap();
        assert!(plan.changes.iter().all(|change| !change.path.exists()));
        assert!(plan.changes[0].diff.contains(home.path("bin/sayso").to_str().unwrap()));
        plan.apply().unwrap();
        assert_eq!(plan_connect(&home.machine, agent, OwnPrompt::Unchanged).unwrap().changes, []);
        disconnect(&home, agent);
        assert!(plan.changes.iter().all(|change| !change.path.exists()));
        assert_eq!(plan_disconnect(&home.machine, agent).unwrap().changes, []);
    }
}

#[test]
fn the_hook_fails_closed_and_outwaits_our_deadline() {
    let home = Home::new();
    connect(&home, Agent::Claude);
    let command = format!("{} hook claude", home.path("bin/sayso").display());
    let handler = json!({ "type": "command", "command": command, "timeout": 86_400, "onFailure": "block",
        "statusMessage": "Waiting for Sayso" });
    assert_eq!(parsed(&home, CLAUDE)["hooks"]["PreToolUse"], json!([{ "matcher": "*", "hooks": [handler] }]));
    assert!(sayso_agents::PATIENCE.as_secs() < 86_400);
}

#[test]
fn disconnecting_gives_back_the_same_bytes() {
    let theirs = r#"{"matcher":"Bash","hooks":[{"type":"command","command":"lint"}]}"#;
    for text in [
        String::new(),
        "{}".to_owned(),
        "{\"hooks\": {}}\n".to_owned(),
        "\u{feff}{\r\n\t// mine é\r\n\t\"model\": \"x\", /* too */\r\n}\r\n".to_owned(),
        format!(r#"{{"env":{{"KEY":"hunter2"}},"hooks":{{"PreToolUse":[{theirs}],"UserPromptSubmit":[]}}}}"#),
    ] {
        let home = Home::new();
        home.write(CLAUDE, &text);
        connect(&home, Agent::Claude);
        let connected = home.read(CLAUDE);
        for kept in ["\u{feff}", "// mine é\r\n", "/* too */", "\"lint\""] {
            assert_eq!(connected.contains(kept), text.contains(kept), "{connected}");
        }
        let notes = fs::read_dir(home.machine.paths().data().join("connections")).unwrap();
        assert!(
            notes
                .map(|note| fs::read_to_string(note.unwrap().path()).unwrap())
                .all(|note| !note.contains("hunter2"))
        );
        disconnect(&home, Agent::Claude);
        assert_eq!(home.read(CLAUDE), text);
    }
}

#[test]
fn a_trailing_comma_is_taken_out_so_that_the_agent_reads_the_hook() {
    let home = Home::new();
    home.write(CLAUDE, "{\n  \"model\": \"x\",\n}\n");
    let plan = plan_connect(&home.machine, Agent::Claude, OwnPrompt::Unchanged).unwrap();
    assert!(plan.notes[0].starts_with("This also removes a trailing comma."), "{:?}", plan.notes);
    plan.apply().unwrap();
    assert_eq!(parsed(&home, CLAUDE)["model"], "x");
    assert_eq!(sayso_agents::status(&home.machine, Agent::Claude, None).health, sayso_agents::Health::Live);
}

#[test]
fn disconnecting_keeps_what_the_person_changed_since() {
    let home = Home::new();
    connect(&home, Agent::Claude);
    let mut settings = parsed(&home, CLAUDE);
    settings["model"] = "x".into();
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(json!({ "command": "lint" }));
    home.write(CLAUDE, format!("{settings:#}"));
    disconnect(&home, Agent::Claude);
    let hooks = json!({ "PreToolUse": [{ "matcher": "*", "hooks": [{ "command": "lint" }] }] });
    assert_eq!(parsed(&home, CLAUDE), json!({ "hooks": hooks, "model": "x" }));
}

#[test]
fn an_older_hook_is_replaced_and_a_link_on_the_path_is_preferred() {
    let mut home = Home::new();
    home.write(
        CLAUDE,
        json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "command": "sayso hook claude" }] }] } }),
    );
    fs::create_dir(home.path("my tools")).unwrap();
    symlink(home.path("bin/sayso"), home.path("my tools/sayso")).unwrap();
    home.machine = home.machine.clone().with_variable("PATH", home.path("my tools"));
    connect(&home, Agent::Claude);
    let groups = &parsed(&home, CLAUDE)["hooks"]["PreToolUse"];
    assert_eq!(groups.as_array().unwrap().len(), 1);
    assert_eq!(
        groups[0]["hooks"][0]["command"],
        format!("'{}' hook claude", home.path("my tools/sayso").display())
    );
}

#[test]
fn a_linked_file_stays_linked() {
    let home = Home::new();
    fs::create_dir(home.path(".claude")).unwrap();
    symlink(home.write("dotfiles/claude.json", "{}"), home.path(CLAUDE)).unwrap();
    connect(&home, Agent::Claude);
    assert!(home.path(CLAUDE).is_symlink() && home.read("dotfiles/claude.json").contains("hook claude"));
}

#[test]
fn a_file_that_is_broken_foreign_or_changed_is_left_alone() {
    for (agent, file, text, problem) in [
        (Agent::Claude, CLAUDE, "{\n\"a\": 1\n\"b\": 2}", "line 2"),
        (Agent::Claude, CLAUDE, "[]", "not a JSON object"),
        (Agent::Claude, CLAUDE, r#"{"hooks": []}"#, "`hooks` is not an object"),
        (Agent::Claude, CLAUDE, r#"{"hooks": {}, "hooks": {}}"#, "appears twice"),
        (Agent::Codex, ".codex/config.toml", "a = 1\nb =", "line 2"),
        (Agent::Opencode, ".config/opencode/plugins/sayso.js", "// mine", "Sayso did not write it"),
    ] {
        let home = Home::new();
        home.write(file, text);
        let error = plan_connect(&home.machine, agent, OwnPrompt::Unchanged).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
    let home = Home::new();
    let plan = plan_connect(&home.machine, Agent::Claude, OwnPrompt::Unchanged).unwrap();
    let path = home.write(CLAUDE, "{}");
    assert_eq!((plan.apply(), home.read(CLAUDE)), (Err(AgentError::Changed { path }), "{}".to_owned()));
}

#[test]
fn codex_keeps_trusting_the_persons_hook_when_ours_makes_way() {
    let (home, config) = (Home::new(), ".codex/config.toml");
    let original = "# mine\r\nmodel = 'x'\r\n";
    home.write(config, original);
    connect(&home, Agent::Codex);
    assert!(home.read(config).starts_with(original));

    let mut hooks = parsed(&home, ".codex/hooks.json");
    hooks["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json!({ "hooks": [{ "command": "lint" }] }));
    let path = home.write(".codex/hooks.json", hooks);
    let trust = |group: u8| {
        format!(
            "\r\n[hooks.state.\"{}:pre_tool_use:{group}:0\"]\r\ntrusted_hash = 'theirs'\r\n",
            path.display()
        )
    };
    home.write(config, home.read(config) + &trust(1));
    disconnect(&home, Agent::Codex);
    assert_eq!(home.read(config), format!("{original}{}", trust(0)));
}

#[test]
fn geminis_own_prompt_goes_only_on_request_and_with_a_warning() {
    let (home, policy) = (Home::new(), ".gemini/policies/sayso.toml");
    for (wish, removed) in [
        (OwnPrompt::Unchanged, false),
        (OwnPrompt::Remove, true),
        (OwnPrompt::Unchanged, true),
        (OwnPrompt::Keep, false),
    ] {
        let plan = plan_connect(&home.machine, Agent::Gemini, wish).unwrap();
        plan.apply().unwrap();
        let warned = plan.notes.iter().any(|note| note.contains("unasked"));
        assert_eq!((home.path(policy).exists(), warned), (removed, removed));
    }
}
