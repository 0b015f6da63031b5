//! An agent's own rules on each call.

use sayso_agents::Agent::{self, Claude, Codex, Copilot, Gemini, Opencode};
use sayso_policy::SandboxUse;
use serde_json::{Value, json};

use crate::home::{Home, lines, with};

fn enforced(home: &Home, agent: Agent) -> Vec<String> {
    lines(&home.call(agent, &home.shell(agent, "ls")).requests[0].agent_rules)
}

/// `deny` or `ask` if one of the agent's rules matches, `doubt` if the call must stay as it is, or `pass`.
fn outcome(home: &Home, agent: Agent, payload: &Value) -> String {
    let call = home.call(agent, payload);
    match (&call.requests[0].agent_match, &call.hindrance) {
        (_, Some(_)) => "doubt".to_owned(),
        (Some(rule), None) => rule.action.to_string(),
        (None, None) => "pass".to_owned(),
    }
}

/// Each row is an outcome and a line.
#[track_caller]
fn check(home: &Home, agent: Agent, rows: &[&str]) {
    let judged = rows.iter().map(|row| {
        let line = row.split_once(' ').unwrap().1;
        format!("{} {line}", outcome(home, agent, &home.shell(agent, line)))
    });
    assert_eq!(judged.collect::<Vec<_>>(), rows);
}

fn opencode_2(home: &Home, tool: &str, input: Value) -> Value {
    json!({ "event": { "tool": tool, "sessionID": "s", "input": input }, "directory": home.path("project") })
}

#[test]
fn claude_codes_come_from_every_file_and_its_flags() {
    let home = Home::launched(&[
        "claude",
        "--disallowedTools",
        "Bash(git push *),NotebookEdit",
        "Bash(curl:*)",
        "--settings",
        r#"{"permissions":{"deny":["Bash(scp *)"]}}"#,
    ]);
    let deny = ["Bash(rm *)", "TodoWrite", "WebFetch(domain:a.test)"];
    home.write(".claude/settings.json", json!({ "permissions": { "allow": ["Bash(rm *)"], "deny": deny } }));
    let ask = ["Read(./.env)", "Edit(keys/**)", "Bash(rm a)", "Bash(make)"];
    home.write("project/.claude/settings.local.json", json!({ "permissions": { "ask": ask } }));
    assert_eq!(enforced(&home, Claude), ["ask read **/.env", "ask write **/keys/**"]);
    check(
        &home,
        Claude,
        &["deny rm a", "deny git push", "deny curl a", "deny scp a b", "ask make", "pass ls"],
    );
}

#[test]
fn claude_codes_commands_match_as_they_do_there() {
    let cases: &[(&str, &[&str])] = &[
        ("* | nc -l*", &["pass ls -la", "deny a |nc -lp", "deny b; a | nc -l", "deny echo 'a | nc -l'"]),
        ("> /dev/*", &["pass ls 2>/dev/null", "pass ls > /dev/null", "deny > /dev/null"]),
        ("git push * :*", &["pass git push origin main", "pass git push origin :old"]),
        ("a * x:*", &["pass a b x", "deny a * x y"]),
        ("curl * | sh", &["deny A=1 curl a 2>&1 | sh > b", "pass curl a", "pass b && curl a | sh"]),
        ("a && b", &["deny a&&b", "pass a", "pass a && b c"]),
        ("echo a > b", &["deny echo a > b", "pass echo a"]),
        ("* > b", &["pass echo a > b"]),
        ("a * b *", &["deny a 1 b 2", "pass a 1 b"]),
        ("a \\* *", &["deny a * b", "pass a b c"]),
        ("a '\\(b\\)'", &["deny a '(b)'"]),
        ("*WORD*", &["deny echo 'a\nWORD'", "pass echo word", "pass a # WORD", "pass cat <<E\nWORD\nE"]),
        ("rm -rf $HOME", &["deny rm -rf \"$HOME\"", "pass rm -rf $HOME/a"]),
        ("rm -rf /:*", &["deny rm -rf / a", "pass rm -rf /tmp", "pass rm -fr /"]),
        ("frob *", &["deny f() { frob; }", "deny a `frob`", "deny cat <<E\n$(frob)\nE", "deny fr\\ob"]),
        ("frob *", &["deny a `b \\`frob x\\``", "deny X=frob; $X", "deny time /bin/frob", "deny ! frob"]),
        ("frob *", &["deny sudo -u a env -i A=1 frob", "deny flock a -c 'frob x'", "deny watch 'a; frob'"]),
        ("frob *", &["deny timeout --signal KILL 5 frob", "deny env -S 'frob x'", "deny nice -5 frob"]),
        ("frob *", &["pass command -v frob", "pass xargs -I {} echo frob", "pass sh -c frob", "pass frobs"]),
    ];
    for (pattern, rows) in cases {
        let home = Home::new();
        home.write(
            ".claude/settings.json",
            json!({ "permissions": { "deny": [format!("Bash({pattern})")] } }),
        );
        check(&home, Claude, rows);
    }
}

