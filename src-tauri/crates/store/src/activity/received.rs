//! Entries that a linked machine reports. They are held to the limits of this machine's own.

use rusqlite::{OptionalExtension, params};
use sayso_policy::secret::Scrubber;
use sayso_policy::{Cause, Request, RuleSource, on_machine, visible};

use super::entry::{MILLISECOND, STORED_VERSION, Stored, now, rule_key};
use super::scrub::{MAX_ITEMS, printable, scrub_entry, without_contents};
use super::{Activity, Entry, write};
use crate::Error;

impl Activity {
    /// `sent_at` and `until` are microseconds by the machine's own clock: when it sent `entries`, and how far it has
    /// now reported.
    pub fn receive(&self, machine: &str, entries: Vec<Entry>, sent_at: i64, until: i64) -> Result<(), Error> {
        let now = now();
        let store = |entry: Entry| {
            let id = now.saturating_sub(sent_at.saturating_sub(entry.id)).clamp(0, now);
            stored(machine, Entry { id, time: id / MILLISECOND, ..entry })
        };
        let batch: Vec<Stored> = entries.into_iter().map(store).collect();
        self.database().run(|connection| {
            write::insert(connection, &batch)?;
            let sql = "INSERT OR REPLACE INTO sources VALUES ('machine', ?, ?)";
            connection.execute(sql, params![machine, until]).map(drop)
        })
    }

    /// The last `until` that the machine gave.
    pub fn received_until(&self, machine: &str) -> Result<Option<i64>, Error> {
        let sql = "SELECT last FROM sources WHERE kind = 'machine' AND name = ?";
        self.database().run(|connection| connection.query_row(sql, [machine], |row| row.get(0)).optional())
    }
}

fn stored(machine: &str, mut entry: Entry) -> Stored {
    entry.machine = Some(machine.to_owned());
    entry.project = entry.project.as_deref().map(printable);
    entry.request = Request { command: entry.request.command.take(), ..without_contents(&entry.request) };
    entry.parts.truncate(MAX_ITEMS);
    entry.reasons.truncate(MAX_ITEMS);
    let mut rules = Vec::new();
    for part in &mut entry.parts {
        part.span = None;
        if let Cause::Rule { source, rule, .. } = &mut part.cause {
            rule.reason = None;
            rule.project = rule.project.as_deref().map(|folder| on_machine(machine, &printable(folder)));
            rules
                .extend(matches!(source, RuleSource::Settings | RuleSource::Desktop).then(|| rule_key(rule)));
        }
    }
    rules.sort();
    rules.dedup();
    // The windows take these for Sayso's own words.
    let sentences = entry.parts.iter_mut().flat_map(|part| [&mut part.summary, &mut part.reason]);
    sentences.chain(&mut entry.reasons).for_each(|sentence| *sentence = visible(sentence).into_owned());
    let scrubber = Scrubber::for_request(&entry.request, &[]);
    Stored { version: STORED_VERSION, entry: scrub_entry(entry, &scrubber), rules }
}
