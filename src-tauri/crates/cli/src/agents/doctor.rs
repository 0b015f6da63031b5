//! `sayso doctor`.

use std::io::{self, Write};

use anstyle::Style;
use sayso_agents::{Agent, AgentStatus, Health, Machine, check_versions};
use sayso_policy::Verdict;

use super::agent;
use super::report::Report;
use crate::CommandResult;
use crate::stored::output::{self, DIM};

pub const EXAMPLES: &str =
    "Run it in a project to check that project's settings too. The status is 1 if a check fails.

Examples:
  sayso doctor
  sayso doctor codex --json";

#[derive(Debug, clap::Args)]
pub struct Doctor {
    /// Check this agent alone, and list what Sayso cannot see or do in it
    #[arg(value_parser = agent())]
    agent: Option<Agent>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub(super) fn run(self, machine: &Machine) -> CommandResult {
        let mut report = Report::gather(machine, self.agent);
        check_versions(machine, &mut report.agents);
        let mut out = output::stdout();
        if self.json {
            let Report { running, is_stuck, problems, warnings, agents, .. } = &report;
            let running = running.is_some() || *is_stuck;
            let said = serde_json::json!({ "gate_running": running, "problems": problems, "warnings": warnings, "agents": agents });
            output::json(&said, &mut out)?;
        } else {
            self.show(&report, &mut out)?;
        }
        out.flush()?;
        Ok(report.exit_code())
    }

    fn show(&self, report: &Report, out: &mut impl Write) -> io::Result<()> {
        report.write_faults(out)?;
        if report.faults().is_empty() {
            writeln!(out, "No problems found.")?;
        }
        writeln!(out, "\n{}", report.gate_in_words())?;
        for remote in &report.remotes {
            writeln!(out, "The machine {} is {}.", remote.name, crate::asking::remote::word(remote.state))?;
        }
        let (absent, present): (Vec<_>, Vec<_>) =
            report.agents.iter().partition(|agent| agent.health == Health::Absent);
        for agent in &present {
            show(agent, report, out)?;
            let opened =
                agent.own_prompt.iter().filter(|prompt| prompt.removed).map(|prompt| &prompt.warning);
            let limits = agent.limits.iter().filter(|_| self.agent.is_some());
            opened.chain(limits).try_for_each(|limit| writeln!(out, "  {DIM}limit{DIM:#} {limit}"))?;
        }
        if !absent.is_empty() {
            let names: Vec<&str> = absent.iter().map(|agent| agent.name.as_str()).collect();
            writeln!(out, "\n{}: not installed", names.join(", "))?;
        }
        if self.agent.is_none() && !present.is_empty() {
            writeln!(
                out,
                "\n{DIM}`sayso doctor AGENT` lists what Sayso cannot see or do in that agent.{DIM:#}"
            )?;
        }
        Ok(())
    }
}

fn show(agent: &AgentStatus, report: &Report, out: &mut impl Write) -> io::Result<()> {
    let state = match agent.health {
        Health::Live => format!("connected; {}", report.details(agent)),
        Health::Broken if agent.connected => format!("connected, with a fault; {}", report.details(agent)),
        Health::Broken => "not connected".to_owned(),
        Health::Absent | Health::Disconnected => {
            format!("installed, not connected; run `sayso connect {}`", agent.agent.id())
        }
    };
    let (bold, green) = (Style::new().bold(), output::colour(Verdict::Allow));
    writeln!(out, "\n{bold}{}{bold:#}: {state}", agent.name)?;
    let mut passed = agent.checks.iter().filter(|check| check.ok);
    passed.try_for_each(|check| writeln!(out, "  {green}ok{green:#}    {}", check.text))
}
