//! `sayso connect` and `sayso disconnect`.

use std::io::Write;
use std::process::ExitCode;

use anstyle::Style;
use sayso_agents::{
    Agent, ConfigAction, ConnectionPlan, Health, Machine, OwnPrompt, plan_connect, plan_disconnect, status,
};
use sayso_policy::{Settings, Verdict};
use sayso_store::{DesktopFile, SettingsFile};

use super::{Consent, agent, failure};
use crate::stored::output;
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = "Examples:
  sayso connect claude
  sayso connect claude --follow-mode
  sayso connect codex --dry-run
  sayso connect gemini --remove-own-prompt";

#[derive(Debug, clap::Args)]
pub struct Connect {
    #[arg(value_parser = agent())]
    agent: Agent,
    /// Gemini only: stop it asking again after Sayso. If the hook then fails to run, nothing asks
    #[arg(long)]
    remove_own_prompt: bool,
    /// Gemini only: undo --remove-own-prompt
    #[arg(long, conflicts_with = "remove_own_prompt")]
    keep_own_prompt: bool,
    /// Let the agent decide the calls that no rule or guard covers, instead of asking in Sayso
    #[arg(long)]
    follow_mode: bool,
    /// Undo --follow-mode
    #[arg(long, conflicts_with = "follow_mode")]
    no_follow_mode: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Debug, clap::Args)]
pub struct Disconnect {
    #[arg(value_parser = agent())]
    agent: Agent,
    #[command(flatten)]
    consent: Consent,
}

impl Connect {
    pub(super) fn run(self, machine: &Machine) -> CommandResult {
        let (id, name) = (self.agent.id(), self.agent.name());
        let own_prompt = status(machine, self.agent, None).own_prompt;
        let wish = match (self.remove_own_prompt, self.keep_own_prompt) {
            (false, false) => OwnPrompt::Unchanged,
            _ if own_prompt.is_none() => {
                return Err(Failure::new(format!("{name} has no prompt of its own for Sayso to remove")));
            }
            (true, _) => OwnPrompt::Remove,
            (false, true) => OwnPrompt::Keep,
        };
        let mut plan = plan_connect(machine, self.agent, wish).map_err(failure)?;
        if wish == OwnPrompt::Unchanged && own_prompt.is_some_and(|prompt| !prompt.removed) {
            plan.notes.push(format!(
                "{name} will ask again after Sayso. See --remove-own-prompt in `sayso help connect`."
            ));
        }
        let changed = carry_out(&plan, &self.consent)?;
        if !changed && !plan.changes.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }
        if !self.consent.dry_run {
            machine.paths().record_folders().map_err(failure)?;
        }
        let outcome = match status(machine, self.agent, None).health {
            Health::Live if changed => {
                format!("{name} is connected. `sayso import {id}` takes over its rules.")
            }
            Health::Live => format!("{name} is connected already."),
            _ => format!("The hook is installed, but {name} may not run it. `sayso doctor {id}` says why."),
        };
        writeln!(output::stdout(), "{outcome}")?;
        self.settle_following(machine)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Only the flag switches it on.
    fn settle_following(&self, machine: &Machine) -> Result<(), Failure> {
        if self.consent.dry_run {
            return Ok(());
        }
        if self.follow_mode || self.no_follow_mode {
            set_followed(machine, self.agent, self.follow_mode)?;
        }
        let (id, name) = (self.agent.id(), self.agent.name());
        let what = format!(
            "what no rule or guard covers is left to {name}, which runs it or asks you as its own mode says"
        );
        let desktop = DesktopFile::new(machine.paths());
        let on_desktop = desktop
            .is_linked()
            .then(|| desktop.read().ok())
            .flatten()
            .map(|terms| terms.settings.follows(id));
        let followed =
            format!("Its mode is followed: {what}. Deny rules, Ask rules, guards and Undo still hold.");
        let there = |verb: &str| {
            format!(
                "This machine is linked, so change that with `sayso config {verb} follow_agent_modes {id}` on the desktop."
            )
        };
        let said = match on_desktop {
            Some(true) => format!("{followed} {}", there("remove")),
            Some(false) => format!("Its mode is not followed. {}", there("add")),
            None if is_followed(machine, self.agent) => followed,
            None => format!("Its mode is not followed. With `sayso connect {id} --follow-mode`, {what}."),
        };
        Ok(writeln!(output::stdout(), "{said}")?)
    }
}

impl Disconnect {
    pub(super) fn run(self, machine: &Machine) -> CommandResult {
        let (name, plan) = (self.agent.name(), plan_disconnect(machine, self.agent).map_err(failure)?);
        if carry_out(&plan, &self.consent)? {
            set_followed(machine, self.agent, false)?;
            writeln!(output::stdout(), "{name} is disconnected.")?;
        } else if plan.changes.is_empty() {
            writeln!(output::stdout(), "{name} is not connected.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn is_followed(machine: &Machine, agent: Agent) -> bool {
    SettingsFile::new(machine.paths()).load().policy.settings().follows(agent.id())
}

fn set_followed(machine: &Machine, agent: Agent, follows: bool) -> Result<(), Failure> {
    if is_followed(machine, agent) == follows {
        return Ok(());
    }
    let change = |settings: &mut Settings| {
        settings.follow_agent_modes.retain(|id| !id.eq_ignore_ascii_case(agent.id()));
        settings.follow_agent_modes.extend(follows.then(|| agent.id().to_owned()));
        Ok::<_, sayso_store::Error>(())
    };
    SettingsFile::new(machine.paths()).update(change).map_err(failure)
}

/// Says whether it changed anything.
fn carry_out(plan: &ConnectionPlan, consent: &Consent) -> Result<bool, Failure> {
    let mut out = output::stdout();
    for change in &plan.changes {
        let verb = match change.action {
            ConfigAction::Create => "Create",
            ConfigAction::Update => "Change",
            ConfigAction::Delete => "Delete",
        };
        let bold = Style::new().bold();
        writeln!(out, "{bold}{verb} {}{bold:#}", output::path(&change.path))?;
        for line in change.diff.lines() {
            let style = match line.chars().next() {
                Some('+') => output::colour(Verdict::Allow),
                Some('-') => output::colour(Verdict::Deny),
                _ => output::DIM,
            };
            writeln!(out, "  {style}{line}{style:#}")?;
        }
        writeln!(out)?;
    }
    plan.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    let given = !plan.changes.is_empty() && consent.given(&mut out)?;
    if given {
        plan.apply().map_err(failure)?;
    }
    Ok(given)
}
