//! `sayso status`.

use std::io::{self, Write};

use sayso_agents::{Health, Machine};
use sayso_policy::Settings;

use super::report::Report;
use crate::CommandResult;
use crate::stored::output::{self, DIM};

pub const EXAMPLES: &str = "The status is 1 if something is wrong. `sayso doctor` says more.

Examples:
  sayso status
  sayso status --json";

/// More waiting calls than this are only counted.
const MAX_NAMED: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Status {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Status {
    pub(super) fn run(self, machine: &Machine) -> CommandResult {
        let report = Report::gather(machine, None);
        let mut out = output::stdout();
        if self.json {
            let connected =
                report.agents.iter().filter(|agent| agent.connected).map(|agent| agent.agent.id());
            let said = serde_json::json!({
                "running": report.running,
                "connected": connected.collect::<Vec<_>>(),
                "problems": report.faults().into_iter().map(|(fault, _)| fault).collect::<Vec<_>>(),
                "warnings": report.warnings,
            });
            output::json(&said, &mut out)?;
        } else {
            show(&report, &mut out)?;
        }
        out.flush()?;
        Ok(report.exit_code())
    }
}

fn show(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", report.gate_in_words())?;
    let mut row = |label: &str, text: &str| writeln!(out, "{DIM}{label:13}{DIM:#} {text}");
    row("Settings", &switches(&report.settings))?;
    let connected = report.agents.iter().filter(|agent| agent.connected);
    let mut label = "Connected";
    for agent in connected {
        row(std::mem::take(&mut label), &format!("{} ({})", agent.name, report.details(agent)))?;
    }
    if !label.is_empty() {
        row(label, "no agent; run `sayso connect AGENT`")?;
    }
    let loose = report.agents.iter().filter(|agent| agent.health == Health::Disconnected);
    let loose: Vec<&str> = loose.map(|agent| agent.name.as_str()).collect();
    if !loose.is_empty() {
        row("Not connected", &loose.join(", "))?;
    }
    let mut label = "Machines";
    for remote in &report.remotes {
        row(
            std::mem::take(&mut label),
            &format!("{} ({})", remote.name, crate::asking::remote::word(remote.state)),
        )?;
    }
    if let Some(running) = &report.running {
        let named: Vec<&str> = running.waiting.iter().take(MAX_NAMED).map(String::as_str).collect();
        let more = if running.waiting.len() > MAX_NAMED { ", and more" } else { "" };
        let waiting =
            format!("{}: {}{more}", output::count(running.waiting.len(), "request"), named.join(", "));
        row("Waiting", if named.is_empty() { "nothing" } else { &waiting })?;
        if running.approvals + running.grants > 0 {
            let approvals = output::count(running.approvals, "session approval");
            row("Allowed", &format!("{approvals}, {} for a time", output::count(running.grants, "grant")))?;
        }
    }
    report.write_faults(out)
}

fn switches(settings: &Settings) -> String {
    let word = |is_on: bool| if is_on { "on" } else { "off" };
    let (confirm, sandbox, undo) =
        (word(settings.confirm_commands), word(settings.sandbox.enabled), word(settings.undo.enabled));
    format!("{} mode, Confirm Commands {confirm}, sandbox {sandbox}, Undo {undo}", settings.mode)
}
