//! `sayso doctor`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::UNIX_EPOCH;

use anstyle::Style;
use sayso_agents::{Agent, AgentStatus, Health, Machine, status};
use sayso_policy::input::flaws;
use sayso_policy::{Verdict, visible};
use sayso_store::{SettingsFile, Skill};

use super::{agent, here, project};
use crate::Outcome;
use crate::stored::output::{self, DIM};

pub const EXAMPLES: &str =
    "Run it in a project to check that project's settings too. The status is 1 if a check fails.

Examples:
  sayso doctor
  sayso doctor codex --json";

#[derive(Debug, clap::Args)]
pub struct Doctor {
    /// Check this agent alone
    #[arg(value_parser = agent())]
    agent: Option<Agent>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub(super) fn run(self, machine: &Machine) -> Outcome {
        let paths = machine.paths();
        let folder = project(paths).and(here());
        let wanted = Agent::ALL.into_iter().filter(|&agent| self.agent.is_none_or(|named| named == agent));
        let agents: Vec<AgentStatus> =
            wanted.map(|agent| status(machine, agent, folder.as_deref())).collect();
        let running = sayso_gate::is_running(paths).map_err(|error| error.to_string());
        let loaded = SettingsFile::new(paths).load();
        let unusable = loaded.problem.map(|problem| match problem.help() {
            Some(help) => format!("{problem}; {help}"),
            None => problem.to_string(),
        });
        let problems: Vec<String> = running.clone().err().into_iter().chain(unusable).collect();
        let mut warnings: Vec<String> =
            flaws(loaded.policy.settings()).iter().map(ToString::to_string).collect();
        let places = sayso_agents::agent_places(paths, &[]);
        for skill in Skill::all(paths.home(), &places, project(paths).unwrap_or_default().roots()) {
            let (name, found) = (visible(&skill.name), skill.problem.iter().chain(&skill.warnings));
            warnings.extend(found.map(|warning| format!("in the skill {name}, {warning}")));
        }
        let running = running.unwrap_or(true);

        let mut out = output::stdout();
        if self.json {
            let report = serde_json::json!({ "gate_running": running, "problems": problems, "warnings": warnings, "agents": agents });
            output::json(&report, &mut out)?;
        } else {
            let closed = "The gate is not running. Rules still hold, and a question starts the app if there is a display.";
            writeln!(out, "{}", if running { "The gate is running." } else { closed })?;
            problems.iter().try_for_each(|problem| writeln!(out, "{} {problem}", mark(false)))?;
            let colour = output::colour(Verdict::Ask);
            warnings.iter().try_for_each(|warning| writeln!(out, "{colour}warning{colour:#}: {warning}"))?;
            agents.iter().try_for_each(|agent| show(agent, &mut out))?;
        }
        out.flush()?;
        let healthy = problems.is_empty() && agents.iter().all(|agent| agent.health != Health::Broken);
        Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn mark(ok: bool) -> String {
    let (word, colour) = if ok { ("ok   ", Verdict::Allow) } else { ("FAULT", Verdict::Deny) };
    let colour = output::colour(colour);
    format!("{colour}{word}{colour:#}")
}

fn show(agent: &AgentStatus, out: &mut impl Write) -> io::Result<()> {
    let state = match (agent.health, agent.last_call) {
        (Health::Absent, _) => "not installed".to_owned(),
        (Health::Disconnected, _) => {
            format!("installed, not connected; run `sayso connect {}`", agent.agent.id())
        }
        (Health::Broken, _) if !agent.connected => "not connected".to_owned(),
        (health, seen) => {
            let state = if health == Health::Live { "connected" } else { "connected, with a fault" };
            let seen = seen.map_or("no call seen yet".to_owned(), |time| format!("last call {}", ago(time)));
            format!("{state}; {seen}")
        }
    };
    let bold = Style::new().bold();
    writeln!(out, "\n{bold}{}{bold:#}: {state}", agent.name)?;
    for check in &agent.checks {
        writeln!(out, "  {} {}", mark(check.ok), check.text)?;
        check.fix.iter().try_for_each(|fix| writeln!(out, "        {fix}"))?;
    }
    if agent.health != Health::Absent {
        let opened = agent.own_prompt.iter().filter(|prompt| prompt.removed).map(|prompt| &prompt.warning);
        opened.chain(&agent.limits).try_for_each(|limit| writeln!(out, "  {DIM}limit{DIM:#} {limit}"))?;
    }
    Ok(())
}

fn ago(time: u64) -> String {
    let seconds = UNIX_EPOCH.elapsed().map_or(0, |now| now.as_secs().saturating_sub(time));
    let unit =
        [(86_400, "day"), (3600, "hour"), (60, "minute")].into_iter().find(|&(length, _)| seconds >= length);
    unit.map_or("just now".to_owned(), |(length, name)| {
        format!("{} ago", output::count(usize::try_from(seconds / length).unwrap_or(usize::MAX), name))
    })
}