#[test]
fn a_command_behind_too_many_wrappers_is_left_to_claude_code() {
    let home = Home::new();
    home.write(".claude/settings.json", json!({ "permissions": { "deny": ["Bash(frob *)"] } }));
    check(&home, Claude, &[&format!("doubt {}frob", "nice ".repeat(40))]);
}

#[test]
fn a_path_that_sayso_cannot_read_hinders_only_lines_that_name_it() {
    let home = Home::new();
    home.write(".claude/settings.json", json!({ "permissions": { "deny": ["Read(vault[)"] } }));
    check(&home, Claude, &["pass ls", "doubt cat vault"]);
}

#[test]
fn codex_splits_only_a_plain_line() {
    let home = Home::new();
    let rules = "prefix_rule(pattern=['git', ['push', '*']], decision='forbidden')\n\
        prefix_rule(pattern=[['bash', 'zsh'], '-lc'], decision='prompt')";
    home.write(".codex/rules/a.rules", rules);
    let required = "[rules]\nprefix_rules = [{ pattern = [{ token = 'a' }, { any_of = ['b', 'c'] }], decision = 'prompt' }]";
    home.write("root/etc/codex/requirements.toml", required);
    let rows =
        ["deny ls | /bin/git 'push'", "deny git '*'", "pass git log", "ask ls > b", "ask a c", "pass a d"];
    check(&home, Codex, &rows);
}

#[test]
fn a_relative_path_also_holds_from_where_the_agent_was_started() {
    let home = Home::new();
    home.write(
        "project/app/.claude/settings.json",
        json!({ "permissions": { "deny": ["Read(config/keys)"] } }),
    );
    let call = home.call(Claude, &with(home.shell(Claude, "ls"), json!({ "cwd": home.path("project/app") })));
    let absolute = format!("deny read {}", home.path("project/app/config/keys").display());
    assert_eq!(lines(&call.requests[0].agent_rules), [&absolute, "deny read config/keys"]);
}

#[test]
fn copilots_come_from_its_flags_and_its_denied_urls() {
    let home = Home::launched(&[
        "copilot",
        "--deny-tool=shell(git push), write(.env)",
        "--deny-tool",
        "notes(save)",
        "--deny-url",
        "https://a.test/x",
    ]);
    home.write("project/.github/copilot/settings.json", json!({ "deniedUrls": ["*.b.test"] }));
    assert_eq!(enforced(&home, Copilot), ["deny tool mcp__notes__save"]);
    let view = home.call(Copilot, &home.payload(Copilot, "view", json!({ "path": "a" })));
    let expected = ["deny domain *.b.test", "deny write **/.env", "deny tool mcp__notes__save"];
    assert_eq!(lines(&view.requests[0].agent_rules), expected);
    let rows = [
        "deny git -C a push b",
        "pass git pull",
        "deny curl https://a.test/x/?q",
        "pass curl https://a.test/y",
        "deny wget https://c.b.test/d",
        "pass echo https://a.test/x",
    ];
    check(&home, Copilot, &rows);
    let fetch = |url| outcome(&home, Copilot, &home.payload(Copilot, "web_fetch", json!({ "url": url })));
    assert_eq!([fetch("https://A.test/x"), fetch("https://a.test/y")], ["deny", "pass"]);
}

