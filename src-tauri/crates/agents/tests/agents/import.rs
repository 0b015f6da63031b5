use sayso_agents::{Agent, ImportPreview, ImportSource, preview_import};
use sayso_policy::{Rule, RuleKind, Settings, Verdict};
use serde_json::json;

use crate::home::{Home, lines};

fn preview(home: &Home, agent: Agent, settings: &Settings) -> ImportPreview {
    preview_import(&home.machine, &ImportSource::Agent { agent }, Some(&home.path("project")), settings)
        .unwrap()
}

#[track_caller]
fn check(home: &Home, agent: Agent, rules: &[&str], skipped: &[&str]) {
    let preview = preview(home, agent, &Settings::default());
    assert_eq!(lines(&preview.rules), rules);
    assert_eq!(preview.skipped.iter().map(|skipped| skipped.rule.as_str()).collect::<Vec<_>>(), skipped);
}

#[test]
fn claude_codes_deny_first_order_becomes_last_match() {
    let home = Home::new();
    let allow = [
        "Bash(git:*)",
        "Bash(npm test)",
        "WebFetch(domain:a.test)",
        "mcp__notes",
        "WebSearch",
        "Edit(*.md)",
        "Agent(Plan)",
    ];
    let deny = ["Bash(git push *)", "Read(.env)", "Read(//etc/ssl/)", "Read(~/keys/**)", "NotebookEdit"];
    home.write(".claude/settings.json", json!({ "permissions": { "deny": deny, "allow": allow } }));
    home.write(
        "project/.claude/settings.json",
        json!({ "permissions": { "allow": ["Bash(git push:*)"], "ask": ["Edit(/infra/**)"] } }),
    );
    let rules = [
        "allow command git *",
        "allow command npm test =",
        "allow domain a.test",
        "allow tool mcp__notes__*",
        "allow tool WebSearch",
        "allow write **/*.md",
        "allow command git push * @",
        "ask write infra/** @",
        "deny command git push *",
        "deny read **/.env",
        "deny read /etc/ssl/**",
        "deny read ~/keys/**",
    ];
    check(&home, Agent::Claude, &rules, &["allow Agent(Plan)", "deny NotebookEdit"]);
}

