//! What the engine is told about the machine and the session. It finds out nothing by itself.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::places::AgentPlaces;
use crate::secret::Binding;
use crate::{Platform, Rule, RuleSet};

/// The file system, as far as a decision needs it.
pub trait Disk {
    /// What is at `path`, without following a final link.
    fn entry(&self, path: &Path) -> FileKind;
    /// The names in a folder and what each is. `None` if it is there and cannot be listed.
    fn list(&self, folder: &Path) -> Option<Vec<(OsString, FileKind)>>;
    /// As [`Self::list`], without the files that `sieve` has no use for.
    fn sift(&self, folder: &Path, sieve: &Sieve) -> Option<Arc<Sifted>> {
        self.list(folder).map(|names| Arc::new(sieve.apply(names)))
    }
    /// The start of a regular file's content. `None` if it cannot be read.
    fn text(&self, path: &Path) -> Option<String>;
    /// How many bytes a regular file has. A link is not followed.
    fn size(&self, path: &Path) -> Option<u64>;
    /// Whether the file belongs to the person, and was made or changed in the last hours.
    fn is_new_and_ours(&self, path: &Path) -> bool;
    /// The rules in a folder's `.sayso/rules.json`, or why they cannot be read. `None` if it has none.
    fn team_rules(&self, folder: &Path) -> Option<Result<Vec<Rule>, String>>;
    /// The file's path in its repository, if git tracks it.
    fn tracked_as(&self, path: &Path) -> Option<PathBuf>;
    /// Whether git tracks the file, and it may have changed since it was staged.
    fn is_edited(&self, path: &Path) -> bool;
    /// The files below a folder that git tracks, each with whether it is a link. `None` if that is not known.
    fn tracked_in(&self, folder: &Path) -> Option<Vec<(PathBuf, bool)>>;
    /// The content before and after `changes` of each file that `wanted` takes, with its path from `top`, the top
    /// of a work tree. It leaves out what cannot be found quickly.
    fn stored(&self, top: &Path, changes: &Changes, wanted: &dyn Fn(&Path) -> bool)
    -> Vec<(PathBuf, String)>;
}

/// Picks files by their name alone, so a disk may remember what it picked for as long as a folder is unchanged.
pub struct Sieve<'a> {
    /// Two sieves with the same id keep the same names of a folder.
    pub id: u64,
    pub keeps: &'a dyn Fn(&OsStr) -> bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Sifted {
    /// The files that were kept, and all that is not a file.
    pub names: Vec<(OsString, FileKind)>,
    /// How many names the folder has.
    pub total: usize,
}

impl Sieve<'_> {
    #[must_use]
    pub fn apply(&self, mut names: Vec<(OsString, FileKind)>) -> Sifted {
        let total = names.len();
        names.retain(|(name, entry)| *entry != FileKind::File || (self.keeps)(name));
        names.shrink_to_fit();
        Sifted { names, total }
    }
}

/// Some of the changes that a repository holds. Revisions are as they were typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    /// From a revision to what is staged.
    Since(String),
    Between(String, String),
    /// Every file that a revision has.
    Until(String),
    /// Which ones is not known.
    Any,
    /// What one commit changed, or one version of a file, by its hash.
    Of(String),
    /// One version of a file, by its hash.
    File(String),
    /// What was changed by the commits that lead to `from` and not to `not`, or by the latest `most` of them.
    Log {
        from: Vec<String>,
        not: Vec<String>,
        most: Option<usize>,
        of_all_refs: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileKind {
    Missing,
    File,
    Folder,
    Link(PathBuf),
    /// It may not be looked at, so it may be anything.
    Unknown,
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
    pub agents: &'a AgentPlaces,
    pub skills: &'a [ActiveSkill],
    pub team: Option<&'a TeamRules>,
    /// The names of the project's env vars.
    pub env_names: &'a [String],
    /// Those of them that are bound to hosts.
    pub bindings: &'a [Binding],
    /// The person chose "Allow edits in this project until Sayso quits".
    pub edits_allowed: bool,
    /// False once Undo has tried to keep the call's files, and could not.
    pub can_keep: bool,
    pub platform: Platform,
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
    /// While the file is broken: its rules as they last were, which the sandbox still holds to.
    pub last_good: Option<RuleSet>,
}
