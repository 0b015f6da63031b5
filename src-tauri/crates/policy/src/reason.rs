//! Why a part has its verdict, as data. Each reason has one verdict and one cause; `wording` has its words.

use crate::guard::Guard;
use crate::permit::Need;
use crate::standing::Doubt;
use crate::{Cause, Preset, Rule, RuleSource, Verdict};

#[derive(Clone, Debug)]
pub(crate) struct RuleAt {
    pub source: RuleSource,
    pub index: usize,
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub(crate) enum Reason {
    // It is refused.
    Invalid(String),
    Skill(String),
    Unlisted(String),
    UnlistedUnreadable,
    Plan,
    CannotConfine,
    /// The team's file is broken, and no earlier version of it is known.
    NoRulesToConfineBy(String),
    Blocked,
    NetworkOff,

    // It has the verdict of the rule or the guard.
    Rule(Box<RuleAt>),
    Guard(Guard),
    /// A search or a recursive change would get to a file that `stop` keeps it from.
    Reaches {
        file: String,
        stop: Box<Reason>,
        detour: Option<Detour>,
    },

    // It asks, and nobody but a person can say yes.
    /// A guard would stop it, if it happens at all.
    MayRaise(Guard),
    MayMatch(Box<RuleAt>),
    MayMatchAny,
    RulesUnreadable(String),
    DisguisedHost,
    TooManyFiles,
    ClosedFolder(String),
    LeavesSandbox,
    NeedsOutside {
        need: Need,
        /// A rule or a preset would allow it if there were no sandbox.
        is_known: bool,
    },
    /// A build wants what this guard keeps, and inline code in its line would get it too.
    WithInlineCode(Guard),
    BuildSecrets,
    BuildRead,
    BuildWrite,
    InstallHooks,
    ScriptedGit,
    RealSecret,

    // It asks.
    Outside(Outside),
    NothingAllows(Option<Doubt>),
    Unreadable,

    // It runs.
    Reads,
    DoesNothing,
    ChangesNothing,
    OwnPlan,
    Preset(Preset),
    Auto,
    Unconfirmed,
    AgentAcceptsEdits,
    EditsAllowed,
    Confined,
    BoundToHost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outside {
    NoProject,
    Project,
    Unknown,
}

/// Another way to search, which would leave a file out.
#[derive(Clone, Debug)]
pub(crate) enum Detour {
    ListFewer,
    HiddenFile(String),
    Folder(String),
    File(String),
    Narrower,
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        use Reason::*;
        match self {
            Invalid(_)
            | Skill(_)
            | Unlisted(_)
            | UnlistedUnreadable
            | Plan
            | CannotConfine
            | NoRulesToConfineBy(_)
            | Blocked
            | NetworkOff => Verdict::Deny,
            Rule(at) => at.rule.action,
            Guard(guard) => guard.verdict(),
            // Only a delete is sure to get to every file.
            Reaches { stop, detour: None, .. } => stop.verdict().max(Verdict::Ask),
            Reaches { .. }
            | MayRaise(_)
            | MayMatch(_)
            | MayMatchAny
            | RulesUnreadable(_)
            | DisguisedHost
            | TooManyFiles
            | ClosedFolder(_)
            | LeavesSandbox
            | NeedsOutside { .. }
            | WithInlineCode(_)
            | BuildSecrets
            | BuildRead
            | BuildWrite
            | InstallHooks
            | ScriptedGit
            | RealSecret
            | Outside(_)
            | NothingAllows(_)
            | Unreadable => Verdict::Ask,
            Reads | DoesNothing | ChangesNothing | OwnPlan | Preset(_) | Auto | Unconfirmed
            | AgentAcceptsEdits | EditsAllowed | Confined | BoundToHost => Verdict::Allow,
        }
    }

    pub fn cause(&self) -> Cause {
        use Reason::*;
        match self {
            Invalid(_) => Cause::Invalid,
            Skill(_) => Cause::Skill,
            Unlisted(_) | UnlistedUnreadable => Cause::Unlisted,
            Plan => Cause::Plan,
            Rule(at) => Cause::Rule { source: at.source, index: at.index, rule: at.rule.clone() },
            Guard(guard) | MayRaise(guard) | WithInlineCode(guard) => Cause::Guard { id: *guard },
            Reaches { stop, detour, .. } => match (&**stop, detour) {
                (Guard(_), _) | (Rule(_), None) => stop.cause(),
                _ => Cause::Doubt,
            },
            MayMatch(_) | MayMatchAny | RulesUnreadable(_) | DisguisedHost | TooManyFiles
            | ClosedFolder(_) => Cause::Doubt,
            LeavesSandbox | CannotConfine | NeedsOutside { .. } => Cause::LeavesSandbox,
            NoRulesToConfineBy(_) => Cause::Invalid,
            BuildSecrets | RealSecret => Cause::Guard { id: crate::Guard::Credentials },
            BuildRead => Cause::Boundary,
            BuildWrite | InstallHooks | ScriptedGit => Cause::Guard { id: crate::Guard::RunsLater },
            Outside(_) => Cause::Boundary,
            NothingAllows(_) | Unreadable => Cause::Fallback,
            Reads | DoesNothing | ChangesNothing | OwnPlan => Cause::Read,
            Preset(_) => Cause::Preset,
            Auto | Unconfirmed | AgentAcceptsEdits | EditsAllowed => Cause::Mode,
            Confined | Blocked | NetworkOff | BoundToHost => Cause::Sandbox,
        }
    }

    /// Whether it asks only because nothing allows the part, so that a session approval can answer it.
    pub fn is_routine(&self) -> bool {
        use Reason::{
            BuildRead, BuildSecrets, BuildWrite, InstallHooks, NeedsOutside, NothingAllows, Outside,
            RealSecret, ScriptedGit, Unreadable,
        };
        matches!(
            self,
            Outside(_)
                | NothingAllows(_)
                | Unreadable
                | NeedsOutside { .. }
                | Self::WithInlineCode(_)
                | BuildSecrets
                | BuildRead
                | BuildWrite
                | InstallHooks
                | ScriptedGit
                | RealSecret
        )
    }

    /// What is left of it for something that only may happen: a guard, or a Deny or Ask rule, still asks.
    pub fn if_it_happens(self) -> Option<Self> {
        use Reason::*;
        match self {
            Guard(guard) | MayRaise(guard) => Some(MayRaise(guard)),
            Rule(at) | MayMatch(at) => (at.rule.action != Verdict::Allow).then_some(MayMatch(at)),
            Reaches { stop, .. } => stop.if_it_happens(),
            MayMatchAny => Some(self),
            Invalid(_)
            | Skill(_)
            | Unlisted(_)
            | UnlistedUnreadable
            | Plan
            | CannotConfine
            | RulesUnreadable(_)
            | DisguisedHost
            | TooManyFiles
            | ClosedFolder(_)
            | LeavesSandbox
            | Outside(_)
            | NothingAllows(_)
            | Unreadable
            | Reads
            | DoesNothing
            | ChangesNothing
            | OwnPlan
            | Preset(_)
            | Auto
            | Unconfirmed
            | AgentAcceptsEdits
            | EditsAllowed
            | Confined
            | NoRulesToConfineBy(_)
            | Blocked
            | NetworkOff
            | NeedsOutside { .. }
            | WithInlineCode(_)
            | BuildSecrets
            | BuildRead
            | BuildWrite
            | InstallHooks
            | ScriptedGit
            | RealSecret
            | BoundToHost => None,
        }
    }
}