#[test]
fn opencodes_files_and_agents_merge_as_in_each_version() {
    let home = Home::new();
    home.write(
        ".config/opencode/opencode.json",
        json!({ "permission": { "bash": { "git *": "deny", "git rm *": "deny" } } }),
    );
    let build = json!({ "build": { "permission": { "bash": { "git push *": "ask" } } } });
    home.write(
        "project/opencode.jsonc",
        json!({ "permission": { "bash": { "git *": "allow" } }, "agent": build }),
    );
    home.write(
        "project/.opencode/agents/build.md",
        "---\ndescription: builds: all\npermission:\n  bash:\n    make ?: deny\n---",
    );
    check(
        &home,
        Opencode,
        &["pass git log", "deny git rm a", "ask git push", "deny make a", "pass make all"],
    );
    assert_eq!(
        outcome(&home, Opencode, &opencode_2(&home, "shell", json!({ "command": "git rm a" }))),
        "pass"
    );
}

#[test]
fn opencode_sees_commands_as_they_are_written() {
    let home = Home::new();
    let bash = json!({ "frob *": "deny", "~/bin/zap *": "deny" });
    home.write("project/opencode.json", json!({ "permission": { "bash": bash } }));
    check(&home, Opencode, &["deny a `b; frob \\$c`", "pass a `b \\$c`", "pass time frob", "pass 'frob'"]);
    let zap = opencode_2(&home, "shell", json!({ "command": "~/bin/zap a" }));
    assert_eq!(outcome(&home, Opencode, &zap), "deny");
}

#[test]
fn opencodes_hold_for_each_tool_and_for_folders_outside() {
    let home = Home::new();
    let permission = json!({
        "*": "ask", "external_directory": "deny", "db_drop": "ask", "read": { "src/*.key": "ask" },
        "edit": { "*.lock": "deny" }, "grep": { "pass*": "ask" }, "webfetch": { "https://a.test/x*": "deny" },
    });
    home.write("project/opencode.json", json!({ "permission": permission }));
    check(
        &home,
        Opencode,
        &["pass ls /etc", "pass cat src/a.key", "deny cat ../a", "deny cd /", "pass cd src"],
    );
    for (expected, tool, input) in [
        ("ask", "db_drop", json!({})),
        ("pass", "db_list", json!({})),
        ("ask", "read", json!({ "filePath": "src/a/b.key" })),
        ("pass", "read", json!({ "filePath": "b.key" })),
        ("deny", "read", json!({ "filePath": "/etc/hosts" })),
        ("deny", "write", json!({ "filePath": "a/b.lock" })),
        ("ask", "grep", json!({ "pattern": "password" })),
        ("deny", "glob", json!({ "pattern": "*", "path": "/etc" })),
        ("deny", "webfetch", json!({ "url": "https://a.test/x/y" })),
        ("pass", "webfetch", json!({ "url": "https://a.test/y" })),
        ("deny", "bash", json!({ "command": "ls", "workdir": "/etc" })),
    ] {
        assert_eq!(
            outcome(&home, Opencode, &home.payload(Opencode, tool, input.clone())),
            expected,
            "{input}"
        );
    }
}

#[test]
fn a_list_that_denies_all_other_commands_stops_the_rewrite_until_it_names_sayso() {
    let wrapper = |home: &Home| format!("{} exec", home.path("bin/sayso").canonicalize().unwrap().display());
    let home = Home::new();
    let allow = |more: &str| {
        let bash = json!({ "*": "deny", "git *": "allow", format!("{more} *"): "allow" });
        home.write("project/opencode.json", json!({ "permission": { "bash": bash } }));
        let allowed = ["git", more].map(|start| format!("run_shell_command({start})"));
        home.write(".gemini/settings.json", json!({ "tools": { "allowed": allowed } }));
    };
    for agent in [Opencode, Gemini] {
        allow("make");
        check(&home, agent, &["deny ls", "deny git log; ls"]);
        let hindrance = home.call(agent, &home.shell(agent, "git log")).hindrance.unwrap();
        assert!(hindrance.fix.contains(&wrapper(&home)), "{hindrance:?}");
        allow(&wrapper(&home));
        check(&home, agent, &["deny ls", "pass git log"]);
    }
}

