use std::ops::ControlFlow;

use sayso_gate::{Answer, Preview};
use sayso_policy::RuleEdit;
use sayso_policy::Verdict::{Allow, Ask, Deny};
use serde_json::{Value, json};

use crate::support::*;

fn preview(host: &Host, rules: Value) -> Preview {
    host.gate.preview(serde_json::from_value(rules).unwrap(), |_| ControlFlow::Continue(())).unwrap()
}

fn allow_times(host: &Host, line: &str, times: usize) {
    for _ in 0..times {
        approved(host.answered(&host.bash(line), Answer::AllowOnce));
    }
}

#[test]
fn a_preview_lists_what_would_change_with_skipped_calls_first() {
    let host = Host::new(json!({}));
    host.prompt(&host.bash("npm install"));
    allow_times(&host, "npm test", 2);
    allow_times(&host, "make", 1);
    approved(host.ask(&host.bash("ls")));
    host.until_recorded(5);

    let found = preview(&host, json!([rule("allow", "npm *"), rule("deny", "ls")]));
    let calls = found
        .calls
        .iter()
        .map(|each| (each.call.as_str(), each.before, each.after, each.times, each.skipped));
    let wanted =
        [("npm install", Ask, Allow, 1, 1), ("ls", Allow, Deny, 1, 0), ("npm test", Ask, Allow, 2, 0)];
    assert_eq!(calls.collect::<Vec<_>>(), wanted);
    assert_eq!((found.checked, found.total, found.changed, found.skipped_now_allowed), (4, 4, 3, 1));
    assert!(found.done);
    assert_eq!(preview(&host, json!([])).changed, 0);
    assert_eq!(host.gate.settings().settings().unwrap().rules, []);
}

#[test]
fn a_long_preview_reports_progress_can_be_stopped_and_blocks_no_decision() {
    let host = Host::new(json!({}));
    let long = "a ".repeat(200);
    for n in 0..3000 {
        approved(host.ask(&host.bash(&format!("echo {n} {long}"))));
    }
    host.gate.recorder().flush();
    let rules = serde_json::from_value(json!([rule("deny", "echo")])).unwrap();
    let stop = |so_far: &Preview| {
        approved(host.ask(&host.bash("ls")));
        assert!(so_far.changed > 0 && !so_far.done);
        ControlFlow::Break(())
    };
    let stopped = host.gate.preview(rules, stop).unwrap();
    assert!(!stopped.done && stopped.checked < stopped.total, "{} of {}", stopped.checked, stopped.total);
}

#[test]
fn what_is_often_allowed_is_suggested_unless_it_would_cover_a_skip_or_an_ask_rule() {
    let host = Host::new(json!({ "rules": [rule("ask", "make")] }));
    allow_times(&host, "cargo test", 3);
    allow_times(&host, "cargo test --all", 1);
    allow_times(&host, "cargo build", 2);
    allow_times(&host, "make", 5);
    allow_times(&host, "pytest", 5);
    host.prompt(&host.bash("pytest --slow"));
    host.gate.recorder().flush();

    let [suggestion] = host.gate.suggestions().unwrap().try_into().unwrap();
    assert_eq!((suggestion.example.as_str(), suggestion.times), ("cargo test", 4));
    let [suggested] = suggestion.rules.clone().try_into().unwrap();
    assert_eq!(
        (suggested.pattern.as_str(), suggested.project.as_ref()),
        ("cargo test *", Some(&host.project))
    );
    let accepted = RuleEdit::Remember { rules: suggestion.rules, request: suggestion.request.into() };
    host.gate.checker().edit_rules(&accepted).unwrap();
    approved(host.ask(&host.bash("cargo test --doc")));
    assert_eq!(host.gate.suggestions().unwrap(), []);
}

#[test]
fn what_plan_refused_is_listed_also_from_before_the_gate_started() {
    let home = Home::new(json!({ "mode": "plan" }));
    refused(home.ask(&home.bash("touch a.txt")));
    let host = Host::of(home);
    for _ in 0..2 {
        refused(host.ask(&host.bash("npm install")));
    }
    approved(host.ask(&host.bash("ls")));
    host.until_recorded(4);
    let planned = host.gate.planned().unwrap();
    assert_eq!(
        planned.iter().map(|each| each.call.as_str()).collect::<Vec<_>>(),
        ["npm install", "touch a.txt"]
    );
    assert!(planned[1].summary.contains("a.txt"), "{planned:?}");
    host.gate.clear_planned().unwrap();
    assert_eq!(host.gate.planned().unwrap(), []);
}
