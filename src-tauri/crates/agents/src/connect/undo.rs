//! Lets `disconnect` give back the very bytes that `connect` found, if nothing else has changed since.
//!
//! Only the difference is kept: an agent's settings may hold keys.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use sayso_store::digest;
use serde::{Deserialize, Serialize};

use crate::{AgentError, Machine};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Note {
    file: PathBuf,
    record: Option<Record>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Record {
    version: u32,
    /// Of the text that `connect` left.
    digest: String,
    /// In order: how many characters to keep, how many to drop, and what to put there. Absent if
    /// there was no file.
    steps: Option<Vec<(usize, usize, String)>>,
}

impl Note {
    pub(super) fn new(machine: &Machine, path: &Path) -> Self {
        let name = format!("{}.json", digest(path.as_os_str().as_bytes()));
        Self { file: machine.paths().data().join("connections").join(name), record: None }
    }

    /// What was there before, if `text` is just what `connect` left.
    pub(super) fn original(&self, text: &str) -> Option<Option<String>> {
        let record: Record = serde_json::from_str(&sayso_store::read_text(&self.file).ok()??).ok()?;
        let undo = |steps: Vec<(usize, usize, String)>| {
            let (mut rest, mut original) = (text.chars(), String::new());
            for (keep, skip, put) in steps {
                original.extend(rest.by_ref().take(keep));
                rest.by_ref().take(skip).for_each(drop);
                original.push_str(&put);
            }
            original + rest.as_str()
        };
        (record.version == VERSION && record.digest == digest(text.as_bytes()))
            .then(|| record.steps.map(undo))
    }

    pub(super) fn record(&mut self, connected: &str, original: Option<&str>) {
        let steps = original.map(|original| {
            let mut characters = InternedInput::default();
            characters.update_before(connected.chars());
            characters.update_after(original.chars());
            let mut done = 0;
            let step = |Hunk { before, after }| {
                let keep = before.start - std::mem::replace(&mut done, before.end);
                let put = original.chars().skip(after.start as usize).take(after.len()).collect();
                (keep as usize, before.len(), put)
            };
            Diff::compute(Algorithm::MyersMinimal, &characters).hunks().map(step).collect()
        });
        self.record = Some(Record { version: VERSION, digest: digest(connected.as_bytes()), steps });
    }

    pub(super) fn save(&self) -> Result<(), AgentError> {
        match self.record.as_ref().and_then(|record| serde_json::to_string(record).ok()) {
            Some(text) => sayso_store::write_atomic(&self.file, text)?,
            None => drop(std::fs::remove_file(&self.file)),
        }
        Ok(())
    }
}
