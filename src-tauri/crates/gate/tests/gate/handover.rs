use std::time::{Duration, Instant};

use sayso_gate::{Answer, Outcome};
use sayso_policy::{AgentAsks, AgentMode, AgentPrompt, Request, SandboxUse};
use sayso_store::DecidedBy;
use serde_json::json;

use crate::support::*;

fn hooked(home: &Home, asks: AgentAsks, command: &str) -> Request {
    Request { agent_prompt: Some(AgentPrompt { agent: "claude".to_owned(), asks }), ..home.bash(command) }
}

fn ending(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Approved(_) => "runs",
        Outcome::LeftToAgent { question: None, grant } if !grant.by_person => "left",
        Outcome::LeftToAgent { .. } => "agent asks",
        Outcome::Refused(_) => "refused",
    }
}

#[test]
fn following_an_agent_leaves_it_only_what_no_rule_or_guard_covers() {
    let rules = [rule("deny", "npm publish"), rule("ask", "make deploy")];
    let home = Home::new(json!({ "follow_agent_modes": ["claude"], "rules": rules }));
    home.write(".env", "KEY=1");
    for (command, expected) in [
        ("ls", "runs"),
        ("make all", "left"),
        ("touch ~/elsewhere", "left"),
        ("npm publish", "refused"),
        ("npm $VERB", "refused"),
        ("make all && make deploy", "refused"),
        ("cat .env", "refused"),
        ("git push --force", "refused"),
    ] {
        assert_eq!(ending(&home.ask(&hooked(&home, AgentAsks::ByItsMode, command))), expected, "{command}");
    }
    assert_eq!(home.deciders()[1], DecidedBy::Agent);
    assert_eq!(ending(&home.ask(&home.bash("make all"))), "refused");
}

#[test]
fn only_a_person_opens_the_sandbox_for_a_followed_agent() {
    let sandbox = json!({ "enabled": true, "auto_allow": false });
    let home = Home::new(json!({ "follow_agent_modes": ["claude"], "sandbox": sandbox }));
    for (command, expected) in
        [("make all", "left"), ("touch ~/elsewhere", "refused"), ("docker ps", "refused")]
    {
        assert_eq!(ending(&home.ask(&hooked(&home, AgentAsks::ByItsMode, command))), expected, "{command}");
    }
}

#[test]
fn following_is_offered_only_in_a_mode_that_would_not_have_asked() {
    let host = Host::new(json!({}));
    let plain = hooked(&host, AgentAsks::Surely, "make all");
    assert!(!host.prompt(&plain).offers_follow);
    approved(host.answered(&Request { agent_mode: AgentMode::Unasked, ..plain.clone() }, Answer::Follow));
    assert_eq!(host.gate.settings().load().policy.settings().follow_agent_modes, ["claude"]);
    assert_eq!(ending(&host.ask(&plain)), "left");
}

#[test]
fn with_no_screen_a_question_goes_to_the_agent_only_if_it_will_ask() {
    let home = Home::new(json!({ "rules": [rule("deny", "npm publish")] }));
    for (asks, command, expected) in [
        (AgentAsks::Surely, "make all", "agent asks"),
        (AgentAsks::Surely, "git push --force", "agent asks"),
        (AgentAsks::Surely, "npm publish", "refused"),
        (AgentAsks::UnlessAllowed, "make all", "agent asks"),
        (AgentAsks::UnlessAllowed, "git push --force", "refused"),
    ] {
        assert_eq!(ending(&home.ask(&hooked(&home, asks, command))), expected, "{asks:?} {command}");
    }
    assert_refused(home.ask(&hooked(&home, AgentAsks::ByItsMode, "make all")), "`sayso serve`");
    refused(home.ask(&Request { unattended: true, ..hooked(&home, AgentAsks::Surely, "make all") }));
}

#[test]
fn a_question_that_outlasts_its_callers_patience_goes_to_an_agent_that_will_ask() {
    let host = Host::new(json!({}));
    let asked = |asks, seconds| {
        let deadline = Instant::now() + Duration::from_secs(seconds);
        ending(&sayso_gate::ask(&host.paths, &hooked(&host, asks, "make all"), Some(deadline)))
    };
    assert_eq!(asked(AgentAsks::Surely, 6), "agent asks");
    assert_eq!(host.until_recorded(1), [DecidedBy::Agent]);
    assert_eq!(asked(AgentAsks::ByItsMode, 1), "refused");
    host.set(json!({ "ask_timeout_seconds": 1 }));
    assert_eq!(asked(AgentAsks::Surely, 60), "refused", "the person's own limit means no");
}

#[test]
fn a_rule_or_a_preset_covers_leaving_the_agents_sandbox_and_no_mode_does() {
    let settings = json!({ "mode": "auto", "presets": ["git", "build"], "rules": [rule("allow", "frob *")] });
    let home = Home::new(settings);
    for (command, expected) in [
        ("git add -A && git commit -m done", "runs"),
        ("frob now", "runs"),
        ("cargo test", "refused"),
        ("frob now && other", "refused"),
        ("frob now > ~/elsewhere", "refused"),
        ("frob now > made", "refused"),
    ] {
        let request = Request { sandbox: SandboxUse::OutsideAgents, ..home.bash(command) };
        assert_eq!(ending(&home.ask(&request)), expected, "{command}");
    }
}

#[test]
fn an_agents_own_sandbox_counts_for_writes_and_hides_no_secret() {
    let home = Home::new(json!({ "sandbox": { "enabled": true } }));
    home.write(".env", "KEY=1");
    for (sandbox, command, expected) in [
        (SandboxUse::InsideAgents, "ls", "runs"),
        (SandboxUse::InsideAgents, "mkdir -p a && touch a/b && echo c > a/d", "runs"),
        (SandboxUse::InsideAgents, "make all", "refused"),
        (SandboxUse::InsideAgents, "timeout 5 ./show.sh", "refused"),
        (SandboxUse::InsideAgents, "python3 show.py", "refused"),
        (SandboxUse::InsideAgents, "npm test", "refused"),
        (SandboxUse::InsideAgents, "frob", "refused"),
        (SandboxUse::InsideAgents, "cp .env copy", "refused"),
        (SandboxUse::InsideAgents, "grep -r KEY .", "refused"),
        (SandboxUse::InsideAgents, "cat $FILE", "refused"),
        (SandboxUse::InsideAgents, "python3 -c 'print(1)'", "refused"),
        (SandboxUse::InsideAgents, "git push", "refused"),
        (SandboxUse::HeldByAgent, "ls", "runs"),
        (SandboxUse::HeldByAgent, "make all", "refused"),
    ] {
        let outcome = home.ask(&Request { sandbox, ..home.bash(command) });
        assert_eq!(ending(&outcome), expected, "{sandbox:?} {command}");
        assert!(!matches!(outcome, Outcome::Approved(grant) if grant.permit.is_some()));
    }
}
