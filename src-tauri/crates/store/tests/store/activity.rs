use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use sayso_policy::{Cause, Rule, RuleSource, Verdict};
use sayso_store::DecidedBy::{Allow, AllowOnce, Guard, Read, Session, Skip};
use sayso_store::{Activity, DecidedBy, Query, Recorder, spool};

use crate::calls::{calls, entries, logged, record, spool_earlier};
use crate::{Home, allow, deny};

fn past(activity: &Activity) -> Vec<(String, u32, u32, u32)> {
    let mut found = Vec::new();
    let visit = |call: sayso_store::PastCall| {
        found.push((call.request.command.unwrap(), call.times, call.approved, call.skipped));
        ControlFlow::Continue(())
    };
    activity.past_calls(visit).unwrap();
    found
}

#[test]
fn search_and_filters_combine() {
    let home = Home::new();
    let mut other = record("git push origin", Skip);
    other.request.agent = Some("Codex".into());
    other.project = Some("/code/blog".into());
    let records =
        [record("git Status", Read), other, record("echo \"Größe\" 100%", Allow), record("rm -rf /", Guard)];
    let activity = logged(&home, &records);

    let text = |text: &str| Query { text: Some(text.into()), ..Query::default() };
    let verdict = |verdict| Query { verdict: Some(verdict), ..Query::default() };
    let cases: [(Query, &[usize]); 15] = [
        (Query::default(), &[3, 2, 1, 0]),
        (text("GIT"), &[1, 0]),
        (text("tatu"), &[0]),
        (text("rigi git"), &[1]),
        (text("rm"), &[3]),
        (text("\"GRÖßE"), &[2]),
        (text("%"), &[2]),
        (text("git OR rm*"), &[]),
        (verdict(Verdict::Allow), &[2, 0]),
        (verdict(Verdict::Ask), &[2, 1]),
        (verdict(Verdict::Deny), &[3, 1]),
        (Query { decided_by: Some(Guard), ..Query::default() }, &[3]),
        (Query { agent: Some("codex".into()), ..Query::default() }, &[1]),
        (Query { project: Some("/code/shop".into()), ..text("git") }, &[0]),
        (Query { limit: Some(1), ..text("git") }, &[1]),
    ];
    for (query, expected) in cases {
        let expected: Vec<_> =
            expected.iter().map(|&index| records[index].request.command.clone().unwrap()).collect();
        assert_eq!(calls(&activity, &query), expected, "{query:?}");
    }
    let names = |sources: Vec<sayso_store::CallSource>| {
        sources.into_iter().map(|source| source.name).collect::<Vec<_>>()
    };
    assert_eq!(names(activity.agents().unwrap()), ["Claude Code", "Codex"]);
    assert_eq!(names(activity.projects().unwrap()), ["/code/shop", "/code/blog"]);
}

#[test]
fn pages_follow_on_without_a_gap_or_a_repeat() {
    let home = Home::new();
    let activity = logged(&home, &(0..7).map(|n| record(&format!("make {n}"), Read)).collect::<Vec<_>>());
    for text in [None, Some("make".to_owned())] {
        let mut query = Query { text, limit: Some(3), ..Query::default() };
        let mut pages = Vec::new();
        loop {
            let page = activity.page(&query).unwrap();
            pages.push(page.entries.iter().map(|entry| entry.call.replace("make ", "")).collect::<String>());
            query.before = page.next;
            if page.next.is_none() {
                break;
            }
        }
        assert_eq!(pages, ["654", "321", "0"]);
    }
}

#[test]
fn distinct_calls_are_counted_with_the_skipped_ones_first() {
    let home = Home::new();
    let answers = [
        ("deploy", Skip),
        ("test", Allow),
        ("test", Session),
        ("lint", AllowOnce),
        ("test", Read),
        ("ls", Read),
    ];
    let activity = logged(&home, &answers.map(|(command, by)| record(command, by)));
    let expected = [("deploy", 1, 0, 1), ("ls", 1, 0, 0), ("test", 3, 2, 0), ("lint", 1, 1, 0)];
    assert_eq!(past(&activity), expected.map(|(command, a, b, c)| (command.to_owned(), a, b, c)));
    assert_eq!(activity.count_past_calls(), Ok(4));
    let approved = activity.most_approved(5).unwrap();
    assert_eq!(approved.iter().map(|call| call.approved).collect::<Vec<_>>(), [2, 1]);
    assert_eq!(approved[0].request.project, Some("/code/shop".into()));
}

