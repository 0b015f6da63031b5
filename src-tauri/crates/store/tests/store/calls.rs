//! Records for the activity tests.

use sayso_policy::{Cause, Decision, Part, PartKind, Request, Verdict, visible};
use sayso_store::{Activity, DecidedBy, Entry, Query, Record, spool};

use crate::Home;

pub fn record(command: &str, decided_by: DecidedBy) -> Record {
    let verdict = match decided_by {
        DecidedBy::Skip | DecidedBy::Guard | DecidedBy::TimedOut => Verdict::Deny,
        _ => Verdict::Allow,
    };
    let part = Part {
        kind: PartKind::Command,
        text: visible(command).into_owned(),
        span: Some((0, command.len())),
        summary: format!("Runs {}", visible(command)),
        verdict,
        cause: Cause::Fallback,
        reason: "No rule allows it".to_owned(),
        path: None,
    };
    let decision = Decision {
        asking: sayso_policy::Asking::default(),
        verdict,
        reasons: vec![part.summary.clone()],
        cacheable: false,
        always: Vec::new(),
        choices: Vec::new(),
        parts: vec![part],
        scripts: Vec::new(),
        confined: false,
        permit: None,
        stake: sayso_policy::Stake::default(),
        classifiable: false,
        offers_edits: false,
    };
    let request = Request { agent: Some("Claude Code".to_owned()), ..Request::bash(command, "/code/shop") };
    Record {
        branch: None,
        kept: None,
        request,
        project: Some("/code/shop".into()),
        decision,
        verdict,
        decided_by,
        note: None,
    }
}

pub fn logged(home: &Home, records: &[Record]) -> Activity {
    for record in records {
        spool(&home.paths, record).unwrap();
    }
    let activity = Activity::new(&home.paths);
    activity.catch_up().unwrap();
    activity
}

pub fn entries(activity: &Activity, query: &Query) -> Vec<Entry> {
    activity.entries(query).map(Result::unwrap).collect()
}

pub fn calls(activity: &Activity, query: &Query) -> Vec<String> {
    entries(activity, query).into_iter().map(|entry| entry.call).collect()
}

pub const SPOOL: &str = "activity/spool/waiting.jsonl";

/// Spools `record` as if it had been decided `days` ago.
pub fn spool_earlier(home: &Home, record: &Record, days: i64) {
    spool(&home.paths, record).unwrap();
    let path = home.paths.data().join(SPOOL);
    let text = std::fs::read_to_string(&path).unwrap();
    let (before, last) = text.rsplit_once('\n').unwrap();
    let mut line: serde_json::Value = serde_json::from_str(last).unwrap();
    for (field, per_day) in [("/entry/id", 86_400_000_000), ("/entry/time", 86_400_000)] {
        let time = line.pointer_mut(field).unwrap();
        *time = (time.as_i64().unwrap() - days * per_day).into();
    }
    home.write(path, format!("{before}\n{line}"));
}
