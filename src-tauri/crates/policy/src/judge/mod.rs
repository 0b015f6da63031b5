//! Gives each act its verdict, by the first of these steps that applies: refusals, rules, asking
//! guards, the boundary, reads and presets, the fallback.

mod file;
mod host;
mod rules;
mod run;
mod search;

use std::cell::Cell;

use crate::act::{Act, Deed};
use crate::boundary::Boundary;
use crate::guard::Guard;
use crate::path::Resolver;
use crate::{
    AgentMode, Cause, Facts, Mode, Part, PartKind, Preset, Request, RuleKind, RuleSet, SandboxUse, Settings,
    Tool, Verdict, visible,
};

/// A part's text is a label; the popup shows the whole call by itself.
const LONGEST_TEXT: usize = 300;

pub(crate) struct Judge<'a> {
    pub settings: &'a Settings,
    pub rules: &'a RuleSet,
    pub agent_rules: &'a RuleSet,
    /// Rules that are being tried out, as if they were first in the list.
    pub trial: Option<&'a RuleSet>,
    pub request: &'a Request,
    pub tool: Tool,
    pub facts: &'a Facts<'a>,
    pub paths: &'a Resolver<'a>,
    pub boundary: &'a Boundary<'a>,
    pub acts: &'a [Act],
    /// How many more names the call's folder walks may look at.
    pub walk_budget: Cell<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub verdict: Verdict,
    pub cause: Cause,
    pub reason: String,
}

impl Ruling {
    pub fn new(verdict: Verdict, cause: Cause, reason: impl Into<String>) -> Self {
        Self { verdict, cause, reason: reason.into() }
    }

    fn guard(guard: Guard) -> Self {
        let info = guard.info();
        let ending = if guard.refuses() { "is never allowed" } else { "always needs approval" };
        Self::new(info.verdict, Cause::Guard { id: info.id.to_owned() }, format!("{} {ending}", info.title))
    }

    fn plan() -> Self {
        Self::new(Verdict::Deny, Cause::Plan, "Plan mode allows only reads")
    }

    /// What is left of it for something that only may happen.
    fn if_it_happens(self) -> Option<Self> {
        match (self.verdict, &self.cause) {
            (Verdict::Ask | Verdict::Deny, Cause::Guard { .. }) => {
                Some(Self { verdict: Verdict::Ask, ..self })
            }
            (Verdict::Ask | Verdict::Deny, Cause::Rule { .. }) => {
                let rule = self.reason.split_once(" by ").map_or("a rule", |(_, rule)| rule);
                Some(Self::new(Verdict::Ask, Cause::Doubt, format!("It may fall under {rule}")))
            }
            _ => None,
        }
    }

    pub fn part(self, kind: PartKind, text: &str, summary: &str, act: Option<&Act>) -> Part {
        Part {
            kind,
            text: label(text),
            span: act.and_then(|act| act.span.as_ref()).map(|span| (span.start, span.end)),
            summary: label(summary),
            verdict: self.verdict,
            cause: self.cause,
            reason: visible(&shorten(&self.reason, 4 * LONGEST_TEXT)).into_owned(),
        }
    }
}

fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or_default()),
        None => text.to_owned(),
    }
}

fn label(text: &str) -> String {
    visible(&shorten(text, LONGEST_TEXT)).into_owned()
}

