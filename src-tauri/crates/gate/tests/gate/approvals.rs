use std::os::unix::fs::symlink;

use sayso_gate::{Answer, AnswerError};
use sayso_policy::{Request, SandboxUse};
use serde_json::json;

use crate::support::*;

#[test]
fn allow_holds_for_that_command_in_that_folder_until_the_gate_stops() {
    let mut host = Host::new(json!({}));
    approved(host.answered(&host.bash("frob a"), Answer::Allow));
    let by_another = Request { agent: Some("Codex".into()), tool: "shell".into(), ..host.bash("frob a") };
    assert!(approved(host.ask(&by_another)).by_person);

    host.write("src/a.txt", "");
    let other = host.add_project("other");
    host.prompt(&host.bash("frob b"));
    host.prompt(&Request::bash("frob a", host.project.join("src")));
    host.prompt(&Request::bash("frob a", &other));
    host.prompt(&Request { project: Some(other), ..host.bash("frob a") });
    host.prompt(&Request { sandbox: SandboxUse::OutsideAgents, ..host.bash("frob a") });
    host.restart();
    host.prompt(&host.bash("frob a"));
}

#[test]
fn approvals_are_listed_and_can_be_revoked() {
    let host = Host::new(json!({}));
    for line in ["frob a", "frob \u{202e}b"] {
        approved(host.answered(&host.bash(line), Answer::Allow));
    }
    let listed = host.gate.approvals();
    let shown: Vec<_> =
        listed.iter().map(|each| (each.call.as_deref().unwrap(), each.folder.as_str())).collect();
    assert_eq!(shown, [("frob <U+202E>b", "~/shop"), ("frob a", "~/shop")]);
    host.gate.revoke(listed[1].id);
    host.prompt(&host.bash("frob a"));
    assert_eq!(host.gate.approvals(), listed[..1]);
    host.gate.revoke_all();
    host.prompt(&host.bash("frob \u{202e}b"));
}

#[test]
fn fetches_edits_guards_and_ask_rules_are_asked_each_time() {
    let host = Host::new(json!({ "rules": [rule("ask", "make")] }));
    let fetch = Request::fetch("https://docs.test/", &host.project);
    for request in [fetch, host.edit("a.txt", write("a")), host.bash("git reset --hard"), host.bash("make")] {
        approved(host.answered(&request, Answer::Allow));
        assert!(!host.prompt(&request).cacheable);
    }
    assert_eq!(host.gate.approvals(), []);
}

#[test]
fn a_later_rule_beats_an_approval() {
    let host = Host::new(json!({}));
    approved(host.answered(&host.bash("frob"), Answer::Allow));
    host.set(json!({ "rules": [rule("ask", "frob")] }));
    host.prompt(&host.bash("frob"));
    host.set(json!({ "rules": [rule("deny", "frob")] }));
    refused(host.ask(&host.bash("frob")));
}

#[test]
fn an_approval_lapses_when_its_script_changes() {
    let host = Host::new(json!({}));
    host.write("ci.sh", "echo one\n");
    approved(host.answered(&host.bash("bash ci.sh"), Answer::Allow));
    host.write("ci.sh", "echo one\n");
    approved(host.ask(&host.bash("bash ci.sh")));
    host.write("ci.sh", "echo two\n");
    host.prompt(&host.bash("bash ci.sh"));
    assert_eq!(host.gate.approvals(), []);
}

#[test]
fn a_script_that_changes_while_its_prompt_waits_is_shown_again() {
    let host = Host::new(json!({}));
    host.write("ci.sh", "echo one\n");
    let call = host.queue(&host.bash("bash ci.sh"));
    let seen = host.first();
    host.write("ci.sh", "echo two\n");
    assert_eq!(host.gate.answer(seen.id, Answer::Allow), Err(AnswerError::Changed));
    assert_eq!(host.gate.answer(seen.id, Answer::Allow), Err(AnswerError::Gone));
    assert_eq!(text(&host.first().scripts[0].source), "echo two\n");
    host.answer(Answer::Allow);
    approved(call.outcome());
}

#[test]
fn an_approval_does_not_follow_a_link_that_has_moved() {
    let host = Host::new(json!({}));
    let link = host.project.join("link");
    let point_at = |name: &str| {
        let _ = std::fs::remove_file(&link);
        symlink(host.write(name, ""), &link).unwrap();
    };
    let read = Request { path: Some("link".into()), ..Request::new("read_file", &host.project) };
    for request in [host.bash("cat link"), read] {
        point_at("../notes.txt");
        approved(host.answered(&request, Answer::Allow));
        approved(host.ask(&request));
        point_at("../diary.txt");
        host.prompt(&request);
    }

    let call = host.queue(&host.edit("link", write("x")));
    point_at("../notes.txt");
    assert_eq!(host.gate.answer(host.first().id, Answer::AllowOnce), Err(AnswerError::Changed));
    host.answer(skip());
    refused(call.outcome());
}

#[test]
fn approvals_lapse_when_the_sandbox_setting_changes() {
    let confining = json!({ "sandbox": { "enabled": true, "auto_allow": false } });
    let host = Host::new(confining.clone());
    assert!(approved(host.answered(&host.bash("frob"), Answer::Allow)).permit.is_some());
    assert!(approved(host.ask(&host.bash("frob"))).permit.is_some());
    host.set(json!({}));
    host.until(|_| host.gate.approvals().is_empty().then_some(()));
    host.set(confining);
    host.prompt(&host.bash("frob"));
}

#[test]
fn the_edits_grant_covers_this_project_and_nothing_guarded() {
    let host = Host::new(json!({}));
    let calls = ["a.txt", "b.txt"].map(|path| host.queue(&host.edit(path, write("x"))));
    assert!(host.first().offers_edits);
    host.answer(Answer::AllowEdits);
    for call in calls {
        approved(call.outcome());
    }
    approved(host.ask(&host.edit("src/c.txt", write("x"))));
    assert!(!host.prompt(&host.edit("../c.txt", write("x"))).offers_edits);
    host.prompt(&host.edit(".git/hooks/pre-commit", write("x")));
    host.prompt(&Request { cwd: host.add_project("other"), ..host.edit("a.txt", write("x")) });

    let listed = host.gate.approvals();
    assert_eq!(listed.iter().map(|each| &each.call).collect::<Vec<_>>(), [&None]);
    host.gate.revoke(listed[0].id);
    host.prompt(&host.edit("a.txt", write("x")));
}
