//! Undo for Activity, on whichever machine the call was made. The kept files stay on that machine.

use std::path::PathBuf;
use std::time::Duration;

use sayso_store::{Error, Paths, Query};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::message::Errand;
use crate::{FileChange, Gate, Later, UndoCall, UndoPlan, Undoer, Undone};

/// Activity lists this machine's calls too, and a frozen link must not hold those up for long.
const LIST_PATIENCE: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum UndoErrand {
    Ids,
    Calls(Vec<(u64, PathBuf)>),
    Plan { id: u64 },
    Diff { id: u64, place: usize },
    Restore { id: u64, force: bool },
}

impl UndoErrand {
    pub(super) fn run(self, paths: &Paths) -> Result<Value, Error> {
        let undoer = Undoer::new(paths)?;
        if matches!(self, Self::Ids | Self::Calls(_)) {
            // The calls that are known to have ended can be listed all the same.
            let _ = undoer.catch_up(None);
        }
        Ok(match self {
            Self::Ids => undoer.calls(None).map(|call| call.id).collect(),
            Self::Calls(calls) => {
                json!(calls.iter().filter_map(|(id, project)| undoer.call(*id, project)).collect::<Vec<_>>())
            }
            Self::Plan { id } => json!(undoer.plan(id)?),
            Self::Diff { id, place } => json!(undoer.diffs(id, place..place.saturating_add(1))?.pop()),
            Self::Restore { id, force } => {
                json!(undoer.restore(id, if force { Later::Replace } else { Later::Leave })?)
            }
        })
    }
}

impl Gate {
    /// Those of `calls`, each an id and a project, that changed files and are still kept.
    pub fn undo_calls(
        &self,
        machine: Option<&str>,
        calls: Vec<(u64, PathBuf)>,
    ) -> Result<Vec<UndoCall>, Error> {
        self.undo_on(machine, UndoErrand::Calls(calls), LIST_PATIENCE)
    }

    pub fn undo_plan(&self, machine: Option<&str>, id: u64) -> Result<UndoPlan, Error> {
        self.undo_on(machine, UndoErrand::Plan { id }, PATIENCE)
    }

    pub fn undo_diff(
        &self,
        machine: Option<&str>,
        id: u64,
        place: usize,
    ) -> Result<Option<FileChange>, Error> {
        self.undo_on(machine, UndoErrand::Diff { id, place }, PATIENCE)
    }

    /// With `force`, also the files that were changed again later.
    pub fn undo_call(&self, machine: Option<&str>, id: u64, force: bool) -> Result<Undone, Error> {
        self.undo_on(machine, UndoErrand::Restore { id, force }, PATIENCE)
    }

    /// As [`Undoer::narrow`], with the calls that the linked machines keep.
    pub fn narrow(&self, query: Query) -> Result<Query, Error> {
        let since = query.since;
        let mut query = Undoer::narrow(self.paths(), query)?;
        if let Some(kept) = &mut query.kept {
            for session in self.sessions() {
                let ids: Vec<u64> =
                    session.send(Errand::Undo(UndoErrand::Ids)).reply(LIST_PATIENCE).unwrap_or_default();
                query.since = if ids.is_empty() { query.since } else { since };
                kept.extend(ids.into_iter().map(|id| (Some(session.machine.clone()), id)));
            }
        }
        Ok(query)
    }

    fn undo_on<T: DeserializeOwned>(
        &self,
        machine: Option<&str>,
        errand: UndoErrand,
        patience: Duration,
    ) -> Result<T, Error> {
        let Some(machine) = machine else {
            let done = serde_json::from_value(errand.run(self.paths())?);
            return done.map_err(|error| Error::invalid(error.to_string(), "use `sayso undo`"));
        };
        let failed = |problem: String| {
            Error::invalid(problem, format!("`sayso undo` on {machine} works without a link"))
        };
        let session = self.sessions().into_iter().find(|session| session.machine == machine);
        let session = session.ok_or_else(|| failed(format!("{machine} is not linked")))?;
        session.send(Errand::Undo(errand)).reply(patience).map_err(|error| failed(error.to_string()))
    }
}
