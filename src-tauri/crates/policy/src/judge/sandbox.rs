//! What the sandbox changes about a verdict: which commands leave it, and which questions it answers.

use std::collections::HashSet;

use super::Judge;
use super::rules::Subject;
use crate::act::{Access, Act, By, CommandId, Effect, FileUse, Place, Run};
use crate::catalogue::{Class, Reach};
use crate::pattern::{Fit, Outline};
use crate::permit::{Exit, Need, changes_the_world, leave_rule, loads_variables_for, need, reads_sayso};
use crate::places::SYSTEM;
use crate::reason::Reason;
use crate::ruleset::Pattern;
use crate::secret::names_secret;
use crate::words::Folded;
use crate::words::is_among;
use crate::{Cause, Guard, Rule, RuleKind, SandboxUse, Tool, Verdict};

/// The commands of a line that do not run in the sandbox.
#[derive(Default)]
pub(crate) struct Leaving {
    pub exits: Vec<Exit>,
    /// Those commands, and the ones that they start.
    commands: HashSet<CommandId>,
    /// One of them cannot be taken out by itself, as inside `sh -c` or after `source`, so the whole line would leave.
    pub takes_the_line: bool,
    /// The line names a host other than this machine, or one that is not known.
    names_a_host: bool,
}

impl Judge<'_> {
    pub fn confines(&self) -> bool {
        self.tool == Tool::Bash
            && self.settings.sandbox.enabled
            && self.request.sandbox == SandboxUse::Inside
            && !self.asks_to_leave()
    }

    /// Whether the agent's own sandbox stands in for Sayso's. It stops writes and connections, and hides no file.
    pub(super) fn agent_confines(&self) -> bool {
        self.settings.sandbox.enabled && self.request.sandbox == SandboxUse::InsideAgents
    }

    /// Whether the call asks to leave the agent's own sandbox, which a rule or a preset may cover and no mode does.
    pub fn leaves_agents_sandbox(&self) -> bool {
        self.request.sandbox == SandboxUse::OutsideAgents && !self.settings.sandbox.enabled
    }

    pub fn is_secret_variable(&self, name: &str) -> bool {
        names_secret(name)
            || name.contains('$')
            || is_among("*_URL *_URI *DSN*", name)
            || self.facts.env_names.iter().any(|own| own == name)
    }

    pub fn asks_to_leave(&self) -> bool {
        let marked = self
            .request
            .command
            .as_ref()
            .is_some_and(|line| line.trim_start().starts_with(crate::OUTSIDE_MARK));
        let stays = matches!(self.request.sandbox, SandboxUse::InsideAgents | SandboxUse::HeldByAgent);
        self.settings.sandbox.enabled
            && !stays
            && (marked || self.request.sandbox == SandboxUse::Outside || self.leaving.takes_the_line)
    }

    pub fn confines_command(&self, id: CommandId) -> bool {
        self.confines() && !self.leaving.commands.contains(&id)
    }

    pub fn find_leaving(&self, acts: &[Act]) -> Leaving {
        let mut leaving = Leaving::default();
        if !self.confines() && !self.agent_confines() {
            return leaving;
        }
        let is_far = |act: &Act| matches!(&act.effect, Effect::Host(host) if !host.address.as_ref().is_some_and(|address| address.is_local()));
        leaving.names_a_host = acts.iter().any(is_far);
        if !self.confines() {
            return leaving;
        }
        let runs: Vec<(&Act, &Run)> =
            acts.iter().filter(|act| !act.guessed).filter_map(|act| Some((act, act.command()?))).collect();
        // One command of the line and all that it starts have the same place in it.
        for family in runs.chunk_by(|(a, _), (b, next)| a.span == b.span && next.is_started) {
            let leaves = |(_, run): &(&Act, &Run)| {
                self.need(run).is_some()
                    || (run.start.is_some() && self.rule_takes_out(run))
                    || reads_sayso(run)
            };
            let Some((index, (act, run))) = family.iter().enumerate().find(|(_, run)| leaves(run)) else {
                continue;
            };
            // What `npx` or `uv run` starts is found through it.
            let first = family
                .iter()
                .position(|(_, own)| !own.only_wraps)
                .filter(|_| run.in_runner)
                .unwrap_or(index)
                .min(index);
            let start = |act: &Act| act.span.as_ref().map(|span| span.start);
            let mut before = acts.iter().filter(|earlier| !earlier.guessed && start(earlier) < start(act));
            leaving.takes_the_line |=
                !reads_sayso(run) && before.any(|earlier| loads_variables_for(earlier, run));
            match family
                .get(first)
                .and_then(|(_, first)| first.start.as_ref())
                .filter(|_| run.start.is_some())
            {
                Some(exit) => leaving.exits.extend((!leaving.exits.contains(exit)).then(|| (**exit).clone())),
                None => leaving.takes_the_line = true,
            }
            leaving.commands.extend(family.iter().skip(first).map(|(_, run)| run.id));
        }
        leaving
    }

    /// What keeps the command from working in the sandbox, while that is on.
    pub fn need(&self, run: &Run) -> Option<Need> {
        self.confines().then(|| need(run, self.paths)).flatten()
    }

    /// Whether an Allow rule with `outside` matches, and no later Deny or Ask does.
    fn rule_takes_out(&self, run: &Run) -> bool {
        let fit = |rule: &Rule, pattern: &Pattern| match (pattern, rule.action) {
            (Pattern::Command(pattern), Verdict::Allow) => {
                Fit::from(rule.outside && pattern.allows(run, self.facts.home))
            }
            (Pattern::Command(pattern), Verdict::Ask | Verdict::Deny) => pattern.stops(run, self.facts.home),
            _ => Fit::No,
        };
        let subject = Subject {
            kinds: &[RuleKind::Command],
            command: Outline::of(run),
            fit: &fit,
            lifts: &|_, _| true,
        };
        let has_any = self.rule_sets().chain(self.trial).any(crate::RuleSet::has_outside);
        has_any && self.by_rules(&subject).is_some_and(|reason| reason.verdict() == Verdict::Allow)
    }

    /// Only a person, or a rule that says so, takes a command out of the sandbox.
    pub(super) fn if_it_stays(&self, run: &Run, reason: Reason) -> Reason {
        let is_allowed = reason.verdict() == Verdict::Allow;
        let Some(need) = self.need(run).filter(|_| is_allowed || reason.is_routine()) else { return reason };
        // A mode allows any call, so it says nothing of this one.
        let is_known =
            is_allowed && matches!(reason.cause(), Cause::Read | Cause::Preset | Cause::Rule { .. });
        if (is_allowed && self.rule_takes_out(run)) || (is_known && self.program_may_leave(run)) {
            return reason;
        }
        Reason::NeedsOutside { need, is_known }
    }

    /// Whether a rule lets the program leave whenever a rule or a preset allows its call.
    fn program_may_leave(&self, run: &Run) -> bool {
        let wanted = leave_rule(run);
        let fit =
            |rule: &Rule, _: &Pattern| Fit::from(rule.pattern == wanted.pattern && rule.args == wanted.args);
        let subject =
            Subject { kinds: &[RuleKind::Tool], command: Outline::default(), fit: &fit, lifts: &|_, _| true };
        self.by_rules(&subject).is_some_and(|reason| reason.verdict() == Verdict::Allow)
    }

    /// Whether the sandbox would make the command harmless. The project's own files are Undo's to save.
    pub(super) fn tames(&self, run: &Run) -> bool {
        // An agent's sandbox would let a build, a script or an unknown program print any credential.
        let shows_its_reads =
            matches!(run.standing.class(), Class::Nothing | Class::Read | Class::Edit | Class::Git);
        (self.confines_command(run.id)
            || (self.agent_confines() && shows_its_reads && need(run, self.paths).is_none()))
            && (!run.destroys || (self.settings.undo.enabled && self.losses.spare(run)))
            && !run.standing.may_print(|name| self.is_secret_variable(name))
            && !changes_the_world(run, self.facts.home, !self.leaving.names_a_host)
    }

    /// Whether the sandbox stands between this use and the file.
    pub fn holds(&self, file: &FileUse) -> bool {
        match file.by {
            By::Command(id) => self.confines_command(id),
            By::Redirect { .. } => self.confines(),
            By::Tool => false,
        }
    }

    /// Whether it reads files that nobody has checked, because the sandbox hides those that would ask.
    pub fn leaves_unchecked(&self, file: &FileUse) -> bool {
        // Git must see all that it tracks.
        let searches = file.sweep.as_ref().is_some_and(|sweep| sweep.reach != Reach::Tracked);
        self.holds(file)
            && file.access == Access::Read
            && (searches || matches!(file.place, Place::Unknown(_)))
    }

    /// Whether a use that does not ask must still be opened by name. A mode or a switch opens nothing.
    pub fn opens(&self, file: &FileUse) -> bool {
        let Some(real) = file.real() else { return false };
        let is_plain =
            self.boundary.is_temporary(real) || (self.boundary.in_project(real) && !file.access.changes());
        let is_lifted = || {
            !file.access.is_guess() && file.access != Access::List && self.path_guards().check(file).is_some()
        };
        (self.is_inside(file) && !is_plain && !file.access.is_guess() && file.access != Access::Enter)
            || (is_lifted() && file.sweep.is_none())
    }

    /// Whether it reads what any confined script may: the system, or a tool's settings without their secrets.
    pub(super) fn reads_what_is_shown(&self, file: &FileUse) -> bool {
        let is_shown = |real: &std::path::Path| match real.strip_prefix(self.facts.home) {
            Ok(rest) => {
                let folded = Folded::new(real);
                let is_private = |own: &str| {
                    let own = Folded::new(&self.facts.home.join(own));
                    folded.is_within(&own) || (file.sweep.is_some() && own.is_within(&folded))
                };
                rest.as_os_str().as_encoded_bytes().starts_with(b".")
                    && !self.facts.agents.home_personal().any(is_private)
                    && !self.facts.own.iter().any(|own| folded.is_within(&Folded::new(own)))
            }
            Err(_) => SYSTEM.iter().any(|folder| real.starts_with(folder)),
        };
        self.holds(file)
            && self.settings.sandbox.auto_allow
            && matches!(file.access, Access::Read | Access::List)
            && file.real().is_some_and(is_shown)
    }

    /// A program that is handed one of the person's own files would find it hidden, so that asks first.
    pub(super) fn names_hidden_file(&self, file: &FileUse) -> bool {
        self.holds(file)
            && self.confirms()
            && !self.is_inside(file)
            && file.real().is_some_and(|real| self.paths.is_personal(real))
    }

    /// Whether a script is handed such a file, or a credential file. Either asks, and nothing tells a script's
    /// input from its output.
    pub fn may_be_output(&self, file: &FileUse) -> bool {
        let as_written =
            FileUse { place: file.place.clone(), sweep: None, access: Access::MayWrite, ..*file };
        file.access == Access::MayRead
            && match self.path_guards().check(&as_written) {
                None => self.names_hidden_file(file),
                Some(guard) => {
                    guard == Guard::Credentials
                        && self.path_guards().check(file) == Some(guard)
                        && file.real().is_some_and(|real| !self.paths.is_folder(real))
                }
            }
    }

    /// A question that a confined command's keeper puts. Only a rule that names it answers it.
    pub(super) fn question_from_inside(&self) -> Reason {
        let fit = |rule: &Rule, _: &Pattern| match rule.action {
            Verdict::Allow if rule.pattern.contains('*') || self.request.is_for_one_line() => Fit::No,
            Verdict::Allow | Verdict::Ask | Verdict::Deny => self.fits_tool(rule, &self.request.tool),
        };
        let subject =
            Subject { kinds: &[RuleKind::Tool], command: Outline::default(), fit: &fit, lifts: &|_, _| true };
        self.by_rules(&subject).unwrap_or(if self.request.is_for_one_line() {
            Reason::WithInlineCode(if self.tool == Tool::InstallHooks {
                Guard::RunsLater
            } else {
                Guard::Credentials
            })
        } else if self.tool == Tool::BuildSecrets {
            Reason::BuildSecrets
        } else if self.tool == Tool::BuildRead {
            Reason::BuildRead
        } else if self.tool == Tool::BuildWrite {
            Reason::BuildWrite
        } else if self.tool == Tool::RealSecret {
            Reason::RealSecret
        } else if self.tool == Tool::ScriptedGit {
            Reason::ScriptedGit
        } else {
            Reason::InstallHooks
        })
    }
}
