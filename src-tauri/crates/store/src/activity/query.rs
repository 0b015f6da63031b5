//! Finds entries, newest first, a bounded amount of work at a time.

use std::collections::HashSet;
use std::path::PathBuf;

use rusqlite::{Connection, params};
use sayso_policy::Verdict;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::database::{json_at, readable};
use super::entry::MILLISECOND;
use super::{Activity, DecidedBy, Entry, terms};
use crate::Error;

const DEFAULT_LIMIT: usize = 100;
/// How many entries one page may look at and turn down.
const MAX_LOOKED_AT: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Query {
    /// Each of its words must be somewhere in the call, in any letter case.
    pub text: Option<String>,
    /// Allow: it ran. Deny: it did not. Ask: it was put to the person, however that ended.
    pub verdict: Option<Verdict>,
    pub decided_by: Option<DecidedBy>,
    pub agent: Option<String>,
    pub project: Option<PathBuf>,
    /// Milliseconds since 1970.
    #[ts(as = "Option<f64>")]
    pub since: Option<i64>,
    /// Only entries with a smaller id: the `next` of the page before.
    #[ts(as = "Option<f64>")]
    pub before: Option<i64>,
    /// Only the calls that changed or deleted files. Undo turns that into `kept`.
    pub changed_files: Option<bool>,
    /// Only the calls that have one of these ids in Undo's store, here or on the machine that it names.
    #[serde(skip)]
    pub kept: Option<HashSet<(Option<String>, u64)>>,
    /// 100 if absent.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Page {
    pub entries: Vec<Entry>,
    /// Present while there is more to look through, even after a page that is short or empty.
    #[ts(as = "Option<f64>")]
    pub next: Option<i64>,
}

impl Query {
    pub(super) fn words(&self) -> Vec<String> {
        self.text.iter().flat_map(|text| text.split_whitespace()).map(str::to_lowercase).collect()
    }
}

impl Activity {
    pub fn page(&self, query: &Query) -> Result<Page, Error> {
        self.database().run(|connection| page(connection, query))
    }

    /// Everything that `query` matches, up to its `limit` if it has one, read a page at a time.
    pub fn entries(&self, query: &Query) -> impl Iterator<Item = Result<Entry, Error>> + use<> {
        let wanted = query.limit.unwrap_or(usize::MAX);
        let mut next = Some(Query { limit: Some(wanted.min(10 * DEFAULT_LIMIT)), ..query.clone() });
        let mut database = self.database();
        let pages = std::iter::from_fn(move || {
            let query = next.take()?;
            Some(match database.run(|connection| page(connection, &query)) {
                Ok(page) => {
                    next = page.next.map(|before| Query { before: Some(before), ..query });
                    page.entries.into_iter().map(Ok).collect()
                }
                Err(error) => vec![Err(error)],
            })
        });
        pages.flatten().take(wanted)
    }
}

fn page(connection: &Connection, query: &Query) -> rusqlite::Result<Page> {
    let (terms, words) = (terms::of_query(query), query.words());
    let sql = if terms.is_empty() {
        "SELECT id, searched, entry FROM entries WHERE ?1 = '' AND id >= ?2 AND id < ?3 ORDER BY id DESC"
    } else {
        "SELECT id, searched, entry FROM search CROSS JOIN entries ON id = search.rowid
         WHERE search MATCH ?1 AND search.rowid >= ?2 AND search.rowid < ?3 ORDER BY search.rowid DESC"
    };
    let since = query.since.map_or(0, |since| since.saturating_mul(MILLISECOND));
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query(params![terms, since, query.before.unwrap_or(i64::MAX)])?;
    let mut page = Page::default();
    let mut turned_down = 0;
    while let Some(row) = rows.next()? {
        let id: i64 = row.get(0)?;
        if page.entries.len() >= query.limit.unwrap_or(DEFAULT_LIMIT) || turned_down >= MAX_LOOKED_AT {
            page.next = Some(id + 1);
            break;
        }
        let searched = row.get_ref(1)?.as_str().unwrap_or_default();
        let is_wanted = words.iter().all(|word| searched.contains(word));
        let is_kept = |entry: &rusqlite::Result<Entry>| {
            let id = entry.as_ref().map(|entry| (entry.machine.clone(), entry.kept.unwrap_or_default()));
            query.kept.as_ref().zip(id.ok()).is_none_or(|(wanted, id)| wanted.contains(&id))
        };
        match is_wanted.then(|| json_at(row, 2)).and_then(readable).filter(is_kept) {
            Some(entry) => page.entries.push(Entry { id, ..entry? }),
            None => turned_down += 1,
        }
    }
    Ok(page)
}
