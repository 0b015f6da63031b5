//! What agents wanted to do and Plan mode refused, also while no gate ran.

use std::collections::HashSet;
use std::path::PathBuf;

use sayso_policy::Cause;
use sayso_store::{DecidedBy, Error, Query, read_text, write_atomic};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::mask::Redactor;
use crate::prompt::Drafter;
use crate::{Event, Gate, ProjectName, now_ms};

const MAX_LISTED: usize = 500;
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Cleared {
    version: u32,
    time: u64,
}

/// Its text holds no hidden character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Planned {
    pub agent: Option<String>,
    pub project: Option<ProjectName>,
    pub call: String,
    /// What it would have done.
    pub summary: String,
    /// When it was last tried, in milliseconds since 1970.
    #[ts(type = "number")]
    pub time: i64,
}

impl Gate {
    /// The latest first, each call once, back to when the list was cleared.
    pub fn planned(&self) -> Result<Vec<Planned>, Error> {
        let cleared = read_text(&self.cleared_file())?.and_then(|text| serde_json::from_str(&text).ok());
        let since =
            cleared.filter(|cleared: &Cleared| cleared.version == VERSION).map(|cleared| cleared.time);
        let since = since.and_then(|time| i64::try_from(time + 1).ok());
        let query =
            Query { decided_by: Some(DecidedBy::Plan), since, limit: Some(MAX_LISTED), ..Query::default() };
        let mask = Redactor::default();
        let drafter = Drafter { home: self.paths().home(), mask: &mask };
        let mut seen = HashSet::new();
        let mut entries = self.activity().page(&query)?.entries;
        entries.retain(|entry| seen.insert((entry.project.clone(), entry.call.clone())));
        let planned = entries.into_iter().map(|entry| {
            let refused = entry.parts.iter().filter(|part| part.cause == Cause::Plan);
            Planned {
                agent: entry.agent.as_deref().map(|agent| mask.line(agent)),
                project: entry.project.as_deref().map(|main| drafter.project(main)),
                call: mask.line(&entry.call),
                summary: mask.line(&refused.map(|part| part.summary.as_str()).collect::<Vec<_>>().join("; ")),
                time: entry.time,
            }
        });
        Ok(planned.collect())
    }

    /// Empties the list. The activity keeps its entries.
    pub fn clear_planned(&self) -> Result<(), Error> {
        write_atomic(&self.cleared_file(), json!(Cleared { version: VERSION, time: now_ms() }).to_string())?;
        self.emit(Event::Activity);
        Ok(())
    }

    fn cleared_file(&self) -> PathBuf {
        self.paths().data().join("plan-cleared.json")
    }
}