impl Judge<'_> {
    /// The part for an act. `None` when it adds nothing to the command that it belongs to.
    pub fn part(&self, act: &Act) -> Option<Part> {
        let (kind, text, summary, ruling) = match &act.deed {
            Deed::Run(run) => (
                PartKind::Command,
                run.words.join(" "),
                run.summary.clone(),
                Some(self.run(run, act.hearsay)),
            ),
            Deed::Touch(touch) => {
                let ruling = self.touch(touch, act.hearsay)?;
                let (kind, text, summary) = self.describe(touch);
                (kind, text, summary, Some(ruling))
            }
            Deed::Visit(visit) => {
                let host = visit.address.as_ref().map_or(&visit.text, |address| &address.host);
                let verb = if self.tool == Tool::Fetch { "Fetches from" } else { "Connects to" };
                (PartKind::Host, host.clone(), format!("{verb} {host}"), self.visit(visit))
            }
            Deed::Unreadable { text, summary, guard } => {
                (PartKind::Unreadable, text.clone(), summary.clone(), Some(self.unreadable(*guard)))
            }
            Deed::Use => {
                let summary = match self.tool {
                    Tool::WebSearch => "Searches the web".to_owned(),
                    _ => format!("Uses the tool {}", self.request.tool),
                };
                (PartKind::Tool, self.request.tool.clone(), summary, Some(self.use_of_tool()))
            }
        };
        if act.hearsay {
            let summary =
                format!("May be a command that {}", summary.get(..1)?.to_lowercase() + summary.get(1..)?);
            return Some(ruling?.if_it_happens()?.part(kind, &text, &summary, Some(act)));
        }
        Some(ruling?.part(kind, &text, &summary, Some(act)))
    }

    fn plans(&self) -> bool {
        self.settings.mode == Mode::Plan || self.request.agent_mode == AgentMode::Plan
    }

    /// Whether shell commands are being confirmed, which is when the boundary binds them.
    fn confirms(&self) -> bool {
        self.settings.confirm_commands && self.settings.mode != Mode::Auto
    }

    pub fn confines(&self) -> bool {
        self.tool == Tool::Bash
            && self.settings.sandbox.enabled
            && self.request.sandbox == SandboxUse::Inside
            && !self.asks_to_leave()
    }

    pub fn asks_to_leave(&self) -> bool {
        let marked = self
            .request
            .command
            .as_ref()
            .is_some_and(|line| line.trim_start().starts_with(crate::OUTSIDE_MARK));
        self.settings.sandbox.enabled && (marked || self.request.sandbox == SandboxUse::Outside)
    }

    fn read(&self) -> Option<Ruling> {
        self.settings.auto_approve_reads.then(|| Ruling::new(Verdict::Allow, Cause::Read, "It only reads"))
    }

    fn preset(&self, preset: Preset) -> Option<Ruling> {
        let covered = self.settings.presets.contains(&preset);
        covered.then(|| Ruling::new(Verdict::Allow, Cause::Preset, format!("The {preset} preset covers it")))
    }

    fn auto(&self) -> Option<Ruling> {
        (self.settings.mode == Mode::Auto)
            .then(|| Ruling::new(Verdict::Allow, Cause::Mode, "Auto mode allows it"))
    }

    fn nothing_allows() -> Ruling {
        Ruling::new(Verdict::Ask, Cause::Fallback, "No rule allows it")
    }

    /// The fallback for a part of a shell line. The sandbox cannot save the project's own files.
    fn shell_fallback(&self, destroys: bool) -> Ruling {
        let unconfirmed = !self.settings.confirm_commands && self.settings.mode == Mode::Build;
        let confined = self.confines() && self.settings.sandbox.auto_allow && !destroys && !self.plans();
        self.auto()
            .or_else(|| {
                unconfirmed.then(|| Ruling::new(Verdict::Allow, Cause::Mode, "Confirm Commands is off"))
            })
            .or_else(|| {
                confined.then(|| Ruling::new(Verdict::Allow, Cause::Sandbox, "It runs in the sandbox"))
            })
            .unwrap_or_else(Self::nothing_allows)
    }

    fn unreadable(&self, guard: Option<Guard>) -> Ruling {
        if self.plans() {
            Ruling::plan()
        } else if self.settings.only_listed_programs {
            Ruling::new(
                Verdict::Deny,
                Cause::Unlisted,
                "Only listed programs may run, and this cannot be checked",
            )
        } else if let Some(denial) = self.tool_rule().filter(|ruling| ruling.verdict == Verdict::Deny) {
            denial
        } else if let Some(guard) = guard {
            Ruling::guard(guard)
        } else if self.restricts(RuleKind::Command)
            || self.tool_rule().is_some_and(|ruling| ruling.verdict == Verdict::Ask)
        {
            Ruling::new(Verdict::Ask, Cause::Doubt, "Sayso cannot tell whether a Deny or Ask rule applies")
        } else {
            match self.shell_fallback(false) {
                ruling if ruling.verdict == Verdict::Allow => ruling,
                ruling => Ruling { reason: "No rule can allow what Sayso cannot read".to_owned(), ..ruling },
            }
        }
    }

    fn use_of_tool(&self) -> Ruling {
        let is_shell = self.tool.is_shell();
        if self.tool.mutates() && !is_shell && self.plans() {
            return Ruling::plan();
        }
        let free = is_shell || matches!(self.tool, Tool::Skill | Tool::Bookkeeping);
        self.tool_rule()
            .or_else(|| free.then(|| Ruling::new(Verdict::Allow, Cause::Read, "It changes nothing")))
            .or_else(|| self.read().filter(|_| !self.tool.mutates()))
            .or_else(|| self.auto())
            .unwrap_or_else(Self::nothing_allows)
    }
}
