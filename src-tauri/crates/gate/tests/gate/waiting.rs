use std::time::{Duration, Instant};

use sayso_gate::{
    Always, Answer, AnswerError, Event, Gate, Scope, Signal, StartError, ask, ask_async, signal,
};
use sayso_policy::Request;
use sayso_store::DecidedBy;
use serde_json::json;

use crate::support::*;

fn always(pattern: Option<&str>, scope: Scope) -> Answer {
    Answer::Always(Always { choice: 0, patterns: pattern.map(|pattern| vec![pattern.to_owned()]), scope })
}

#[test]
fn rules_answer_while_another_call_waits() {
    let host = Host::new(json!({ "rules": [rule("allow", "make"), rule("deny", "frob")] }));
    let waiting = host.queue(&host.bash("npm install left-pad"));
    assert!(!approved(host.ask(&host.bash("make"))).by_person);
    assert_refused(host.ask(&host.bash("frob")), "try another way");
    host.answer(Answer::AllowOnce);
    assert!(approved(waiting.outcome()).by_person);
}

#[test]
fn skip_tells_the_agent_to_try_another_way_with_the_note() {
    let host = Host::new(json!({}));
    let refusal = refused(host.answered(&host.bash("frob"), Answer::Skip { note: Some("Use pnpm".into()) }));
    assert!(
        refusal.message.contains("try another way") && refusal.message.ends_with("Use pnpm"),
        "{refusal:?}"
    );
    assert!(!refusal.timed_out);
    assert_eq!(host.until_recorded(1), [DecidedBy::Skip]);
}

#[test]
fn an_answer_counts_once_and_only_for_its_own_prompt() {
    let host = Host::new(json!({}));
    let (first, second) = (host.queue(&host.bash("frob a")), host.queue(&host.bash("frob b")));
    let id = host.first().id;
    host.answer(Answer::Allow);
    assert_eq!(host.gate.answer(id, Answer::Allow), Err(AnswerError::Gone));
    assert_eq!(host.gate.answer(host.first().id, Answer::AllowEdits), Err(AnswerError::NotOffered));
    host.answer(skip());
    approved(first.outcome());
    refused(second.outcome());
}

#[test]
fn allow_settles_the_same_call_but_allow_once_does_not() {
    let host = Host::new(json!({}));
    let calls = [(); 3].map(|()| host.queue(&host.bash("frob")));
    host.answer(Answer::AllowOnce);
    assert_eq!(host.gate.waiting(), 2);
    host.answer(Answer::Allow);
    assert_eq!(host.gate.waiting(), 0);
    for call in calls {
        approved(call.outcome());
    }
    // Each call is recorded by its own thread, once its files are kept.
    let recorded = host.until_recorded(3);
    assert!(
        [DecidedBy::AllowOnce, DecidedBy::Allow, DecidedBy::Session].iter().all(|by| recorded.contains(by)),
        "{recorded:?}"
    );
}

#[test]
fn always_saves_the_edited_pattern_for_the_project_and_settles_what_it_covers() {
    let host = Host::new(json!({}));
    let covered = [host.queue(&host.bash("cargo test")), host.queue(&host.bash("cargo build"))];
    let elsewhere = host.queue(&Request::bash("cargo test", host.add_project("other")));
    let wrong = host.gate.answer(host.first().id, always(Some("make *"), Scope::Project));
    assert_eq!(wrong.unwrap_err().code(), "pattern");
    assert_eq!(host.gate.settings().settings().unwrap().rules, []);

    host.answer(always(Some("cargo *"), Scope::Project));
    for call in covered {
        approved(call.outcome());
    }
    assert_eq!(host.gate.waiting(), 1);
    host.answer(always(None, Scope::Everywhere));
    approved(elsewhere.outcome());
    let rules = host.gate.settings().settings().unwrap().rules;
    let rules: Vec<_> = rules.iter().map(|rule| (rule.pattern.as_str(), rule.project.as_ref())).collect();
    assert_eq!(rules, [("cargo test *", None), ("cargo *", Some(&host.project))]);
}

#[test]
fn always_leaves_a_broken_settings_file_alone_and_the_call_waiting() {
    let host = Host::new(json!({}));
    let call = host.queue(&host.bash("cargo test"));
    std::fs::write(host.paths.settings(), "{ broken").unwrap();
    let failed = host.gate.answer(host.first().id, always(None, Scope::Everywhere));
    assert_eq!(failed.unwrap_err().code(), "not_saved");
    assert_eq!(std::fs::read_to_string(host.paths.settings()).unwrap(), "{ broken");
    host.answer(skip());
    refused(call.outcome());
}

