//! Adds entries and drops old ones, keeping every count in step.

use rusqlite::{Connection, OptionalExtension, Transaction, params};
use sayso_policy::Verdict;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::database::{begin, json_at};
use super::entry::{DAY, DecidedBy, Entry, Stored};
use super::terms;

const QUARTER: i64 = DAY / 96;
/// Few enough that a writer waiting behind them hardly notices.
const EXPIRED_AT_ONCE: u32 = 2000;

pub(super) fn insert(connection: &mut Connection, batch: &[Stored]) -> rusqlite::Result<()> {
    let transaction = begin(connection)?;
    for stored in batch {
        insert_one(&transaction, stored)?;
    }
    transaction.commit()
}

fn insert_one(transaction: &Transaction, Stored { entry, rules, .. }: &Stored) -> rusqlite::Result<()> {
    let run = |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
    let Some(id) = free_id(transaction, entry)? else { return Ok(()) };
    add(transaction, id, entry)?;
    let asked = entry.decided_by.was_asked();
    let allowed = entry.verdict == Verdict::Allow;
    run(
        "INSERT INTO quarters VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET allowed = allowed + ?2, asked = asked + ?3, refused = refused + ?4",
        params![id - id % QUARTER, !asked && allowed, asked, !asked && !allowed],
    )?;
    let project =
        entry.project.as_ref().filter(|_| entry.machine.is_none()).and_then(|project| project.to_str());
    for (kind, name) in [("agent", entry.agent.as_deref()), ("project", project)] {
        if let Some(name) = name {
            let sql =
                "INSERT INTO sources VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last = max(last, ?3)";
            run(sql, params![kind, name, id])?;
        }
    }
    for rule in rules {
        let sql = "INSERT INTO hits VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, last = max(last, ?2)";
        run(sql, params![rule, id])?;
    }
    Ok(())
}

/// Adds an entry to the list and the search, and to the count of its call.
pub(super) fn add(transaction: &Transaction, id: i64, entry: &Entry) -> rusqlite::Result<()> {
    let run = |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
    // Another machine's calls cannot be judged again here, and its word must not make a rule look wanted.
    let call = if entry.machine.is_some() { 0 } else { count_call(transaction, entry, id)? };
    run(
        "INSERT INTO entries VALUES (?, ?, ?, ?)",
        params![id, call, terms::searched_text(entry), to_json(entry)?],
    )?;
    run("INSERT INTO search (rowid, terms) VALUES (?, ?)", params![id, terms::of_entry(entry)]).map(drop)
}

/// Undoes [`add`].
pub(super) fn remove(
    transaction: &Transaction,
    id: i64,
    call: i64,
    decided_by: Option<DecidedBy>,
) -> rusqlite::Result<()> {
    let run = |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
    let (approved, skipped) = decided_by.map(answers).unwrap_or_default();
    run("DELETE FROM entries WHERE id = ?", params![id])?;
    run("DELETE FROM search WHERE rowid = ?", params![id])?;
    run("DELETE FROM calls WHERE id = ? AND times = 1", params![call])?;
    let sql =
        "UPDATE calls SET times = times - 1, approved = approved - ?, skipped = skipped - ? WHERE id = ?";
    run(sql, params![approved, skipped, call]).map(drop)
}

/// The first free id from the entry's own on. `None` if the entry is there already, which happens when a
/// crash came between reading the spool and removing it.
fn free_id(transaction: &Transaction, entry: &Entry) -> rusqlite::Result<Option<i64>> {
    let mut same = transaction.prepare_cached("SELECT entry FROM entries WHERE id = ?")?;
    for id in entry.id..i64::MAX {
        match same.query_row([id], |row| row.get::<_, String>(0)).optional()? {
            None => return Ok(Some(id)),
            Some(there) if there == to_json(entry)? => break,
            Some(_) => {}
        }
    }
    Ok(None)
}

fn count_call(transaction: &Transaction, entry: &Entry, id: i64) -> rusqlite::Result<i64> {
    let request = to_json(&entry.request)?;
    let digest =
        Sha256::digest(&request).iter().take(8).fold(0, |packed, &byte| packed << 8 | i64::from(byte));
    let (approved, skipped) = answers(entry.decided_by);
    let known = transaction
        .prepare_cached("SELECT id FROM calls WHERE digest = ? AND request = ?")?
        .query_row(params![digest, request], |row| row.get(0))
        .optional()?;
    let Some(call) = known else {
        let mut add = transaction.prepare_cached("INSERT INTO calls VALUES (NULL, ?, 1, ?, ?, ?, ?, ?)")?;
        return add.insert(params![digest, approved, skipped, id, entry.abridged, request]);
    };
    let sql = "UPDATE calls SET times = times + 1, approved = approved + ?, skipped = skipped + ?, last = max(last, ?)
               WHERE id = ?";
    transaction.prepare_cached(sql)?.execute(params![approved, skipped, id, call])?;
    Ok(call)
}

/// Whether it counts as the person allowing the call, and as their skipping it.
fn answers(decided_by: DecidedBy) -> (bool, bool) {
    (decided_by.is_approval() || decided_by == DecidedBy::Session, decided_by == DecidedBy::Skip)
}

pub(super) fn latest_until(connection: &Connection, time: i64) -> rusqlite::Result<Option<i64>> {
    connection.query_row("SELECT max(id) FROM entries WHERE id <= ?", [time], |row| row.get(0))
}

/// Drops some of what came before the quarter of an hour that holds `cutoff`. True if more is left.
pub(super) fn expire_some(connection: &mut Connection, cutoff: i64) -> rusqlite::Result<bool> {
    #[derive(Deserialize)]
    struct Decided {
        decided_by: DecidedBy,
    }

    let cutoff = cutoff - cutoff % QUARTER;
    if !connection.prepare("SELECT 1 FROM entries WHERE id < ?")?.exists([cutoff])? {
        return Ok(false);
    }
    let transaction = begin(connection)?;
    let old: Vec<(i64, i64, Option<Decided>)> = transaction
        .prepare("SELECT id, call, entry FROM entries WHERE id < ? ORDER BY id LIMIT ?")?
        .query_map(params![cutoff, EXPIRED_AT_ONCE], |row| {
            Ok((row.get(0)?, row.get(1)?, json_at(row, 2).ok()))
        })?
        .collect::<Result<_, _>>()?;
    let run = |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
    for (id, call, decided) in old {
        remove(&transaction, id, call, decided.map(|decided| decided.decided_by))?;
    }
    run("DELETE FROM quarters WHERE start < ?", params![cutoff])?;
    run("DELETE FROM sources WHERE last < ?", params![cutoff])?;
    transaction.commit()?;
    Ok(true)
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}