#[test]
fn a_rule_that_cannot_be_followed_leaves_the_call_to_the_agent() {
    let in_one_mode = "[[rule]]\ncommandPrefix = 'git push'\nmodes = ['yolo']\ndecision = 'deny'";
    for (agent, file, text, reply) in [
        (Claude, ".claude/settings.json", "{ \"permissions\": ", Value::Null),
        (Claude, "project/.claude/settings.json", r#"{ "permissions": { "deny": "Bash" } }"#, Value::Null),
        (
            Codex,
            ".codex/rules/a.rules",
            "for x in [\"git\"]:\n  prefix_rule(pattern=[x], decision=\"forbidden\")",
            Value::Null,
        ),
        (Gemini, ".gemini/policies/a.toml", in_one_mode, Value::Null),
        (Copilot, ".copilot/settings.json", "[", Value::Null),
        (
            Opencode,
            "project/.opencode/agents/build.md",
            "---\npermission:\n  bash: [deny\n---",
            json!({ "decision": "defer" }),
        ),
    ] {
        let home = Home::new();
        home.write(file, text);
        let call = home.call(agent, &home.shell(agent, "git push"));
        assert_eq!(
            (call.requests[0].sandbox, call.hindrance.is_some()),
            (SandboxUse::Unable, true),
            "{file}"
        );
        assert_eq!(home.approve(call, true), reply, "{file}");
    }
}

#[test]
fn geminis_regular_expressions_see_the_arguments_as_json() {
    let cases: &[(&str, &[&str])] = &[
        ("commandRegex = 'git (push|pull)'", &["pass git log", "deny ls; git pull", "deny eval 'git push'"]),
        ("commandRegex = 'git|ls'", &["deny ls", "pass echo ls"]),
        ("commandRegex = 'lsx?\"'", &["deny ls", "pass ls -l"]),
        ("commandRegex = '^git'", &["pass git log"]),
        ("commandRegex = 'git (?!log)'", &["pass git push"]),
        ("commandRegex = 'find .* {} \\>'", &["deny find -exec a {} > b", "pass find ."]),
        ("commandRegex = 'git \\Q+\\E'", &["doubt git log", "pass ls"]),
        ("argsPattern = '\\.env\\b'", &["deny cat .env", "pass cat .envoy"]),
        ("commandPrefix = 'git '", &["pass git log"]),
        ("commandPrefix = 'git push'\nmodes = ['plan']", &["doubt git push", "pass git log"]),
        ("modes = ['plan']", &["pass git push"]),
    ];
    for (condition, rows) in cases {
        let home = Home::new();
        home.write(".gemini/policies/a.toml", format!("[[rule]]\n{condition}\ndecision = 'deny'"));
        check(&home, Gemini, rows);
    }
}

#[test]
fn a_worktree_obeys_the_local_settings_of_its_main_checkout() {
    let home = Home::new();
    home.write("project/.claude/settings.local.json", json!({ "permissions": { "deny": ["Bash(rm *)"] } }));
    home.write("tree/.git", format!("gitdir: {}\n", home.path("project/.git/worktrees/tree").display()));
    let call = home.call(Claude, &with(home.shell(Claude, "rm a"), json!({ "cwd": home.path("tree") })));
    assert_eq!(call.requests[0].agent_match.as_ref().unwrap().pattern, "Bash(rm *)");
}

#[test]
fn a_gemini_extensions_deny_holds_once_our_policy_outranks_it() {
    let home = Home::new();
    home.write(
        ".gemini/extensions/a/policies/a.toml",
        "[[rule]]\ntoolName = 'write_file'\nargsPattern = 'lock\"'\ndecision = 'deny'",
    );
    home.write(".gemini/policies/sayso.toml", "");
    let write =
        |path| outcome(&home, Gemini, &home.payload(Gemini, "write_file", json!({ "file_path": path })));
    assert_eq!([write("a.lock"), write("a")], ["deny", "pass"]);
}

#[test]
fn kilo_holds_its_code_agent_to_the_rules_for_build() {
    let home = Home::new();
    home.write(
        "project/kilo.json",
        json!({ "agent": { "build": { "permission": { "bash": { "mkdir *": "deny" } } } } }).to_string(),
    );
    let as_agent = |name| {
        outcome(&home, Agent::Kilo, &with(home.shell(Agent::Kilo, "mkdir d"), json!({ "agent": name })))
    };
    assert_eq!([as_agent("code"), as_agent("debug")], ["deny", "pass"]);
}

#[test]
fn qwens_rule_on_every_edit_also_holds_for_what_a_command_writes() {
    let home = Home::new();
    home.write(".qwen/settings.json", json!({ "permissions": { "ask": ["replace"] } }).to_string());
    assert!(
        enforced(&home, Agent::Qwen).iter().any(|rule| rule.starts_with("ask write **")),
        "{:?}",
        enforced(&home, Agent::Qwen)
    );
}
