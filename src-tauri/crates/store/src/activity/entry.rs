//! One decision: as the gate reports it, as it is stored, and as it is shown.

use std::path::PathBuf;

use sayso_policy::{Cause, Decision, Part, Request, Rule, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::digest;

/// Stored times are microseconds since 1970. An entry's time is also its id.
pub(super) const MILLISECOND: i64 = 1000;
pub(super) const DAY: i64 = 86_400_000 * MILLISECOND;

pub(super) fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

/// Who or what settled a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DecidedBy {
    /// The request was malformed, or past a limit.
    Invalid,
    Guard,
    Skill,
    Unlisted,
    Plan,
    Rule,
    Read,
    Preset,
    Mode,
    Sandbox,
    /// An earlier Allow in this session.
    Session,
    /// A grant for a time.
    Grant,
    /// It was left to the agent's own mode or prompt, so it may not have run.
    Agent,
    Classifier,
    /// It would have asked, and nobody could be asked.
    Unattended,
    Allow,
    AllowOnce,
    AlwaysAllow,
    Skip,
    TimedOut,
    /// The caller went away, or the gate stopped, while it waited.
    Withdrawn,
    /// It is no call of an agent's: the person undid one.
    Undo,
}

impl DecidedBy {
    /// For a decision that the engine settled by itself.
    #[must_use]
    pub fn of(decision: &Decision) -> Self {
        let strictest = decision.parts.iter().map(|part| part.verdict).max();
        if strictest == Some(Verdict::Ask) {
            return Self::Unattended;
        }
        let causes = decision.parts.iter().filter(|part| Some(part.verdict) == strictest);
        let deciders = causes.map(|part| match part.cause {
            Cause::Invalid | Cause::Doubt => Self::Invalid,
            Cause::Guard { .. } => Self::Guard,
            Cause::Skill => Self::Skill,
            Cause::Unlisted => Self::Unlisted,
            Cause::Plan => Self::Plan,
            Cause::Rule { .. } => Self::Rule,
            Cause::Read => Self::Read,
            Cause::Preset => Self::Preset,
            Cause::Sandbox => Self::Sandbox,
            Cause::Mode | Cause::Fallback | Cause::Boundary | Cause::LeavesSandbox => Self::Mode,
        });
        // In `cat x | make`, the read is the least telling part.
        let none = if decision.verdict == Verdict::Allow { Self::Read } else { Self::Invalid };
        deciders.min_by_key(|decider| *decider == Self::Read).unwrap_or(none)
    }

    /// Whether the call was put to the person.
    #[must_use]
    pub fn was_asked(self) -> bool {
        self.is_approval() || matches!(self, Self::Skip | Self::TimedOut | Self::Withdrawn)
    }

    pub(super) fn is_approval(self) -> bool {
        matches!(self, Self::Allow | Self::AllowOnce | Self::AlwaysAllow)
    }

    #[must_use]
    pub fn words(self) -> &'static str {
        match self {
            Self::Invalid => "an unreadable request",
            Self::Guard => "a guard",
            Self::Skill => "a skill's policy",
            Self::Unlisted => "the program list",
            Self::Plan => "Plan mode",
            Self::Rule => "a rule",
            Self::Read => "only reads",
            Self::Preset => "a preset",
            Self::Mode => "the mode",
            Self::Sandbox => "the sandbox",
            Self::Session => "a session approval",
            Self::Grant => "a grant for a time",
            Self::Agent => "left to the agent",
            Self::Classifier => "the classifier",
            Self::Unattended => "nobody to ask",
            Self::Allow => "you",
            Self::AllowOnce => "you, once",
            Self::AlwaysAllow => "you, always",
            Self::Skip => "you skipped",
            Self::TimedOut => "no answer in time",
            Self::Withdrawn => "withdrawn",
            Self::Undo => "you undid",
        }
    }
}