#[test]
fn a_rule_keeps_its_hits_when_it_moves_or_gets_a_reason() {
    let home = Home::new();
    let mut hit = record("ls; ls", DecidedBy::Rule);
    hit.decision.parts[0].cause = Cause::Rule { source: RuleSource::Settings, index: 0, rule: allow("ls") };
    hit.decision.parts.push(hit.decision.parts[0].clone());
    assert_eq!(DecidedBy::of(&hit.decision), DecidedBy::Rule);
    let activity = logged(&home, &[hit.clone(), hit]);
    let hits =
        activity.rule_hits(&[deny("ls"), Rule { reason: Some("Fine".into()), ..allow("ls") }]).unwrap();
    let last = entries(&activity, &Query::default())[0].time;
    assert_eq!(
        hits.iter().map(|hits| (hits.count, hits.last)).collect::<Vec<_>>(),
        [(0, None), (2, Some(last))]
    );
}

#[test]
fn old_entries_expire_with_their_counts_but_not_while_the_settings_are_broken() {
    let home = Home::new();
    for (command, by, days) in
        [("gone", Allow, 40), ("test", Skip, 40), ("test", Allow, 20), ("ls", Read, 0), ("rm", Guard, 0)]
    {
        spool_earlier(&home, &record(command, by), days);
    }
    let totals = |activity: &Activity| {
        let days = activity.days(60).unwrap();
        days.iter().fold((0, 0, 0), |sum, day| (sum.0 + day.allowed, sum.1 + day.asked, sum.2 + day.refused))
    };
    home.write(home.paths.settings(), r#"{"version": 1, "activity_days": 365,}"#);
    assert_eq!(totals(&logged(&home, &[])), (3, 3, 2));

    home.write(home.paths.settings(), r#"{"version": 1}"#);
    let activity = logged(&home, &[]);
    assert_eq!(totals(&activity), (2, 1, 1));
    assert_eq!(calls(&activity, &Query::default()), ["rm", "ls", "test"]);
    assert_eq!(past(&activity).last(), Some(&("test".to_owned(), 1, 1, 0)));
    assert_eq!(activity.count_past_calls(), Ok(3));
    let since = Some(jiff::Timestamp::now().as_millisecond() - 86_400_000);
    assert_eq!(calls(&activity, &Query { since, ..Query::default() }), ["rm", "ls"]);
}

#[test]
fn a_clock_that_has_jumped_a_year_erases_nothing_by_itself() {
    let home = Home::new();
    spool_earlier(&home, &record("earlier", Read), 380);
    spool_earlier(&home, &record("latest", Read), 365);
    assert_eq!(calls(&logged(&home, &[]), &Query::default()), ["latest", "earlier"]);
}

#[test]
fn calls_under_a_clock_that_has_jumped_erase_nothing_until_they_have_come_for_a_week() {
    let home = Home::new();
    for (command, days) in [("earlier", 380), ("latest", 365), ("after the jump", 6), ("now", 0)] {
        spool_earlier(&home, &record(command, Read), days);
    }
    assert_eq!(calls(&logged(&home, &[]), &Query::default()), ["now", "after the jump", "latest", "earlier"]);
    spool_earlier(&home, &record("a week ago", Read), 8);
    assert_eq!(calls(&logged(&home, &[]), &Query::default()), ["now", "after the jump", "a week ago"]);
}

#[test]
fn a_call_that_a_wrong_clock_put_in_the_future_does_not_stop_or_hasten_expiry() {
    let home = Home::new();
    for (command, days) in [("old", 40), ("recent", 10), ("now", 0), ("ahead", -365)] {
        spool_earlier(&home, &record(command, Read), days);
    }
    assert_eq!(calls(&logged(&home, &[]), &Query::default()), ["ahead", "now", "recent"]);
}

#[test]
fn a_recorder_takes_over_the_spool_and_says_when_it_has_written() {
    let home = Home::new();
    spool(&home.paths, &record("while closed", Read)).unwrap();
    let (sender, changes) = mpsc::channel();
    let recorder = Recorder::start(&home.paths, move || drop(sender.send(String::new())));
    recorder.record(record("while open", Read));
    while calls(&Activity::new(&home.paths), &Query::default()) != ["while open", "while closed"] {
        changes.recv_timeout(Duration::from_secs(60)).unwrap();
    }
    assert_eq!(recorder.problem(), None);
}
