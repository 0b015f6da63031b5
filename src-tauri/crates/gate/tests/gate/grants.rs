use sayso_gate::{Always, Answer, AnswerError, Lasts, Scope};
use sayso_policy::Request;
use sayso_store::{Activity, DecidedBy, Query};
use serde_json::json;

use crate::support::*;

fn hour(pattern: &str) -> Answer {
    Answer::Always(Always { choice: 0, patterns: Some(vec![pattern.to_owned()]), scope: Scope::Hour })
}

fn in_session(host: &Host, session: &str, command: &str) -> Request {
    Request { agent: Some("Claude Code".to_owned()), session: Some(session.to_owned()), ..host.bash(command) }
}

#[test]
fn a_pattern_for_an_hour_holds_in_its_project_until_it_is_revoked_and_saves_nothing() {
    let host = Host::new(json!({}));
    approved(host.answered(&host.bash("cargo build"), hour("cargo *")));
    approved(host.ask(&host.bash("cargo test")));
    assert_eq!(host.until_recorded(2), [DecidedBy::Allow, DecidedBy::Grant]);
    assert_eq!(host.gate.settings().load().policy.settings().rules, []);
    host.prompt(&host.bash("cargo test && frob"));
    host.prompt(&Request::bash("cargo test", host.add_project("other")));

    let [grant] = &host.gate.grants()[..] else { panic!() };
    assert_eq!(
        (grant.call.as_deref(), grant.lasts),
        (Some("cargo *"), Lasts::Until { time: grant.time + 3_600_000 })
    );
    host.gate.revoke(grant.id);
    host.prompt(&host.bash("cargo test"));
}

#[test]
fn no_grant_beats_a_deny_an_ask_or_a_guard() {
    let host = Host::new(json!({ "rules": [rule("deny", "git tag *"), rule("ask", "git merge *")] }));
    let bash = |command| in_session(&host, "one", command);
    approved(host.answered(&bash("git commit -m a"), hour("git *")));
    approved(host.answered(&bash("frob"), Answer::AllowSession));
    approved(host.ask(&bash("git stash")));
    refused(host.ask(&bash("git tag v1")));
    host.write(".env", "KEY=1");
    for command in ["git merge x", "git push --force", "cat .env", "sudo frob", "git $VERB v1"] {
        let prompt = host.prompt(&bash(command));
        assert_eq!((prompt.offers_hour, prompt.offers_session), (false, false), "{command}");
    }
    let _asked = host.queue(&bash("git merge x"));
    for answer in [hour("git merge x"), Answer::AllowSession, Answer::Follow] {
        assert_eq!(host.gate.answer(host.first().id, answer), Err(AnswerError::NotOffered));
    }
}

#[test]
fn a_grant_to_a_session_covers_its_unmatched_calls_until_its_next_prompt() {
    let host = Host::new(json!({}));
    approved(host.answered(&in_session(&host, "one", "frob"), Answer::AllowSession));
    approved(host.ask(&in_session(&host, "one", "make all")));
    host.prompt(&in_session(&host, "two", "make all"));
    host.prompt(&host.bash("make all"));
    for command in ["touch ~/elsewhere", "printenv", "echo $API_KEY"] {
        assert!(!host.prompt(&in_session(&host, "one", command)).offers_session, "{command}");
    }
    sayso_gate::new_prompt(&host.paths, "two");
    approved(host.ask(&in_session(&host, "one", "make all")));
    sayso_gate::new_prompt(&host.paths, "one");
    assert_eq!(host.gate.grants(), []);
    host.prompt(&in_session(&host, "one", "make all"));
}

#[test]
fn the_person_can_pick_any_waiting_call() {
    let host = Host::new(json!({}));
    host.git(&host.project, &["checkout", "-qb", "topic"]);
    let first = host.queue(&in_session(&host, "session-one", "frob a"));
    let second = host.queue(&in_session(&host, "session-two", "frob b\nfrob c"));
    let queue = host.gate.queue();
    let lines: Vec<_> = queue.iter().map(|line| [&line.who, &line.origin, &line.call]).collect();
    assert_eq!(
        lines,
        [
            ["Claude Code in shop", "branch topic, session on-one", "frob a"],
            ["Claude Code in shop", "branch topic, session on-two", "frob b…"]
        ]
    );
    host.gate.pick(queue[1].id);
    host.answer(Answer::AllowOnce);
    approved(second.outcome());
    host.answer(skip());
    refused(first.outcome());
}

#[test]
fn the_agents_reason_is_shown_and_kept_as_text_without_the_calls_secrets() {
    let host = Host::new(json!({}));
    let request = Request {
        claim: Some("Log in with Dummy-Pw-99\u{202e}".to_owned()),
        subagent: Some("Explore".to_owned()),
        ..in_session(&host, "one", "mysql -uroot -pDummy-Pw-99 app")
    };
    let origin = host.prompt(&request).origin.clone();
    assert_eq!(origin.claim.as_deref(), Some("Log in with [secret]<U+202E>"));
    host.until_recorded(1);
    let kept = Activity::new(&host.paths).page(&Query::default()).unwrap().entries.remove(0).origin;
    assert_eq!(
        kept,
        sayso_store::Origin { claim: Some("Log in with [secret]\u{202e}".to_owned()), ..origin }
    );
}
