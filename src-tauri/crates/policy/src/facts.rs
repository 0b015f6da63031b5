//! What the engine is told about the machine and the session. It finds out nothing by itself.

use std::path::{Path, PathBuf};

use crate::RuleSet;

/// The file system, as far as a decision needs it.
pub trait Disk {
    /// What is at `path`, without following a final link.
    fn entry(&self, path: &Path) -> Entry;
    /// The names in a folder and what each is. Empty if it cannot be listed.
    fn list(&self, folder: &Path) -> Vec<(String, Entry)>;
    /// The content of a small regular file. Without it, no `.gitignore` keeps a search from a file.
    fn text(&self, _path: &Path) -> Option<String> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    Missing,
    File,
    Folder,
    Link(PathBuf),
}

/// Every path in here is absolute, with its links resolved.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub disk: &'a dyn Disk,
    pub home: &'a Path,
    /// The project's main folder, then its linked worktrees. Empty when there is no project.
    pub roots: &'a [PathBuf],
    /// Sayso's own settings, data, socket and binaries: folders or files.
    pub own: &'a [PathBuf],
    pub skills: &'a [ActiveSkill],
    pub team: Option<&'a TeamRules>,
    /// The names of the project's env vars.
    pub env_names: &'a [String],
    /// The person chose "Allow edits in this project until Sayso quits".
    pub edits_allowed: bool,
    /// The file system ignores letter case, as on macOS.
    pub folds_case: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveSkill {
    pub name: String,
    /// A policy that could not be read holds the cause, and refuses every call.
    pub policy: Result<ToolPolicy, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct ToolPolicy {
    /// Absent when the skill does not limit the tools to a list.
    pub allowed: Option<Vec<String>>,
    pub denied: Vec<String>,
}

/// A project's `.sayso/rules.json`.
#[derive(Debug)]
pub struct TeamRules {
    /// A file that could not be read holds the cause, and nothing is allowed unasked.
    pub rules: Result<RuleSet, String>,
    /// The person has reviewed this exact content, so its Allow rules count.
    pub reviewed: bool,
}
