//! Opens the activity database, and sets a corrupt one aside.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;

use super::rescrub::EVERYTHING;
use crate::Error;
use crate::file::{Lock, create_private_folder, private, remove_if_there};

const VERSION: u32 = 2;
const TABLES: [&str; 7] = ["entries", "search", "calls", "quarters", "sources", "hits", "unscrubbed"];
const WRITER_WAIT: Duration = Duration::from_secs(30);
pub(super) const DAMAGED_PREFIX: &str = "corrupt-";

pub(super) struct Database {
    folder: PathBuf,
    path: PathBuf,
    /// With the inode that it has open.
    connection: Option<(Connection, u64)>,
}

impl Database {
    pub(super) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), path: folder.join("activity.db"), connection: None }
    }

    /// If the database proves corrupt, `work` runs again on a new one.
    pub(super) fn run<T>(
        &mut self,
        mut work: impl FnMut(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let inode = self.create()?;
        let mut outcome = self.attempt(inode, &mut work)?;
        if outcome.as_ref().is_err_and(is_corruption) {
            self.set_aside(inode)?;
            outcome = self.attempt(self.create()?, &mut work)?;
        }
        outcome.map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Error::DiskFull { path: self.path.clone() },
            Some(ErrorCode::ReadOnly) => Error::ReadOnly { path: self.path.clone() },
            _ => Error::Database { cause: error.to_string() },
        })
    }

    fn attempt<T>(
        &mut self,
        inode: u64,
        work: &mut impl FnMut(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<rusqlite::Result<T>, Error> {
        let mut connection = match self.connection.take().filter(|(_, open)| *open == inode) {
            Some((connection, _)) => connection,
            None => match self.connect()? {
                Ok(connection) => connection,
                Err(error) => return Ok(Err(error)),
            },
        };
        let outcome = work(&mut connection);
        self.connection = outcome.is_ok().then_some((connection, inode));
        Ok(outcome)
    }

    /// SQLite would make the file readable by all, and gives its side files the same mode.
    fn create(&self) -> Result<u64, Error> {
        if let Ok(found) = fs::metadata(&self.path) {
            return Ok(found.ino());
        }
        create_private_folder(&self.folder)?;
        let _lock = Lock::wait(&self.folder)?;
        if !self.path.exists() {
            private().open(&self.path).map_err(|error| Error::writing(&self.path, &error))?;
        }
        fs::metadata(&self.path).map(|found| found.ino()).map_err(|error| Error::reading(&self.path, &error))
    }

    fn connect(&self) -> Result<rusqlite::Result<Connection>, Error> {
        // Two connections that turn on the write-ahead log at once fail without waiting.
        let is_new = fs::metadata(&self.path).is_ok_and(|found| found.len() == 0);
        let _lock = if is_new { Some(Lock::wait(&self.folder)?) } else { None };
        match open(&self.path) {
            Ok((_, found)) if found > VERSION => {
                Err(Error::Newer { path: self.path.clone(), found: found.into(), known: VERSION })
            }
            opened => Ok(opened.map(|(connection, _)| connection)),
        }
    }

    fn set_aside(&self, inode: u64) -> Result<(), Error> {
        let _lock = Lock::wait(&self.folder)?;
        // Another process may have found it first, and made a new one.
        if fs::metadata(&self.path).is_ok_and(|found| found.ino() == inode) {
            let name =
                format!("{DAMAGED_PREFIX}{}.db", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ"));
            let kept = self.folder.join(name);
            let _ = fs::rename(self.path.with_extension("db-wal"), kept.with_extension("db-wal"));
            remove_if_there(&self.path.with_extension("db-shm"))?;
            fs::rename(&self.path, kept).map_err(|error| Error::writing(&self.path, &error))?;
        }
        Ok(())
    }
}

fn open(path: &Path) -> rusqlite::Result<(Connection, u32)> {
    let version =
        |connection: &Connection| connection.pragma_query_value(None, "user_version", |row| row.get(0));
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(WRITER_WAIT)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
    if version(&connection)? == 0 {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = begin(&mut connection)?;
        if version(&transaction)? == 0 {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "user_version", VERSION)?;
        }
        transaction.commit()?;
    }
    if version(&connection)? == 1 {
        let transaction = begin(&mut connection)?;
        transaction.execute_batch(
            "CREATE TABLE IF NOT EXISTS unscrubbed (project TEXT PRIMARY KEY) WITHOUT ROWID",
        )?;
        transaction.execute("INSERT OR IGNORE INTO unscrubbed VALUES (?)", [EVERYTHING])?;
        transaction.pragma_update(None, "user_version", VERSION)?;
        transaction.commit()?;
    }
    let found = version(&connection)?;
    Ok((connection, found))
}

pub(super) fn begin(connection: &mut Connection) -> rusqlite::Result<Transaction<'_>> {
    connection.transaction_with_behavior(TransactionBehavior::Immediate)
}

/// Empties the file in place, since a gate may have it open.
pub(super) fn clear(connection: &mut Connection) -> rusqlite::Result<()> {
    // VACUUM gives back every freed page, so zeroing them first would only double the work.
    connection.execute_batch("PRAGMA secure_delete = OFF")?;
    let transaction = begin(connection)?;
    for table in TABLES {
        transaction.execute_batch(&format!("DROP TABLE {table}"))?;
    }
    transaction.execute_batch(include_str!("schema.sql"))?;
    transaction.commit()?;
    connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
}

pub(super) fn json_at<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

/// Passes over a row whose values will not parse, as a later Sayso's may not. SQLite's own errors stay.
pub(super) fn readable<T>(row: rusqlite::Result<T>) -> Option<rusqlite::Result<T>> {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};

    match row {
        Err(
            FromSqlConversionFailure(..)
            | IntegralValueOutOfRange(..)
            | InvalidColumnType(..)
            | Utf8Error(..),
        ) => None,
        row => Some(row),
    }
}

fn is_corruption(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}
