//! What each agent's folder provides.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_policy::ShellKeeps;
use sayso_policy::places::Footprint;

use crate::hook::{Fields, PATIENCE, ReplyFormat, Unreadable};
use crate::rules::OwnRules;
use crate::wiring::Wiring;
use crate::{Check, Event, Machine, Reply};

pub(crate) type Showing = fn(Reply, message: &str) -> Reply;

pub(crate) trait Adapter {
    /// Where it keeps the person's settings.
    fn folder(&self, machine: &Machine) -> PathBuf;
    /// What it keeps where. The guards, the boundary and the sandbox know nothing else of its files.
    fn places(&self) -> &'static Declared;
    /// The words for its event before a tool runs.
    fn dialect(&self) -> ReplyFormat;
    fn read(&self, machine: &Machine, payload: Fields) -> Result<Event, Unreadable>;
    /// The rules in its files: the machine's, the person's and the project's.
    fn rules(&self, machine: &Machine, project: Option<&Path>) -> OwnRules;
    /// What connects it to the `sayso` at `program`.
    fn wiring(&self, machine: &Machine, program: &str) -> Wiring;
    /// Whether this file of hooks has its events at the top, and not under `hooks`.
    fn holds_only_events(&self, _file: &Path) -> bool {
        false
    }
    /// How long the hook waits for the gate.
    fn patience(&self) -> Duration {
        PATIENCE
    }
    fn shell_keeps(&self) -> ShellKeeps {
        ShellKeeps::Nothing
    }
    fn showing(&self) -> Option<Showing> {
        None
    }
    /// Whatever in its own settings keeps an installed hook from running.
    fn obstacles(&self, machine: &Machine, project: Option<&Path>) -> Vec<Check>;
    /// The first version that is known to be safe with the hook, and what an earlier one does.
    fn oldest_version(&self) -> Option<(&'static str, &'static str)> {
        None
    }
    /// What Sayso cannot see or do there.
    fn limits(&self) -> &'static [&'static str];
}

pub(crate) struct Declared {
    pub(crate) footprint: Footprint,
    pub(crate) moves: &'static [Move],
}

/// Where `variable` is set, what would be at `usual` is at `below` in the place that it names.
pub(crate) struct Move {
    pub(crate) variable: &'static str,
    pub(crate) usual: &'static str,
    pub(crate) below: &'static str,
}