/// A settled call as it really was. Secrets and file contents are removed before it is stored.
#[derive(Clone, Debug)]
pub struct Record {
    pub request: Request,
    /// The project's main folder.
    pub project: Option<PathBuf>,
    /// The branch that the call's work tree was on.
    pub branch: Option<String>,
    /// What the engine said, which may be Ask.
    pub decision: Decision,
    /// How it ended: Allow or Deny.
    pub verdict: Verdict,
    pub decided_by: DecidedBy,
    /// The person's note with a Skip, or the classifier's reason.
    pub note: Option<String>,
    /// The call's id in Undo's store, and when its files were kept, in microseconds since 1970.
    pub kept: Option<(u64, i64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Entry {
    /// Later entries have larger ids.
    #[ts(type = "number")]
    pub id: i64,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub time: i64,
    /// The linked machine that the call was made on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub machine: Option<String>,
    pub agent: Option<String>,
    #[serde(flatten)]
    pub origin: Origin,
    pub project: Option<PathBuf>,
    /// The command, URL, path or tool. It is the agent's text, and may hold any character.
    pub call: String,
    /// Allow or Deny.
    pub verdict: Verdict,
    pub decided_by: DecidedBy,
    pub note: Option<String>,
    pub reasons: Vec<String>,
    /// They have no `span`.
    pub parts: Vec<Part>,
    /// Enough to decide the call again.
    pub request: Request,
    /// Something was left out of the command, URL or arguments, so an exact rule would not match.
    pub abridged: bool,
    /// The call's id in Undo's store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "number")]
    pub kept: Option<u64>,
}

impl Entry {
    /// One of the call's folders, after the name of its machine if that is another.
    #[must_use]
    pub fn located(&self, folder: &std::path::Path) -> PathBuf {
        self.machine.as_ref().map_or_else(|| folder.to_owned(), |name| sayso_policy::on_machine(name, folder))
    }
}

/// Where in an agent's work a call comes from, and why the agent says that it makes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Origin {
    /// The agent's own id for its conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
}

impl Origin {
    /// Its texts are as the agent gave them, and may hold a secret.
    #[must_use]
    pub fn of(request: &Request, branch: Option<String>) -> Self {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        Self {
            session: given(&request.session),
            branch,
            subagent: given(&request.subagent),
            claim: given(&request.claim),
        }
    }
}

/// A line of the spool, and what the database is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stored {
    pub version: u32,
    pub entry: Entry,
    /// The [`rule_key`] of each rule that settled a part.
    pub rules: Vec<String>,
}

/// Version 1 has the same fields, and may hold secrets.
pub(super) const STORED_VERSION: u32 = 2;

/// Stays the same when a rule is moved, or given another reason.
pub(super) fn rule_key(rule: &Rule) -> String {
    let identity = (rule.action, rule.kind, &rule.pattern, rule.exact, &rule.args, &rule.project);
    digest(&serde_json::to_vec(&identity).unwrap_or_default())
}

/// The command, URL, path or tool, as the agent wrote it.
#[must_use]
pub fn call_text(request: &Request) -> String {
    let subject = request.url.as_ref().or(request.path.as_ref()).or(request.query.as_ref());
    let mut subjects: Vec<&str> = subject.into_iter().chain(&request.more_urls).map(String::as_str).collect();
    subjects.extend(request.edits.iter().map(|edit| edit.path.as_str()));
    subjects.dedup();
    match &request.command {
        Some(command) if !request.tool.kind().is_from_inside() => command.clone(),
        _ if request.tool.kind().is_about_a_secret() => {
            let words = request.args.values().filter_map(|value| value.as_str()).chain(subjects);
            [&*request.tool].into_iter().chain(words).collect::<Vec<_>>().join(" ")
        }
        _ if !subjects.is_empty() => format!("{} {}", request.tool, subjects.join(" ")),
        _ if request.args.is_empty() => request.tool.to_string(),
        _ => format!("{} {}", request.tool, serde_json::to_string(&request.args).unwrap_or_default()),
    }
}