#[test]
fn codexs_choices_become_one_rule_each() {
    let home = Home::new();
    let file = "# mine\r\nprefix_rule(\r\n  pattern = ['git', [\"push\", \"reset\"]],  # both\r\n  decision = \"forbidden\",\r\n)\r\n\
        prefix_rule(pattern=[\"git\"])\r\nprefix_rule(pattern=[\"echo\", \"a b\"], decision=\"prompt\")\r\n\
        prefix_rule(pattern=[\"rm\", \"*\"], decision=\"allow\")\r\nx = 1\r\n";
    let path = home.write(".codex/rules/default.rules", format!("\u{feff}{file}"));
    let rules =
        ["allow command git", "ask command echo 'a b'", "deny command git push", "deny command git reset"];
    check(
        &home,
        Agent::Codex,
        &rules,
        &[r#"allow prefix_rule(["rm","*"])"#, &format!("{} from line 9", path.display())],
    );
}

#[test]
fn geminis_priorities_become_an_order() {
    let home = Home::new();
    let rule = |conditions: &str, decision: &str, priority: u32| {
        format!("[[rule]]\n{conditions}\ndecision = '{decision}'\npriority = {priority}\n")
    };
    let policies = [
        rule("toolName = 'run_shell_command'\ncommandPrefix = ['git log', 'git diff']", "allow", 900),
        rule("toolName = 'run_shell_command'\ncommandPrefix = 'git'", "deny", 10),
        rule("mcpName = 'notes'", "ask_user", 20),
        rule("toolName = 'write_file'\nargsPattern = 'x'", "allow", 30),
        rule("toolName = 'replace'\nmodes = ['autoEdit']", "allow", 40),
    ];
    home.write(".gemini/policies/mine.toml", policies.concat());
    home.write(".gemini/policies/sayso.toml", rule("toolName = '*'", "allow", 0));
    home.write(
        ".gemini/settings.json",
        json!({ "tools": { "allowed": ["run_shell_command(make)"], "exclude": ["web_fetch"] } }),
    );
    let rules = [
        "deny command git",
        "ask tool mcp__notes__*",
        "allow command make",
        "deny tool web_fetch",
        "allow command git log",
        "allow command git diff",
    ];
    let skipped = [
        "allow toolName = 'write_file', argsPattern = 'x'",
        "allow toolName = 'replace', modes = ['autoEdit']",
        "deny all that is not listed in tools.allowed",
    ];
    check(&home, Agent::Gemini, &rules, &skipped);
}

#[test]
fn copilots_approvals_stay_with_their_folder() {
    let home = Home::new();
    let approvals = json!([{ "kind": "commands", "commandIdentifiers": ["git add"] }, { "kind": "mcp", "serverName": "notes" }]);
    home.write(
        ".copilot/permissions-config.json",
        json!({ "locations": { "/srv/shop": { "tool_approvals": approvals } } }),
    );
    home.write(
        ".copilot/settings.json",
        json!({ "deniedUrls": ["b.test/x"], "allowedUrls": ["https://a.test", "c.test/docs"] }),
    );
    let rules = [
        "allow command git add @",
        "allow tool mcp__notes__* @",
        "allow domain a.test",
        "deny domain b.test",
    ];
    check(&home, Agent::Copilot, &rules, &["allow c.test/docs", "deny b.test/x"]);
}

#[test]
fn opencodes_rules_keep_their_order_in_both_versions() {
    let home = Home::new();
    let permission = json!({
        "bash": { "*": "ask", "git *": "allow", "git push *": "deny" },
        "read": { "*.env": "deny", "secrets/*": "deny" },
        "notes_*": "allow",
    });
    home.write(
        ".config/opencode/opencode.jsonc",
        format!("// mine\n{}", json!({ "permission": permission })),
    );
    home.write(
        "project/opencode.json",
        json!({ "permissions": [{ "action": "shell", "resource": "make", "effect": "allow" }] }),
    );
    let rules = [
        "allow command git *",
        "deny command git push *",
        "deny read **/*.env",
        "deny read secrets/**",
        "allow tool mcp__notes__*",
        "allow command make = @",
    ];
    check(&home, Agent::Opencode, &rules, &["ask bash *"]);
}

#[test]
fn a_claude_code_rule_that_would_change_its_meaning_is_named() {
    let home = Home::new();
    let deny = [
        "Bash(git push * :*)",
        "Bash(a :*)",
        "Bash(* | nc -l*)",
        "Write(a)",
        "Bash(a * b *)",
        "Read(keys/**)",
    ];
    home.write(".claude/settings.json", json!({ "permissions": { "allow": ["Write"], "deny": deny } }));
    let named: Vec<String> = deny.iter().take(5).map(|rule| format!("deny {rule}")).collect();
    let named: Vec<&str> = ["allow Write"].into_iter().chain(named.iter().map(String::as_str)).collect();
    check(
        &home,
        Agent::Claude,
        &["allow tool Write", "deny command a * b *", "deny read **/keys/**"],
        &named,
    );
}

#[test]
fn an_opencode_ask_is_kept_for_one_tool_and_after_a_wider_rule() {
    let home = Home::new();
    let permission = json!({ "*": "allow", "bash": "ask", "db_drop": "ask", "external_directory": "deny" });
    home.write(".config/opencode/opencode.json", json!({ "permission": permission }));
    home.write(".config/opencode/agents/review.md", "---\npermission:\n  edit: deny\n---");
    let rules = ["allow tool *", "ask command *", "ask tool mcp__db__drop"];
    check(&home, Agent::Opencode, &rules, &["agent.review", "deny external_directory *"]);
}

#[test]
fn toporics_permissions_become_settings() {
    let home = Home::new();
    let permissions = json!({
        "auto_approve_reads": false, "enable_llm_classifier": true, "safe_commands": ["cargo test", ""],
        "allowed_outside_paths": ["/srv/data"], "other": 1,
    });
    let source =
        ImportSource::Toporic { path: home.write("config.json", json!({ "permissions": permissions })) };
    let mut settings = Settings::default();
    let preview = preview_import(&home.machine, &source, None, &settings).unwrap();
    assert_eq!((preview.settings.len(), preview.skipped.len()), (3, 2));
    preview.apply(&mut settings).unwrap();
    let expected = Settings {
        auto_approve_reads: false,
        enable_llm_classifier: true,
        allowed_outside_paths: vec!["/srv/data".into()],
        rules: vec![Rule::new(Verdict::Allow, RuleKind::Command, "cargo test")],
        ..Settings::default()
    };
    assert_eq!(settings, expected);
    assert!(preview_import(&home.machine, &source, None, &settings).unwrap().is_empty());
}

#[test]
fn importing_weakens_no_rule_and_is_safe_to_repeat() {
    let home = Home::new();
    home.write(
        ".claude/settings.json",
        json!({ "permissions": { "allow": ["Bash(a *)"], "ask": ["Bash(b *)"], "deny": ["Bash(c *)"] } }),
    );
    let rule = |action, pattern| Rule::new(action, RuleKind::Command, pattern);
    let rules = vec![rule(Verdict::Ask, "a x"), rule(Verdict::Deny, "b x"), rule(Verdict::Allow, "c x")];
    let mut settings = Settings { rules, ..Settings::default() };
    let first = preview(&home, Agent::Claude, &settings);
    first.apply(&mut settings).unwrap();
    first.apply(&mut settings).unwrap();
    let order = [
        "allow command a *",
        "ask command a x",
        "ask command b *",
        "deny command b x",
        "allow command c x",
        "deny command c *",
    ];
    assert_eq!(lines(&settings.rules), order);
    assert!(preview(&home, Agent::Claude, &settings).is_empty());
}

#[test]
fn a_file_that_cannot_be_read_imports_nothing() {
    let home = Home::new();
    home.write(".claude/settings.json", json!({ "permissions": { "allow": ["Bash(*)"] } }));
    home.write(
        "project/.claude/settings.json",
        "{\n\"permissions\": { \"deny\": [\"Bash(rm *)\" \"x\"] }\n}",
    );
    let source = ImportSource::Agent { agent: Agent::Claude };
    let error = preview_import(&home.machine, &source, Some(&home.path("project")), &Settings::default())
        .unwrap_err();
    assert!(error.to_string().contains("settings.json, line 2"), "{error}");
}

#[test]
fn no_secret_is_imported_or_shown() {
    let home = Home::new();
    let allow = ["Bash(PGPASSWORD=hunter2hunter2 psql:*)", "Other(TOKEN=hunter2hunter2)", "Bash(make)"];
    let deny = ["Bash(frob --password hunter2hunter2)"];
    home.write(".claude/settings.json", json!({ "permissions": { "allow": allow, "deny": deny } }));
    let codex = "prefix_rule(pattern=['frob', '--password', 'hunter2hunter2', '*'])\n\
        prefix_rule(pattern=['frob', '--token', 'hunter2hunter2'])\n";
    home.write(".codex/rules/default.rules", codex);
    for (agent, rules, skipped) in [(Agent::Claude, 1, 3), (Agent::Codex, 0, 2)] {
        let mut settings = Settings::default();
        let preview = preview(&home, agent, &settings);
        preview.apply(&mut settings).unwrap();
        assert!(!format!("{preview:?}{settings:?}").contains("hunter2"), "{preview:?}");
        assert_eq!((settings.rules.len(), preview.skipped.len()), (rules, skipped));
        assert!(preview.skipped.iter().all(|skipped| skipped.rule.contains("[secret]")));
    }
}

/// Imports twice into the command rules `mine`. Gives the list, and the rules that the preview names.
fn merged(home: &Home, agent: Agent, mine: &[&str]) -> (String, Vec<String>) {
    let rule = |line: &&str| {
        let (action, pattern) = line.split_once(' ').unwrap();
        Rule::new(action.parse().unwrap(), RuleKind::Command, pattern)
    };
    let mut settings = Settings { rules: mine.iter().map(rule).collect(), ..Settings::default() };
    let (before, first) = (settings.clone(), preview(home, agent, &settings));
    first.apply(&mut settings).unwrap();
    assert_eq!(first.is_empty(), settings == before);
    assert!(preview(home, agent, &settings).is_empty());
    let named = first.skipped.into_iter().map(|skipped| skipped.rule).collect();
    (lines(&settings.rules).join(", ").replace(" command", ""), named)
}

#[test]
fn an_imported_ask_or_deny_beats_the_persons_allows_or_is_named() {
    let home = Home::new();
    for (action, mine, expected, named) in [
        ("ask", &["deny frob", "allow git *"][..], "deny frob, allow git *, ask git push *", 0),
        ("ask", &["ask git push *", "allow git *"], "allow git *, ask git push *", 0),
        ("deny", &["deny git push *", "allow git *"], "allow git *, deny git push *", 0),
        ("deny", &["deny git push *", "allow make"], "deny git push *, allow make", 0),
        ("ask", &["allow git *", "deny git push -f"], "allow git *, ask git push *, deny git push -f", 0),
        (
            "ask",
            &["deny git push -f", "allow git push origin"],
            "ask git push *, deny git push -f, allow git push origin",
            1,
        ),
    ] {
        home.write(".claude/settings.json", json!({ "permissions": { action: ["Bash(git push *)"] } }));
        let (list, skipped) = merged(&home, Agent::Claude, mine);
        assert_eq!((list.as_str(), skipped.len()), (expected, named), "{mine:?}");
    }
}

#[test]
fn an_imported_deny_with_an_exception_beats_the_persons_allows() {
    let home = Home::new();
    let bash = json!({ "git *": "deny", "git log *": "allow" });
    home.write(".config/opencode/opencode.json", json!({ "permission": { "bash": bash } }));
    let (list, named) = merged(&home, Agent::Opencode, &["deny frob", "allow git push"]);
    assert_eq!((list.as_str(), named.len()), ("deny frob, allow git push, deny git *, allow git log *", 0));
    let (list, named) = merged(&home, Agent::Opencode, &["deny git log -p", "allow git push"]);
    assert_eq!(list, "allow git log *, deny git log -p, allow git push, deny git *");
    assert_eq!(named, ["allow command git log *"]);
}
