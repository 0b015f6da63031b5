//! An agent's own rules on each call.

use sayso_agents::Agent::{self, Claude, Codex, Copilot, Gemini, Opencode};
use sayso_policy::SandboxUse;
use serde_json::{Value, json};

use crate::home::{Home, lines, with};

fn enforced(home: &Home, agent: Agent) -> Vec<String> {
    lines(&home.call(agent, &home.shell(agent, "ls")).requests[0].agent_rules)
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
    home.write(
        ".claude/settings.json",
        json!({ "permissions": { "allow": ["Bash(rm *)"], "deny": ["Bash(rm *)", "TodoWrite"] } }),
    );
    home.write("project/.claude/settings.local.json", json!({ "permissions": { "ask": ["Read(./.env)"] } }));
    let expected = [
        "ask read **/.env",
        "deny command rm *",
        "deny command git push *",
        "deny command curl *",
        "deny command scp *",
    ];
    assert_eq!(enforced(&home, Claude), expected);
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
    let expected = [
        "deny domain *.b.test",
        "deny command git push",
        "deny write **/.env",
        "deny tool mcp__notes__save",
        "deny domain a.test",
    ];
    assert_eq!(enforced(&home, Copilot), expected);
}

#[test]
fn opencodes_keep_their_order_across_files_and_agents() {
    let home = Home::new();
    home.write(
        ".config/opencode/opencode.json",
        json!({ "permission": { "bash": { "*": "deny", "rm *": "deny" } } }),
    );
    let build = json!({ "build": { "permission": { "bash": { "git push *": "ask" } } } });
    home.write("project/opencode.jsonc", json!({ "permission": { "bash": "allow" }, "agent": build }));
    assert_eq!(
        enforced(&home, Opencode),
        [
            "deny command *",
            "allow command cd",
            "allow command *",
            "deny command rm *",
            "ask command git push *"
        ]
    );
}

#[test]
fn a_rule_that_cannot_be_followed_leaves_the_call_to_the_agent() {
    let regex =
        "[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = \"git (push|pull)\"\ndecision = \"deny\"";
    for (agent, file, text, reply) in [
        (Claude, ".claude/settings.json", "{ \"permissions\": ", Value::Null),
        (Claude, "project/.claude/settings.json", r#"{ "permissions": { "deny": "Bash" } }"#, Value::Null),
        (
            Codex,
            ".codex/rules/a.rules",
            "for x in [\"git\"]:\n  prefix_rule(pattern=[x], decision=\"forbidden\")",
            Value::Null,
        ),
        (Gemini, ".gemini/policies/a.toml", regex, Value::Null),
        (Copilot, ".copilot/settings.json", "[", Value::Null),
        (
            Opencode,
            "project/opencode.json",
            r#"{ "permission": { "bash": { "git p?sh": "deny" } } }"#,
            json!({ "decision": "defer" }),
        ),
        (
            Opencode,
            "project/.opencode/agents/build.md",
            "---\npermission:\n  bash: deny\n---",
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
fn a_regular_expression_hinders_only_the_commands_that_it_could_match() {
    for (regex, hindered) in
        [("git (push|pull)", false), ("git|ls", true), ("lsx?", true), (".*", true), ("ls -l", true)]
    {
        let home = Home::new();
        home.write(
            ".gemini/policies/a.toml",
            format!("[[rule]]\ncommandRegex = '{regex}'\ndecision = 'deny'"),
        );
        assert_eq!(home.call(Gemini, &home.shell(Gemini, "ls")).hindrance.is_some(), hindered, "{regex}");
    }
}

#[test]
fn a_rule_on_a_whole_pipeline_hinders_only_lines_like_it() {
    let home = Home::new();
    home.write(".claude/settings.json", json!({ "permissions": { "deny": ["Bash(curl * | sh)"] } }));
    let hindered = |line| home.call(Claude, &home.shell(Claude, line)).hindrance.is_some();
    assert_eq!((hindered("curl a.test | sh"), hindered("ls")), (true, false));
}

#[test]
fn a_worktree_obeys_the_local_settings_of_its_main_checkout() {
    let home = Home::new();
    home.write("project/.claude/settings.local.json", json!({ "permissions": { "deny": ["Bash(rm *)"] } }));
    home.write("tree/.git", format!("gitdir: {}\n", home.path("project/.git/worktrees/tree").display()));
    let call = home.call(Claude, &with(home.shell(Claude, "ls"), json!({ "cwd": home.path("tree") })));
    assert_eq!(lines(&call.requests[0].agent_rules), ["deny command rm *"]);
}

#[test]
fn a_gemini_extensions_deny_holds_once_our_policy_outranks_it() {
    let home = Home::new();
    home.write(
        ".gemini/extensions/a/policies/a.toml",
        "[[rule]]\ntoolName = 'write_file'\ndecision = 'deny'",
    );
    home.write(".gemini/policies/sayso.toml", "");
    let call = home.call(Gemini, &home.payload(Gemini, "write_file", json!({ "file_path": "a" })));
    assert_eq!(lines(&call.requests[0].agent_rules), ["deny tool write_file"]);
}
