//! The engine's answer, with the one explanation that the popup, the log and the agent all show.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::permit::Permit;
use crate::{Asking, Guard, Rule, RuleKind, Stake, Tool, Unattended, Verdict};

/// Its text is safe to print: hidden characters are spelt out.
#[must_use]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Decision {
    pub verdict: Verdict,
    /// One sentence for each part that has the decision's verdict.
    pub reasons: Vec<String>,
    /// Whether Allow would remember it, and so whether a session approval can answer it.
    pub cacheable: bool,
    /// The rules of the first "Always allow" choice.
    pub always: Vec<Rule>,
    /// The "Always allow" choices: a pattern, exactly this call, both or none.
    pub choices: Vec<Choice>,
    pub parts: Vec<Part>,
    /// The script files that the call names. A session approval lapses when one changes.
    pub scripts: Vec<Script>,
    /// The command must run in the sandbox.
    pub confined: bool,
    /// What it may touch there. It goes to the runner with the approval, and is not stored.
    #[serde(skip)]
    pub permit: Option<Box<Permit>>,
    /// What Undo must keep before it runs. It is not stored.
    #[serde(skip)]
    pub stake: Stake,
    /// Why it asks, if it does. It is not stored.
    #[serde(skip)]
    pub asking: Asking,
    /// Only commands at the fallback ask, so the classifier may allow the call.
    pub classifiable: bool,
    /// "Allow edits in this project until Sayso quits" would answer it.
    pub offers_edits: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Part {
    pub kind: PartKind,
    /// The command, path, host or tool.
    pub text: String,
    /// Its place in the request's `command`, as byte offsets.
    pub span: Option<(usize, usize)>,
    /// What it does: "Deletes src/ and all in it".
    pub summary: String,
    pub verdict: Verdict,
    pub cause: Cause,
    /// The cause in words: "Denied by rule 4, `rm *`".
    pub reason: String,
    /// The file that it is about, with its links followed. It is not sent on or stored.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Command,
    Read,
    Write,
    Host,
    Tool,
    Unreadable,
}

/// The step that settled a part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Cause {
    /// The request is malformed, or past a limit.
    Invalid,
    Guard {
        id: Guard,
    },
    Skill,
    Unlisted,
    Plan,
    /// `index` counts from 0 in the list that `source` names.
    Rule {
        source: RuleSource,
        index: usize,
        rule: Rule,
    },
    /// Something that cannot be read, or rules that could not be loaded, might have denied it.
    Doubt,
    LeavesSandbox,
    Boundary,
    Read,
    Preset,
    /// The mode, the Confirm Commands toggle or an edits grant let it run.
    Mode,
    Sandbox,
    /// Nothing allowed it.
    Fallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RuleSource {
    Settings,
    Team,
    Agent,
    /// A machine's own rules, while a desktop's hold there.
    Machine,
    /// The rules that a desktop last sent, while its link is cut.
    Desktop,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Choice {
    /// Each rule names one command, call or file, and is no pattern.
    pub exact: bool,
    /// None has a `project`: the person picks the scope.
    pub rules: Vec<Rule>,
}

impl Choice {
    /// What it allows in a few words, where those are true and say more than its rules would. An exact rule
    /// for a file has none, as it covers every later use of that file.
    #[must_use]
    pub fn in_words(&self) -> Option<&'static str> {
        let is_one_call = self.exact
            && self.rules.iter().all(|rule| matches!(rule.kind, RuleKind::Command | RuleKind::Tool));
        match self
            .rules
            .first()
            .filter(|rule| rule.kind == RuleKind::Tool)
            .map(|rule| Tool::named(&rule.pattern))
        {
            Some(Tool::BuildSecrets) => Some("builds and tests to read env files"),
            Some(Tool::BuildRead) => Some("builds and tests to read it"),
            Some(Tool::BuildWrite) => Some("scripts to change it"),
            Some(Tool::RealSecret) => Some("this program to have the real value"),
            Some(Tool::InstallHooks) => Some("installs to set up git hooks"),
            Some(Tool::ScriptedGit) => Some("scripts' git to change such files"),
            _ => is_one_call.then_some("exactly this call"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Script {
    pub path: PathBuf,
    /// The folder of the skill whose `scripts/` it is in.
    pub skill: Option<PathBuf>,
}

impl Decision {
    /// Whether some command of a confined line runs outside the sandbox.
    #[must_use]
    pub fn has_exits(&self) -> bool {
        self.permit.as_ref().is_some_and(|permit| !permit.exits.is_empty())
    }

    /// Settles an Ask that nobody is there to answer.
    pub fn without_a_person(mut self, setting: Unattended) -> Self {
        if self.verdict != Verdict::Ask {
            return self;
        }
        let needs_a_person = self.parts.iter().any(|part| {
            part.verdict == Verdict::Ask
                && matches!(part.cause, Cause::Guard { .. } | Cause::Doubt | Cause::LeavesSandbox)
        });
        let (verdict, reason) = match setting {
            Unattended::Allow if !needs_a_person && !self.has_exits() => {
                (Verdict::Allow, "Nobody can be asked, and unattended calls are allowed")
            }
            Unattended::Allow | Unattended::Deny => {
                (Verdict::Deny, "It needs approval, and nobody can be asked")
            }
        };
        self.reasons.insert(0, reason.to_owned());
        Self {
            verdict,
            cacheable: false,
            always: Vec::new(),
            choices: Vec::new(),
            classifiable: false,
            offers_edits: false,
            ..self
        }
    }
}
