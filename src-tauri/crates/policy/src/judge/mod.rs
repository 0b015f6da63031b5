//! Gives each act its reason, and so its verdict, by the first of these steps that applies: refusals,
//! rules, asking guards, the boundary, reads and presets, the fallback.

// A `_` arm would let a new kind of reason through unseen.
#![deny(clippy::wildcard_enum_match_arm)]

mod file;
mod host;
mod rules;
mod run;
mod sandbox;
mod search;
mod secret;

use std::cell::Cell;
use std::collections::HashMap;

pub(crate) use sandbox::Leaving;

use crate::act::{Act, CommandId, Effect, Run};
use crate::boundary::Boundary;
use crate::guard::Guard;
use crate::neighbours::Neighbour;
use crate::path::Resolver;
use crate::reason::Reason;
use crate::stake::Losses;
use crate::{AgentMode, Facts, Mode, Preset, Request, RuleKind, RuleSet, Settings, Tool, Verdict};

pub(crate) struct Judge<'a> {
    pub settings: &'a Settings,
    pub rules: &'a RuleSet,
    pub agent_rules: &'a RuleSet,
    pub limits: Option<&'a (RuleSet, crate::RuleSource)>,
    /// While a desktop's link is cut: its Allow rules that no longer allow.
    pub lapsed: Option<&'a [crate::Rule]>,
    /// Rules that are being tried out, as if they were first in the list.
    pub trial: Option<&'a RuleSet>,
    pub request: &'a Request,
    pub tool: Tool,
    pub facts: &'a Facts<'a>,
    pub paths: &'a Resolver<'a>,
    pub boundary: &'a Boundary<'a>,
    pub commands: &'a HashMap<CommandId, &'a Run>,
    pub neighbours: &'a [Neighbour],
    /// How many more names the call's folder walks may look at.
    pub walk_budget: Cell<usize>,
    pub leaving: &'a Leaving,
    pub losses: &'a Losses,
}

impl Judge<'_> {
    /// `None` when the act adds nothing to the command that it belongs to.
    pub fn reason(&self, act: &Act) -> Option<Reason> {
        let reason = match &act.effect {
            Effect::Command(run) if act.guessed => self.run(run, true),
            Effect::Command(run) => self.if_it_stays(run, self.run(run, false)),
            Effect::File(file) => self.file(file, act.guessed)?,
            Effect::Host(host) => self.host(host)?,
            Effect::Unreadable { guard, .. } => self.unreadable(*guard, act.guessed),
            Effect::Tool if self.tool == Tool::UseSecret => self.use_of_secret(),
            Effect::Tool if self.tool.is_from_inside() => self.question_from_inside(),
            Effect::Tool => self.use_of_tool(),
            Effect::Nothing => self.tool_rule().unwrap_or(Reason::ChangesNothing),
        };
        let refuses =
            matches!(reason, Reason::Rule(_) | Reason::Guard(_)) && reason.verdict() == Verdict::Deny;
        if act.guessed && !(act.is_spelt_out && refuses) { reason.if_it_happens() } else { Some(reason) }
    }

    fn plans(&self) -> bool {
        self.settings.mode == Mode::Plan || self.request.agent_mode == AgentMode::Plan
    }

    /// Whether shell commands are being confirmed, which is when the boundary binds them.
    fn confirms(&self) -> bool {
        (self.settings.confirm_commands && self.settings.mode != Mode::Auto) || self.leaves_agents_sandbox()
    }

    fn read(&self) -> Option<Reason> {
        self.settings.auto_approve_reads.then_some(Reason::Reads)
    }

    fn preset(&self, preset: Preset) -> Option<Reason> {
        // A build runs whatever the agent has written.
        let holds = preset != Preset::Build || !self.leaves_agents_sandbox();
        (holds && self.settings.presets.contains(&preset)).then_some(Reason::Preset(preset))
    }

    fn auto(&self) -> Option<Reason> {
        (self.settings.mode == Mode::Auto && !self.leaves_agents_sandbox()).then_some(Reason::Auto)
    }

    /// What lets a part of a shell line run that nothing else does. `is_tame` says that the sandbox would make it harmless.
    fn shell_fallback(&self, is_tame: bool) -> Option<Reason> {
        let unconfirmed = !self.confirms() && self.settings.mode == Mode::Build;
        let confined = (self.confines() || self.agent_confines())
            && self.settings.sandbox.auto_allow
            && is_tame
            && !self.plans();
        self.auto().or(unconfirmed.then_some(Reason::Unconfirmed)).or(confined.then_some(Reason::Confined))
    }

    fn unreadable(&self, guard: Option<Guard>, guessed: bool) -> Reason {
        let by_tool = self.tool_rule().filter(|reason| reason.verdict() != Verdict::Allow);
        match (by_tool, guard) {
            _ if self.plans() && !guessed => Reason::Plan,
            _ if self.settings.only_listed_programs && !guessed => Reason::UnlistedUnreadable,
            (Some(denial), _) if denial.verdict() == Verdict::Deny => denial,
            (_, Some(guard)) => Reason::Guard(guard),
            (asks, None) if asks.is_some() || self.restricts(RuleKind::Command) => Reason::MayMatchAny,
            (_, None) => self.shell_fallback(self.confines()).unwrap_or(Reason::Unreadable),
        }
    }

    fn use_of_tool(&self) -> Reason {
        if self.tool.mutates() && self.plans() {
            return Reason::Plan;
        }
        self.tool_rule()
            .or(matches!(self.tool, Tool::Skill | Tool::Bookkeeping).then_some(Reason::ChangesNothing))
            .or_else(|| self.read().filter(|_| !self.tool.mutates()))
            .or_else(|| self.auto())
            .unwrap_or(Reason::NothingAllows(None))
    }
}
