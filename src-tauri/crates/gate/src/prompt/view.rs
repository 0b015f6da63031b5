//! What a person is shown about a waiting call. No string in here holds a hidden character.

use sayso_policy::{Category, PartKind, RuleKind, Verdict};
use sayso_store::Origin;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Classification, Segment};

/// It never changes under one `id`, so an answer is always to what was shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Prompt {
    pub id: u32,
    /// The linked machine that asks, by the name that the person gave it here.
    pub machine: Option<String>,
    /// "Claude Code", or "An agent".
    pub agent: String,
    /// Follows the agent's name: "wants to run a command".
    pub title: String,
    pub category: Category,
    pub project: Option<ProjectName>,
    /// Where the call runs, with `~` for the home folder.
    pub folder: String,
    /// Its session is the end of the id.
    pub origin: Origin,
    pub subject: Subject,
    pub parts: Vec<PromptPart>,
    pub scripts: Vec<ScriptSource>,
    /// The names of the active skills.
    pub skills: Vec<String>,
    /// Absent when no sandbox has to do with the call.
    pub sandbox: Option<SandboxNote>,
    /// Absent when the call is not known to destroy anything.
    pub loss: Option<Loss>,
    pub classification: Option<Classification>,
    /// Why the classifier gave no label, when it was asked for one.
    pub classifier_problem: Option<String>,
    /// Allow remembers the call. If not, Allow and Allow once are the same.
    pub cacheable: bool,
    /// Offer "Allow edits in this project until Sayso quits".
    pub offers_edits: bool,
    /// A choice can also be allowed for an hour.
    pub offers_hour: bool,
    /// Offer to allow this session's unmatched calls until the next prompt.
    pub offers_session: bool,
    /// The agent is in a mode that would not have asked, so offer to follow its mode.
    pub offers_follow: bool,
    /// The "Always allow" choices, the suggested one first.
    pub choices: Vec<PromptChoice>,
    /// The keyring cannot be read, so each word that could be one of the project's secrets is hidden.
    pub hides_words: bool,
    /// When it counts as a Skip, in milliseconds since 1970.
    #[ts(type = "number")]
    pub expires_at: u64,
}

impl Prompt {
    /// "branch main, session 002aea, subagent Explore", as far as those are known.
    #[must_use]
    pub fn origin_in_words(&self) -> String {
        let Origin { session, branch, subagent, .. } = &self.origin;
        let named = [("branch", branch), ("session", session), ("subagent", subagent)];
        let known = named.into_iter().filter_map(|(what, name)| Some(format!("{what} {}", name.as_ref()?)));
        known.collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Loss {
    /// "Deletes 214 files, 3 of them not in git".
    pub what: String,
    /// "Can be undone", or why it cannot.
    pub undo: String,
    pub can_be_undone: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ProjectName {
    /// The folder's own name.
    pub name: String,
    /// With `~` for the home folder.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    Command {
        segments: Vec<Segment>,
    },
    Fetch {
        addresses: Vec<Address>,
    },
    /// A confined command opens a connection.
    Connect {
        address: Address,
        command: Vec<Segment>,
    },
    Files {
        files: Vec<FileChange>,
    },
    /// Any other tool, and a web search.
    Tool {
        name: String,
        args: Vec<Argument>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Address {
    pub url: String,
    /// The host that the URL really names, in punycode, with a port that is not the usual one.
    pub domain: Option<String>,
    /// The name has letters outside ASCII, so it may imitate another.
    pub look_alike: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Argument {
    pub name: String,
    pub value: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileChange {
    /// From the call's folder if it is in there.
    pub path: String,
    /// Where the path really leads, when a link is on the way.
    pub target: Option<String>,
    pub action: FileAction,
    pub diff: Vec<DiffLine>,
    pub added: u32,
    pub removed: u32,
    /// Why the diff is not against the file on disk.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    Read,
    List,
    Search,
    Create,
    Change,
    Delete,
}

impl FileAction {
    #[must_use]
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "Read",
            Self::List => "List",
            Self::Search => "Search",
            Self::Create => "Create",
            Self::Change => "Edit",
            Self::Delete => "Delete",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DiffLine {
    pub kind: DiffKind,
    /// Its number before the change, where that is known.
    pub old: Option<u32>,
    /// Its number after the change, where that is known.
    pub new: Option<u32>,
    /// Hidden characters are written as `<U+202E>`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DiffKind {
    Context,
    Added,
    Removed,
    /// Unchanged lines are left out here.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PromptPart {
    pub kind: PartKind,
    pub text: String,
    /// What it does.
    pub summary: String,
    pub verdict: Verdict,
    /// Why it has that verdict.
    pub reason: String,
    /// A built-in guard asks about it.
    pub guarded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ScriptSource {
    pub path: String,
    /// The skill that it belongs to.
    pub skill: Option<String>,
    pub source: Vec<Segment>,
    /// Why `source` is empty.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SandboxNote {
    /// It will run in Sayso's sandbox.
    Confined,
    /// A command of the line cannot work in the sandbox, and that command will run outside it.
    NeedsOutside,
    /// The whole line would run outside Sayso's sandbox.
    LeavesSayso,
    /// The agent asks to run it outside its own sandbox.
    LeavesAgents,
}

impl SandboxNote {
    #[must_use]
    pub fn words(self) -> &'static str {
        match self {
            Self::Confined => "It will run in the sandbox",
            Self::NeedsOutside => "It will run OUTSIDE the sandbox. The rest of the line stays inside",
            Self::LeavesSayso => "The agent asks to run it OUTSIDE the sandbox",
            Self::LeavesAgents => "The agent asks to run it OUTSIDE its own sandbox",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PromptChoice {
    /// Its rules are no patterns, so there is nothing to edit.
    pub exact: bool,
    /// Follows "Always allow". Without it, the person must be shown the rules.
    pub words: Option<String>,
    pub rules: Vec<PromptRule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PromptRule {
    pub kind: RuleKind,
    /// The command would run outside the sandbox.
    pub outside: bool,
    /// Stands in the place of a pattern that would mean nothing to the person, and cannot be edited.
    pub words: Option<String>,
    pub pattern: String,
}
