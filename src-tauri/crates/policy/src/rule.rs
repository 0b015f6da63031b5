//! A rule as it is stored, and the verdict that it gives.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::keyword::{is_default, keyword};
use crate::permit::LEAVE_SANDBOX;
use crate::visible;

keyword! {
    /// Ordered by strictness, so `max` combines the parts of a call.
    #[must_use]
    Verdict { Allow = "allow", Ask = "ask", Deny = "deny", }
}

keyword! {
    RuleKind { Command = "command", Tool = "tool", Domain = "domain", Read = "read", Write = "write", }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub action: Verdict,
    pub kind: RuleKind,
    pub pattern: String,
    /// The pattern is one command or one path, and `*` in it is only a star.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<bool>", optional)]
    pub exact: bool,
    /// For a tool rule: the values that these fields of the call must have.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[ts(as = "Option<Map<String, Value>>", optional)]
    pub args: Map<String, Value>,
    /// For an Allow of a command: it runs outside the sandbox.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<bool>", optional)]
    pub outside: bool,
    /// The one project that it holds in. `build:/srv/shop` is one on the linked machine `build`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub project: Option<PathBuf>,
    /// Told to the agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reason: Option<String>,
}

impl Rule {
    /// The program that this rule lets leave the sandbox whenever its call is allowed, if it is such a rule.
    #[must_use]
    pub fn leaving_program(&self) -> Option<&str> {
        self.args
            .get("program")?
            .as_str()
            .filter(|_| self.kind == RuleKind::Tool && self.pattern == LEAVE_SANDBOX)
    }

    /// The machine and the folder there, if the rule is for a project on a linked machine.
    #[must_use]
    pub fn far_project(&self) -> Option<(&str, &Path)> {
        let (machine, folder) = self.project.as_ref()?.to_str()?.split_once(':')?;
        (is_machine_name(machine) && folder.starts_with('/')).then(|| (machine, Path::new(folder)))
    }

    pub fn new(action: Verdict, kind: RuleKind, pattern: impl Into<String>) -> Self {
        Self {
            action,
            kind,
            pattern: pattern.into(),
            exact: false,
            args: Map::new(),
            outside: false,
            project: None,
            reason: None,
        }
    }
}

pub const MAX_MACHINE_NAME_LENGTH: usize = 64;

/// Whether `ssh` would take `name` for a host, and no person could misread it.
#[must_use]
pub fn is_machine_name(name: &str) -> bool {
    name.len() <= MAX_MACHINE_NAME_LENGTH
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-@".contains(c))
}

/// A folder of a linked machine, as a rule or a listing names it.
#[must_use]
pub fn on_machine(machine: &str, folder: &Path) -> PathBuf {
    format!("{machine}:{}", folder.display()).into()
}

/// As a message names it: ``deny command `git push` ``.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} `{}`", self.action, self.kind, visible(&self.pattern))
    }
}
