//! What the kept counts tell, at a cost that does not grow with the calls that ran unasked.

use std::collections::HashMap;
use std::ops::ControlFlow;

use jiff::{ToSpan, Zoned};
use rusqlite::{Row, params};
use sayso_policy::{Request, Rule, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::database::{json_at, readable};
use super::entry::{MILLISECOND, rule_key};
use super::{Activity, Query, terms};
use crate::Error;

/// Each count is of the calls that a [`Query`] for that verdict finds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct DayCount {
    /// In local time, as `2027-01-31`.
    pub date: String,
    pub allowed: u32,
    pub refused: u32,
    /// How many of both were put to the person.
    pub asked: u32,
    /// How many of those then did not run.
    pub asked_and_refused: u32,
}

/// An agent or a project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct CallSource {
    pub name: String,
    /// Its last call, in milliseconds since 1970.
    #[ts(type = "number")]
    pub last: i64,
}

/// Counted until the activity is cleared, however long entries are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct RuleHits {
    #[ts(type = "number")]
    pub count: i64,
    /// Milliseconds since 1970.
    #[ts(as = "Option<f64>")]
    pub last: Option<i64>,
}

/// All the entries that have one request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct PastCall {
    /// With its `project` filled in, and without secrets or file contents.
    pub request: Request,
    /// Something was left out of `request`, so an exact rule would not match the real call.
    pub abridged: bool,
    pub times: u32,
    /// How often it ran because the person said so, then or earlier in that session.
    pub approved: u32,
    pub skipped: u32,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub last: i64,
}

const PAST_CALL: &str = "SELECT request, abridged, times, approved, skipped, last FROM calls";

impl Activity {
    /// The last `days` days, today last.
    pub fn days(&self, days: u16) -> Result<Vec<DayCount>, Error> {
        let now = Zoned::now();
        let start_of = |back: i32| now.checked_sub(back.days()).ok()?.start_of_day().ok();
        let spans: Vec<_> =
            (0..i32::from(days)).rev().filter_map(|back| start_of(back).zip(start_of(back - 1))).collect();
        self.database().run(|connection| {
            let mut sum = connection.prepare(
                "SELECT ifnull(sum(allowed), 0), ifnull(sum(asked), 0), ifnull(sum(refused), 0)
                 FROM quarters WHERE start >= ? AND start < ?",
            )?;
            let mut matching = connection
                .prepare("SELECT count(*) FROM search WHERE search MATCH ? AND rowid >= ? AND rowid < ?")?;
            let with_verdict =
                |verdict| terms::of_query(&Query { verdict: Some(verdict), ..Query::default() });
            let both = [Verdict::Ask, Verdict::Deny].map(with_verdict).join(" ");
            let count = |(start, end): &(Zoned, Zoned)| {
                let [from, to] = [start, end].map(|time| time.timestamp().as_microsecond());
                // The kept counts of allowed and refused calls are of those that nobody was asked about.
                let (allowed, asked, refused): (u32, u32, u32) =
                    sum.query_row([from, to], |row| row.try_into())?;
                let asked_and_refused = matching.query_row(params![both, from, to], |row| row.get(0))?;
                Ok(DayCount {
                    date: start.date().to_string(),
                    allowed: allowed + asked.saturating_sub(asked_and_refused),
                    refused: refused + asked_and_refused,
                    asked,
                    asked_and_refused,
                })
            };
            spans.iter().map(count).collect()
        })
    }

    /// The latest first.
    pub fn agents(&self) -> Result<Vec<CallSource>, Error> {
        self.sources("agent")
    }

    /// The latest first.
    pub fn projects(&self) -> Result<Vec<CallSource>, Error> {
        self.sources("project")
    }

    fn sources(&self, kind: &str) -> Result<Vec<CallSource>, Error> {
        self.database().run(|connection| {
            connection
                .prepare("SELECT name, last FROM sources WHERE kind = ? ORDER BY last DESC")?
                .query_map([kind], |row| Ok(CallSource { name: row.get(0)?, last: time_at(row, 1)? }))?
                .filter_map(readable)
                .collect()
        })
    }

    /// One for each of `rules`.
    pub fn rule_hits(&self, rules: &[Rule]) -> Result<Vec<RuleHits>, Error> {
        let hits: HashMap<String, RuleHits> = self.database().run(|connection| {
            connection
                .prepare("SELECT rule, count, last FROM hits")?
                .query_map([], |row| {
                    Ok((row.get(0)?, RuleHits { count: row.get(1)?, last: Some(time_at(row, 2)?) }))
                })?
                .filter_map(readable)
                .collect()
        })?;
        Ok(rules.iter().map(|rule| hits.get(&rule_key(rule)).copied().unwrap_or_default()).collect())
    }

    /// How many calls [`Self::past_calls`] has to show.
    pub fn count_past_calls(&self) -> Result<u32, Error> {
        self.database()
            .run(|connection| connection.query_row("SELECT count(*) FROM calls", [], |row| row.get(0)))
    }

    /// Shows `visit` each distinct call until it breaks: those ever skipped first, then the latest first.
    pub fn past_calls(&self, mut visit: impl FnMut(PastCall) -> ControlFlow<()>) -> Result<(), Error> {
        self.database().run(|connection| {
            let mut calls =
                connection.prepare(&format!("{PAST_CALL} ORDER BY skipped > 0 DESC, last DESC"))?;
            for call in calls.query_map([], past_call)?.filter_map(readable) {
                if visit(call?).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// The calls that the person has allowed most often, for suggesting rules.
    pub fn most_approved(&self, limit: u32) -> Result<Vec<PastCall>, Error> {
        self.database().run(|connection| {
            connection
                .prepare(&format!(
                    "{PAST_CALL} WHERE approved > 0 ORDER BY approved DESC, last DESC LIMIT ?"
                ))?
                .query_map([limit], past_call)?
                .filter_map(readable)
                .collect()
        })
    }
}

fn past_call(row: &Row) -> rusqlite::Result<PastCall> {
    Ok(PastCall {
        request: json_at(row, 0)?,
        abridged: row.get(1)?,
        times: row.get(2)?,
        approved: row.get(3)?,
        skipped: row.get(4)?,
        last: time_at(row, 5)?,
    })
}

fn time_at(row: &Row, column: usize) -> rusqlite::Result<i64> {
    Ok(row.get::<_, i64>(column)? / MILLISECOND)
}