#[test]
fn a_change_of_settings_settles_waiting_calls() {
    let host = Host::new(json!({}));
    let [allowed, denied, left] = ["make", "frob", "other"].map(|line| host.queue(&host.bash(line)));
    host.set(json!({ "rules": [rule("allow", "make"), rule("deny", "frob")] }));
    approved(allowed.outcome());
    assert_refused(denied.outcome(), "frob");
    host.until_waiting(1);
    host.answer(skip());
    refused(left.outcome());
}

#[test]
fn allow_does_not_beat_a_deny_that_came_while_the_call_waited() {
    let host = Host::new(json!({}));
    let call = host.queue(&host.bash("frob"));
    host.write(".sayso/rules.json", json!({ "version": 1, "rules": [rule("deny", "frob")] }).to_string());
    assert_eq!(host.gate.answer(host.first().id, Answer::Allow), Err(AnswerError::Changed));
    refused(call.outcome());
    assert_eq!(host.gate.approvals(), []);
}

#[test]
fn an_unanswered_call_times_out_at_the_setting_or_the_callers_deadline() {
    let host = Host::new(json!({ "ask_timeout_seconds": 1, "unattended": "allow" }));
    assert!(refused(host.start(&host.bash("frob")).outcome()).timed_out);
    assert_eq!(host.until_recorded(1), [DecidedBy::TimedOut]);

    host.set(json!({}));
    let deadline = Instant::now() + Duration::from_secs(1);
    assert!(refused(ask(&host.paths, &host.bash("frob"), Some(deadline))).timed_out);
    host.until_waiting(0);
}

#[test]
fn a_call_whose_caller_goes_is_withdrawn() {
    let host = Host::new(json!({}));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let task = runtime.spawn(ask_async(host.paths.clone(), host.bash("frob"), None));
    host.until_waiting(1);
    let id = host.first().id;
    task.abort();
    host.until_waiting(0);
    assert_eq!(host.gate.answer(id, Answer::Allow), Err(AnswerError::Gone));
    assert_eq!(host.until_recorded(1), [DecidedBy::Withdrawn]);
}

#[test]
fn an_unattended_call_never_waits_but_a_session_approval_answers_it() {
    let host = Host::new(json!({}));
    let unattended = Request { unattended: true, ..host.bash("frob") };
    assert_refused(host.ask(&unattended), "nobody can be asked");
    approved(host.answered(&host.bash("frob"), Answer::Allow));
    approved(host.ask(&unattended));
}

#[test]
fn stopping_refuses_what_waits() {
    let host = Host::new(json!({ "unattended": "allow" }));
    let call = host.queue(&host.bash("frob"));
    host.gate.stop();
    assert_refused(call.outcome(), "quit");
    assert!(!sayso_gate::is_running(&host.paths).unwrap());
}

#[test]
fn a_second_launch_finds_the_first_and_signals_it() {
    let host = Host::new(json!({}));
    assert!(matches!(Gate::start(host.paths.clone(), drop), Err(StartError::AlreadyRunning)));
    for (sent, event) in
        [(Signal::OpenSettings, Event::OpenSettings), (Signal::FocusPopup, Event::FocusPopup)]
    {
        assert!(signal(&host.paths, sent).unwrap());
        host.until(|events| events.contains(&event).then_some(()));
    }
}

#[test]
fn the_trial_shows_whatever_the_rules_say_and_keeps_nothing() {
    let host = Host::new(json!({ "mode": "auto" }));
    let gate = host.gate.clone();
    let trial = std::thread::spawn(move || gate.trial());
    host.until_waiting(1);
    host.gate.refresh();
    host.answer(always(None, Scope::Everywhere));
    assert_eq!(trial.join().unwrap(), Some(always(None, Scope::Everywhere)));
    host.gate.recorder().flush();
    assert_eq!(host.gate.settings().settings().unwrap().rules, []);
    assert_eq!(host.deciders(), []);
}

#[test]
fn ending_the_trials_leaves_a_real_call_waiting() {
    let host = Host::new(json!({}));
    let real = host.queue(&host.bash("make"));
    let gate = host.gate.clone();
    let trial = std::thread::spawn(move || gate.trial());
    host.until_waiting(2);
    host.gate.end_trials();
    assert_eq!((trial.join().unwrap(), host.gate.waiting()), (None, 1));
    host.answer(Answer::AllowOnce);
    approved(real.outcome());
}
