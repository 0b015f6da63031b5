//! Takes out of version 1 of the activity the secrets that it let through.
//!
//! A project's own values can be looked for only while the keyring gives them, so each project stays in
//! the table `unscrubbed` until that has been done.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use sayso_policy::PartKind;
use sayso_policy::secret::{MARK, Scrubber};

use super::database::{begin, json_at, readable};
use super::entry::Entry;
use super::scrub::scrub_entry;
use super::write;
use crate::{EnvStore, KnownSecrets};

const ENTRIES_AT_ONCE: u32 = 2000;
/// A shorter word would be found inside others.
const MIN_WORD_BYTES: usize = 3;
/// In `unscrubbed`, it stands for every entry.
pub(super) const EVERYTHING: &str = "";

/// The projects' secrets, each fetched once.
pub(super) struct Rescrubber<'a> {
    env: &'a EnvStore,
    known: HashMap<Option<PathBuf>, KnownSecrets>,
}

impl<'a> Rescrubber<'a> {
    pub(super) fn new(env: &'a EnvStore) -> Self {
        Self { env, known: HashMap::new() }
    }

    fn values(&mut self, project: Option<&Path>) -> Option<&[String]> {
        self.known
            .entry(project.map(Path::to_owned))
            .or_insert_with(|| KnownSecrets::of(self.env, project))
            .values()
    }

    /// The projects whose values could not be looked for.
    pub(super) fn missed(&self) -> impl Iterator<Item = &str> {
        let missed = self.known.iter().filter(|(_, known)| known.values().is_none());
        missed.filter_map(|(project, _)| project.as_ref()?.to_str())
    }

    pub(super) fn entry(&mut self, old: &Entry) -> Entry {
        let scrubber =
            Scrubber::for_request(&old.request, self.values(old.project.as_deref()).unwrap_or_default());
        let mut entry = scrub_entry(old.clone(), &scrubber);
        // `TOKEN=[secret]; login "$TOKEN"` has lost its value, which the part `login VALUE` still has.
        if entry.call.contains(MARK) && entry.call.contains('$') {
            let commands = entry.parts.iter().filter(|part| part.kind == PartKind::Command);
            let words = commands.flat_map(|part| part.text.split([' ', '=', ':', '@', '\'', '"']));
            let is_new = |word: &&str| {
                word.len() >= MIN_WORD_BYTES && !entry.call.contains(*word) && !word.contains(['$', '…'])
            };
            let expanded: Vec<String> = words.filter(is_new).map(str::to_owned).collect();
            let texts =
                entry.parts.iter_mut().flat_map(|part| [&mut part.text, &mut part.summary, &mut part.reason]);
            for text in texts.chain(&mut entry.reasons) {
                *text = expanded.iter().fold(text.clone(), |text, word| text.replace(word, MARK));
            }
        }
        entry
    }

    /// Does what `unscrubbed` lists, as far as the keyring lets it.
    pub(super) fn finish(&mut self, connection: &mut Connection) -> rusqlite::Result<()> {
        let mut due: Vec<String> = connection
            .prepare_cached("SELECT project FROM unscrubbed")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        due.retain(|project| project == EVERYTHING || self.values(Some(Path::new(project))).is_some());
        if due.is_empty() {
            return Ok(());
        }
        let is_due = |entry: &Entry| {
            due.iter()
                .any(|project| project == EVERYTHING || entry.project.as_deref() == Some(Path::new(project)))
        };
        let mut after = Some(i64::MIN);
        while let Some(id) = after {
            after = self.scrub_some(connection, id, &is_due)?;
        }
        // Until the index and the file are written anew, their free space holds the old text.
        connection.execute_batch("INSERT INTO search (search) VALUES ('optimize'); VACUUM")?;
        let transaction = begin(connection)?;
        for project in &due {
            transaction.execute("DELETE FROM unscrubbed WHERE project = ?", [project])?;
        }
        self.note_missed(&transaction)?;
        transaction.commit()?;
        connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    pub(super) fn note_missed(&self, connection: &Connection) -> rusqlite::Result<()> {
        let note =
            |project| connection.execute("INSERT OR IGNORE INTO unscrubbed VALUES (?)", [project]).map(drop);
        self.missed().try_for_each(note)
    }

    /// Scrubs the next entries after the id `after`, and gives the last one's id.
    fn scrub_some(
        &mut self,
        connection: &mut Connection,
        after: i64,
        is_due: &dyn Fn(&Entry) -> bool,
    ) -> rusqlite::Result<Option<i64>> {
        let transaction = begin(connection)?;
        let rows: Vec<(i64, i64, Option<Entry>)> = transaction
            .prepare_cached("SELECT id, call, entry FROM entries WHERE id > ? ORDER BY id LIMIT ?")?
            .query_map(params![after, ENTRIES_AT_ONCE], |row| {
                Ok((row.get(0)?, row.get(1)?, readable(json_at(row, 2)).transpose()?))
            })?
            .collect::<Result<_, _>>()?;
        for (id, call, old) in &rows {
            let Some(old) = old.as_ref().filter(|old| is_due(old)) else { continue };
            let entry = self.entry(old);
            if entry != *old {
                write::remove(&transaction, *id, *call, Some(old.decided_by))?;
                write::add(&transaction, *id, &entry)?;
            }
        }
        transaction.commit()?;
        Ok(rows.last().map(|(id, ..)| *id))
    }
}
